"""What a model records about its rows, for `check` to compare with later."""

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.data.prepare import Prepared
from mstcluster.describe.centers import Centers
from mstcluster.kernels.distances import paired_keys
from mstcluster.kernels.groups import members_of
from mstcluster.model.model import Fitted, Spread
from mstcluster.points.dataset import FIRST_DRAW, Dataset, Labels
from mstcluster.points.quantiles import weighted_quantiles

INSIDE = 0.99  # the share of a cluster's rows that its cut-off holds
FEW_ROWS = 30  # a smaller cluster says too little about its own reach


def make_model(
    prepared: Prepared, method: str, centers: Centers, labels: Labels, next_number: int
) -> Fitted:
    # Later rows may come without weights, so here too each row counts once.
    dataset = prepared.dataset.unweighted() if prepared.weights else prepared.dataset
    sizes = centers.sizes
    sample = dataset.sample(FIRST_DRAW)
    sampled = dataset.labels_at(sample.rows, labels)
    keys = paired_keys(sample.points, centers.points, sampled, dataset.metric)
    return Fitted(
        method=method,
        preparation=prepared.preparation,
        weights=prepared.weights,
        centers=centers.points,
        numbers=centers.numbers,
        next_number=next_number,
        rows=dataset.size,
        shares=sizes / sizes.sum(),
        cutoffs=_cutoffs(dataset.metric.lengths(keys), sample.row_counts, sampled, sizes),
        missing_share=prepared.gaps.rows / prepared.source.survey.rows,
        spread=spread_of(dataset),
    )


def spread_of(dataset: Dataset) -> Spread:
    sample = dataset.sample(FIRST_DRAW).in_canonical_order()
    shares = sample.row_counts
    shares /= shares.sum()
    mean = shares @ sample.points
    gaps = np.abs(sample.points - mean)
    return Spread(mean, np.sqrt(shares @ gaps**2), shares @ gaps)


def _cutoffs(lengths: Floats, counts: Floats, labels: Ints, sizes: Ints) -> Floats:
    def reach(places: Ints) -> float:
        rank = np.array(INSIDE * counts[places].sum())
        return (
            float(weighted_quantiles(lengths[places], counts[places], rank)) if len(places) else 0.0
        )

    own = np.array([reach(places) for places in members_of(labels, len(sizes))])
    own[sizes < FEW_ROWS] = np.maximum(own[sizes < FEW_ROWS], reach(np.arange(len(labels))))
    # A center was fitted to its rows, so fresh ones lie a little farther out.
    return own * (1 + 1 / np.sqrt(np.maximum(sizes, 1)))
