"""The assignment step of Lloyd's algorithm: labels, exact sums by cluster, and the SSE.

Only rows that change cluster touch the sums, so late iterations cost little more than a look at
each row's bounds. A row with gaps is measured on the values that it has.
"""

import threading
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from mstcluster.arrays import Floats, Ints, has_gaps
from mstcluster.kernels.bounded_search import Bounds, Scratch
from mstcluster.kernels.center_groups import CenterGroups
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.nearest import reassign, row_blocks
from mstcluster.kernels.totals import Sums, Totals, transfer
from mstcluster.threads import in_threads

BOUNDS_BUDGET = 1 << 25  # lower bounds that may be kept, however narrow the points
MOST_CANCELLED = 1e5  # times the SSE; a running SSE that has lost more is summed afresh


def farthest_point(
    points: Floats, weights: Floats, centers: Floats, labels: Ints
) -> tuple[float, ...]:
    """Return the rdist and the values of the point farthest from its center. Ties go by value."""
    rdists = paired_rdists(points, centers, labels, EUCLIDEAN) * (weights > 0)
    if not rdists.any():
        return (0.0,)
    indices = np.flatnonzero(rdists == rdists.max())
    tied = np.where(np.isnan(points[indices]), centers[labels[indices]], points[indices])
    return (float(rdists.max()), *tied[np.lexsort(tied.T[::-1])[-1]])


class Assignment:
    """The points' labels under centers that keep moving."""

    def __init__(
        self, points: Floats, weights: Floats, extractors: Floats, centers: Floats
    ) -> None:
        self.points, self.weights, self.extractors = points, weights, extractors
        self.blocks = row_blocks(points, len(centers))
        self.has_gaps = any(in_threads(lambda span: has_gaps(points[span]), self.blocks))
        affordable = max(BOUNDS_BUDGET // max(len(points), 1), points.shape[1] // 2, 1)
        self.groups = CenterGroups(centers, self.has_gaps, affordable)
        self.bounds = Bounds.unknown(len(points), self.groups.count)
        self.labels = self.bounds.labels[: len(points)]
        self.by_thread: dict[int, tuple[Scratch, Sums]] = {}
        self.totals: Totals | None = None
        self.cancelled = 0.0  # the size of the terms that the running SSE has had taken out

    def follow(self, centers: Floats) -> Totals:
        """Assign the points to `centers`, the same centers as before but in new places."""
        sse = self._sse_after_moving(self.totals, centers) if self.totals else 0.0
        self.groups.move_to(centers)
        sse += sum(in_threads(self._follow_block, self.blocks))
        if self.cancelled > MOST_CANCELLED * sse:
            rdists = paired_rdists(self.points, centers, self.labels, EUCLIDEAN)
            sse, self.cancelled = float(self.weights @ rdists), 0.0
        shares = [sums for _, sums in self.by_thread.values()] or [self._new_sums()]
        self.totals = replace(reduce(add, map(Sums.totals, shares)), sse=sse)
        return self.totals

    def farthest(self, centers: Floats) -> tuple[float, ...]:
        return farthest_point(self.points, self.weights, centers, self.labels)

    def _sse_after_moving(self, totals: Totals, centers: Floats) -> float:
        """Return the SSE around the moved centers if no label changed, and note what may cancel."""
        before = self.groups.centers
        means, moves = totals.means(before), (centers - before) * totals.present
        sse = totals.sse + float(np.vdot(moves, (centers - means) + (before - means)))
        self.cancelled += totals.sse + sse + float(np.vdot(np.abs(moves), np.abs(means)))
        return sse

    def _follow_block(self, span: slice) -> float:
        scratch, sums = self._workspace()
        points, bounds = self.points[span], self.bounds.take(span)
        rows, former = reassign(points, self.groups, bounds, scratch), scratch.former
        if self.totals is None:
            rows, former = np.arange(len(points)), np.full(len(points), -1)
        weights, centers, labels = self.weights[span], self.groups.centers, bounds.labels
        bins, values = sums.extractors, sums.values
        return transfer(points, weights, centers, rows, former, labels, bins, values)

    def _workspace(self) -> tuple[Scratch, Sums]:
        """Return this thread's scratch and sums. Sums are exact, so any thread may add any row."""
        thread = threading.get_ident()
        if thread not in self.by_thread:
            scratch = Scratch.for_points(self.points[self.blocks[0]])
            self.by_thread[thread] = scratch, self._new_sums()
        return self.by_thread[thread]

    def _new_sums(self) -> Sums:
        return Sums(self.extractors, len(self.groups.centers), self.has_gaps)
