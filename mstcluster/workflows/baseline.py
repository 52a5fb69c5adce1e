"""What a model records about its rows, for `check` to compare with later."""

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.data.dataset import FIRST_DRAW, Dataset
from mstcluster.data.quantiles import weighted_quantiles
from mstcluster.kernels.distances import paired_keys
from mstcluster.kernels.medoid import members_of
from mstcluster.scores.silhouette import sample_labels
from mstcluster.workflows.cluster import Clustering
from mstcluster.workflows.model import Model, Spread

INSIDE = 0.99  # the share of a cluster's rows that its cut-off holds
FEW_ROWS = 30  # a smaller cluster says too little about its own reach


def make_model(clustering: Clustering) -> Model:
    dataset, fit, sizes = clustering.loaded.dataset, clustering.fit, clustering.tally.sizes
    sample = dataset.sample(FIRST_DRAW)
    labels = sample_labels(dataset, sample, fit.labels)
    lengths = dataset.metric.lengths(
        paired_keys(sample.points, fit.centers, labels, dataset.metric)
    )
    return Model(
        method=clustering.method.name,
        preparation=dataset.preparation,
        weights=clustering.loaded.weights,
        centers=fit.centers,
        numbers=clustering.centers.numbers,
        next_number=clustering.match.next_number if clustering.match else len(sizes),
        rows=dataset.rows_used,
        shares=sizes / sizes.sum(),
        cutoffs=_cutoffs(lengths, sample.row_counts, labels, sizes),
        missing_share=dataset.gaps.rows / dataset.source.survey.rows,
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
