"""What a model records about its rows, for `check` to compare with later."""

from dataclasses import replace

import numpy as np

from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats
from mstcluster.data.prepare import Prepared
from mstcluster.describe.centers import Centers
from mstcluster.describe.outliers import count_outliers
from mstcluster.model.copies import unique_row_shares
from mstcluster.model.distributions import distributions_of
from mstcluster.model.model import GroupModel, Spread
from mstcluster.points.dataset import FIRST_DRAW, Dataset, cluster_sizes


def make_model(
    prepared: Prepared,
    method: str,
    centers: Centers,
    fit: Fit,
    cutoffs: Floats,
    next_number: int,
    stability: Floats | None,
) -> GroupModel:
    # Later rows may come without weights, so here too each row counts once.
    prepared = replace(prepared, dataset=prepared.dataset.unweighted)
    dataset = prepared.dataset
    sizes = cluster_sizes(fit.labels, len(centers))
    return GroupModel(
        method=method,
        recipe=prepared.recipe,
        weights=prepared.weights,
        centers=centers.points,
        lacking=centers.lacking,
        prices=fit.prices,
        numbers=centers.numbers,
        names=centers.names,
        next_number=next_number,
        rows=dataset.size,
        shares=sizes / sizes.sum(),
        cutoffs=cutoffs,
        stability=stability,
        missing_share=prepared.gaps.rows / prepared.source.survey.rows,
        missing_by_feature=prepared.gaps.by_feature / prepared.source.survey.rows,
        outlier_share=count_outliers(dataset, fit.labels, centers.points, cutoffs).sum()
        / dataset.size,
        spread=spread_of(dataset),
        distributions=distributions_of(prepared, {}),
        unique_rows=unique_row_shares(prepared)[0],
    )


def spread_of(dataset: Dataset) -> Spread:
    """Each column's is of the values that are there."""
    sample = dataset.sample_with_gaps(FIRST_DRAW).in_canonical_order()
    is_known, counts = ~np.isnan(sample.points), sample.row_counts
    totals = np.maximum(counts @ is_known, 1)

    def average(values: Floats) -> Floats:
        return counts @ np.where(is_known, values, 0) / totals

    mean = average(sample.points)
    offsets = np.abs(sample.points - mean)
    return Spread(mean, np.sqrt(average(offsets**2)), average(offsets))
