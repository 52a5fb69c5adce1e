"""Pricing and making swaps of a medoid for another row (Schubert and Rousseeuw's FasterPAM).

Each point records its nearest and second-nearest medoid. That is enough to price one candidate
against all K medoids in one pass over the points.
"""

from dataclasses import replace

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.alternation import alternate, assign_to_medoids
from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats, Ints
from mstcluster.errors import option
from mstcluster.kernels.access import item, load, store
from mstcluster.kernels.distances import Targets
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.lanes import WIDTH, add, greater, lesser, multiply, splat, subtract
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.tiles import aligned_empty
from mstcluster.points.dataset import Dataset
from mstcluster.points.sample import Sample
from mstcluster.threads import in_threads, spans

BATCH = 64  # candidates priced together
POINTS_AT_ONCE = 2048


class Medoids:
    def __init__(self, sample: Sample, indices: Ints, metric: Metric) -> None:
        self.points, self.weights, self.metric = sample.points, sample.weights, metric
        self.indices = indices.copy()
        self.targets = Targets(self.points, metric)
        self.ranks = np.empty((2, len(sample)), np.int64)  # the nearest medoid and the second
        self.lengths = np.empty((2, len(sample)))
        self._rank(np.arange(len(sample)))

    @property
    def cost(self) -> float:
        return float(self.lengths[0] @ self.weights)

    def price(self, candidates: Ints) -> Floats:
        """Return the change in cost of each (candidate, medoid) swap, or 0 if it saves nothing."""
        padded = np.resize(candidates, len(candidates) + -len(candidates) % WIDTH)
        offered = Targets(self.points[padded], self.metric)

        def price_share(share: slice) -> Floats:
            changes = aligned_empty(len(self.indices) + 1, len(padded))
            changes.fill(0.0)
            for start in range(share.start, share.stop, POINTS_AT_ONCE):
                stop = min(start + POINTS_AT_ONCE, share.stop)
                lengths = offered.lengths_from(self.points[start:stop])
                _add_changes(lengths, start, self.weights, self.ranks, self.lengths, changes)
            return changes[:-1] + changes[-1]

        shares = spans(len(self.points), max(len(self.points) // 4 + 1, 2 * POINTS_AT_ONCE))
        changes = np.sum(in_threads(price_share, shares), axis=0).T[: len(candidates)]
        changes[(changes > -1e-12 * self.cost) | np.isin(candidates, self.indices)[:, None]] = 0
        return changes

    def swap(self, medoid: int, index: int) -> None:
        self.indices[medoid] = index
        new = self.targets.lengths_from(self.points[index : index + 1])[0]
        self._rank(np.flatnonzero((self.ranks == medoid).any(axis=0) | (new < self.lengths[1])))

    def _rank(self, indices: Ints) -> None:
        def two_nearest(lengths: Floats, span: slice) -> None:
            each = np.arange(len(lengths))
            for rank in range(2):
                found = lengths.argmin(axis=1)
                self.ranks[rank, indices[span]] = found
                self.lengths[rank, indices[span]] = lengths[each, found]
                lengths[each, found] = np.inf

        medoids = Targets(self.points[self.indices], self.metric)
        medoids.map_blocks(self.points[indices], two_nearest)


def warn_if_slow(sample: Sample) -> None:
    rows, columns = sample.points.shape
    faster = f"A smaller {option('sample_size')} is faster."
    watch.warn_if_slow(
        f"Swapping medoids among {rows:,} rows", 10 * rows**2, min(columns, rows - 1), faster
    )


def on_all_rows(dataset: Dataset, sample: Sample, indices: Ints, max_iter: int) -> Fit:
    """Label every row, and if the medoids came from a mere sample, improve them on all rows."""
    if sample.is_complete:
        return assign_to_medoids(dataset, sample.rows[indices])
    return replace(alternate(dataset, sample.rows[indices], max_iter), facts={})


@kernel
def _add_changes(
    offered: Floats, start: int, weights: Floats, ranks: Ints, lengths: Floats, changes: Floats
) -> None:
    """Add to `changes` what each point would gain or lose by each swap.

    It gains if the candidate is nearer, whichever medoid goes; that is the last row. If its own
    medoid goes, it pays the extra way to the nearer of the candidate and its second.
    """
    width = offered.shape[1]
    for column in range(0, width, WIDTH):
        shared = splat(0.0)
        for index in range(len(offered)):
            point = start + index
            weight, nearest = item(weights, point), item(lengths, point)
            extra = subtract(load(offered, index * width + column), nearest)
            shared = add(shared, multiply(lesser(extra, 0.0), weight))
            loss = lesser(greater(extra, 0.0), item(lengths, len(weights) + point) - nearest)
            at = item(ranks, point) * width + column
            store(changes, at, add(load(changes, at), multiply(loss, weight)))
        at = (len(changes) - 1) * width + column
        store(changes, at, add(load(changes, at), shared))
