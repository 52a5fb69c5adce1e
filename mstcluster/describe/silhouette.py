"""The mean silhouette, in bounded memory: exact where that is quick, else from the sample."""

from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.kernels.distances import Targets
from mstcluster.kernels.metrics import Metric
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.points.sample import Sample

# These keep the score to about a second. The `silhouette` benchmark times the exact one.
EXACT_ROWS = 20_000
EXACT_COLUMNS = 128  # wider points lower the number of rows, to keep the work the same
SCORED_ROWS, REFERENCE_ROWS = 2_500, 10_000  # of an estimate


@dataclass(frozen=True)
class Silhouette:
    value: float | None  # None for one cluster, or one for every row
    is_estimate: bool


def silhouette(dataset: Dataset, labels: Labels) -> Silhouette:
    sample = dataset.sample_with_gaps(EXACT_ROWS)
    columns = 1 if dataset.metric.is_matrix else sample.points.shape[1]
    exact = sample.is_complete and len(sample) ** 2 * columns <= EXACT_ROWS**2 * EXACT_COLUMNS
    sample, found = dataset.labelled_sample(EXACT_ROWS if exact else REFERENCE_ROWS, labels)
    scored = sample if exact else sample.thinned(SCORED_ROWS)
    value = mean_silhouette(sample, found, scored, dataset.metric)
    return Silhouette(value, not exact)


def mean_silhouette(sample: Sample, labels: Ints, scored: Sample, metric: Metric) -> float | None:
    """Return the mean silhouette of the `scored` rows, which are some or all of the sample's."""
    labels = np.unique(labels, return_inverse=True)[1]
    weights, mass = sample.weights, sum_by(labels, sample.weights)
    # A row's peers are the rest of its cluster: its other copies, but not the rows it stands for.
    peers = mass[labels] - weights + (sample.own_weights - sample.unit_weights)
    has_peers = peers > 1e-12 * mass[labels]
    if len(mass) < 2 or not has_peers.any():
        return None
    order = labels.argsort(kind="stable")
    starts = labels[order].searchsorted(np.arange(len(mass)))
    ordered_weights = weights[order]
    indices = sample.indices_of(scored.rows)
    is_weighted = (weights != 1).any()

    def score(lengths: Floats, span: slice) -> Floats:
        here, each = indices[span], np.arange(len(lengths))
        if is_weighted:
            lengths *= ordered_weights
        sums = np.add.reduceat(lengths, starts, axis=1)
        inside = sums[each, labels[here]] / np.where(has_peers[here], peers[here], 1)
        sums[each, labels[here]] = np.inf
        outside = (sums / mass).min(axis=1)
        larger = np.maximum(np.maximum(inside, outside), 1e-300)
        return has_peers[here] * (outside - inside) / larger

    values = Targets(sample.points[order], metric).map_blocks(scored.points, score)
    return float(np.average(np.concatenate(values), weights=scored.weights))
