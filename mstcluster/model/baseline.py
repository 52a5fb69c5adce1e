"""What a model records about its rows, for `check` to compare with later."""

from dataclasses import replace

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.describe.labelled import LabelledTable
from mstcluster.describe.outliers import count_outliers
from mstcluster.model.copies import unique_row_shares
from mstcluster.model.distributions import distributions_of
from mstcluster.model.model import GroupModel, Spread
from mstcluster.points.dataset import FIRST_DRAW, Dataset, Labels, cluster_sizes


def make_model(
    labelled: LabelledTable,
    labels: Labels,
    *,
    method: str,
    prices: Floats | None,
    next_number: int,
    stability: Floats | None,
) -> GroupModel:
    """Record these clusters. The `labels` are those that the model will give the same rows."""
    # Later rows may come without weights, so here too each row counts once.
    prepared = replace(labelled.prepared, dataset=labelled.prepared.dataset.unweighted)
    dataset, rows = prepared.dataset, prepared.source.survey.rows
    outliers = count_outliers(dataset, labels, labelled.centers, labelled.cutoffs)
    return GroupModel(
        method=method,
        recipe=prepared.recipe,
        weights=prepared.weights,
        centers=labelled.centers,
        lacking=labelled.lacking,
        prices=prices,
        numbers=labelled.numbers,
        names=labelled.names,
        next_number=next_number,
        rows=dataset.size,
        shares=cluster_sizes(labels, labelled.k) / dataset.size,
        cutoffs=labelled.cutoffs,
        stability=stability,
        missing_share=prepared.gaps.rows / rows,
        missing_by_feature=prepared.gaps.by_feature / rows,
        outlier_share=outliers / dataset.size,
        spread=spread_of(dataset),
        distributions=distributions_of(prepared, {}),
        unique_rows=unique_row_shares(prepared)[0],
    )


def spread_of(dataset: Dataset) -> Spread:
    """Measure each coordinate's mean and spread, over the values that are there."""
    sample = dataset.sample_with_gaps(FIRST_DRAW).in_canonical_order()
    is_known, counts = ~np.isnan(sample.points), sample.row_counts
    totals = np.maximum(counts @ is_known, 1)

    def average(values: Floats) -> Floats:
        return counts @ np.where(is_known, values, 0) / totals

    mean = average(sample.points)
    offsets = np.abs(sample.points - mean)
    return Spread(mean, np.sqrt(average(offsets**2)), average(offsets))
