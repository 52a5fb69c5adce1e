"""Variance-distance seeding (patent CN113642648A), in two passes over all pairs of the sample.

Among the rows of at least mean density, it starts from the one whose distances vary least, and then
adds the one farthest from those chosen.
"""

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats
from mstcluster.errors import option
from mstcluster.kernels.distances import Targets, distance_sums
from mstcluster.kernels.medoid import TIE, first_least
from mstcluster.kernels.metrics import Metric
from mstcluster.points.sample import Sample
from mstcluster.seeding.proposal import Proposal
from mstcluster.settings.method import Method


def propose(sample: Sample, k: int, method: Method, metric: Metric) -> Proposal:
    rows, columns = sample.points.shape
    faster = f"A smaller {option('sample_size')}, or {option('init', 'mst')}, is faster."
    pairs = 4 * rows**2  # a rough cost: two passes, with as much again for their arithmetic
    watch.warn_if_slow(f"Variance-distance seeding of {rows:,} rows", pairs, columns, faster)
    density, variance = _density_and_variance(sample, metric)
    dense_enough = np.average(density, weights=sample.weights) * (1 - TIE)
    candidates = np.flatnonzero(density >= dense_enough)
    if len(candidates) < k:
        watch.warn(
            f"Only {len(candidates)} rows are of mean density, so the {k} densest were used."
        )
        candidates = np.sort(np.argsort(-density, kind="stable")[:k])
    points = sample.points[candidates]
    targets, nearest = Targets(points, metric), np.full(len(points), np.inf)
    chosen = [first_least(variance[candidates])]
    while len(chosen) < k:
        nearest = np.minimum(nearest, targets.rdists_from(points[chosen[-1:]])[0])
        nearest[chosen[-1]] = -1  # so that it is never chosen twice
        chosen.append(int(nearest.argmax()))
    return Proposal(candidates[chosen])


def _density_and_variance(sample: Sample, metric: Metric) -> tuple[Floats, Floats]:
    """Return the weight within the mean distance of each row, and its distances' variance."""
    points, weights = sample.points, sample.weights
    total = weights.sum()
    sums = distance_sums(points, points, weights, metric)
    pairs = total**2 - weights @ sample.unit_weights  # a row is not paired with itself
    radius = weights @ sums / pairs if pairs > 0 else 0.0

    def measure(lengths: Floats, span: slice) -> Floats:
        density = (lengths <= radius * (1 + TIE)) @ weights
        lengths -= sums[span, None] / total
        return np.array([density, np.square(lengths, out=lengths) @ weights / total])

    density, variance = np.concatenate(Targets(points, metric).map_blocks(points, measure), axis=1)
    return density, variance
