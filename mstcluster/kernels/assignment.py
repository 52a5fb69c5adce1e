"""The assignment step of Lloyd's algorithm: labels, exact sums by cluster, and the SSE.

Only rows that change cluster touch the sums, so late iterations cost little more than a look at
each row's bounds.
"""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.access import item, load, load_first, prefetch, store
from mstcluster.kernels.bounded_search import Bounds, Scratch
from mstcluster.kernels.center_groups import CenterGroups
from mstcluster.kernels.distances import paired_keys
from mstcluster.kernels.exact_sums import ladder
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.lanes import (
    WIDTH,
    add,
    add_square,
    multiply,
    select,
    splat,
    subtract,
    total,
)
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.nearest import reassign, row_blocks
from mstcluster.kernels.tiles import aligned_empty
from mstcluster.threads import in_threads

BOUNDS_BUDGET = 1 << 25  # lower bounds that may be kept, however narrow the points


@dataclass(frozen=True)
class Totals:
    """What an assignment adds up to. Totals of partitions add up to the totals of the whole."""

    by_rung: Floats  # (centers, rungs, columns + 1): weighted sums, and last the weight
    sse: float

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.by_rung + other.by_rung, self.sse + other.sse)

    @cached_property
    def _sums(self) -> Floats:
        return self.by_rung.sum(axis=1)

    @property
    def weights(self) -> Floats:
        return self._sums[:, -1]

    @cached_property
    def means(self) -> Floats:
        """Zero for an empty cluster."""
        return self._sums[:, :-1] / np.maximum(self._sums[:, -1:], np.finfo(float).tiny)


def sum_ladder(rows: int, reach: Floats, heaviest: float, typical: Floats) -> Floats:
    """Rungs for the weighted sums of points within ±`reach`, fine enough for the `typical` ones."""
    largest = np.append(reach, 1.0) * heaviest
    typical = typical[:: len(typical) // 256 + 1]
    smallest = np.abs(typical).min(axis=0, where=typical != 0, initial=np.inf)
    rungs = ladder(
        rows, largest, np.minimum(np.append(smallest, 1.0) * heaviest, largest) * 2.0**-40
    )
    return np.pad(rungs, ((0, 0), (0, -rungs.shape[1] % WIDTH)))


def farthest_point(
    points: Floats, weights: Floats, centers: Floats, labels: Ints
) -> tuple[float, ...]:
    """The key and then the values of the point farthest from its center. Ties go by value."""
    keys = paired_keys(points, centers, labels, EUCLIDEAN) * (weights > 0)
    if not keys.any():
        return (0.0,)
    tied = points[keys == keys.max()]
    return (float(keys.max()), *tied[np.lexsort(tied.T[::-1])[-1]])


class Assignment:
    """The points' labels under centers that keep moving."""

    def __init__(self, points: Floats, weights: Floats, rungs: Floats, centers: Floats) -> None:
        self.points, self.weights, self.rungs = points, weights, rungs
        affordable = max(BOUNDS_BUDGET // max(len(points), 1), points.shape[1] // 2, 1)
        self.groups = CenterGroups(centers, affordable)
        self.bounds = Bounds.unknown(len(points), self.groups.count)
        self.labels = self.bounds.labels[: len(points)]
        self.blocks = row_blocks(points, len(centers))
        self.by_thread: dict[int, tuple[Scratch, Floats]] = {}
        self.totals: Totals | None = None

    def follow(self, centers: Floats) -> Totals:
        """Assign the points to `centers`, the same centers as before but in new places."""
        sse = self.totals.sse + self._cost_of_moving(self.totals, centers) if self.totals else 0.0
        self.groups.move_to(centers)
        sse += sum(in_threads(self._follow_block, self.blocks))
        columns = centers.shape[1] + 1
        by_rung = np.zeros((len(centers), len(self.rungs), columns))
        for _, sums in self.by_thread.values():
            by_rung += sums[:, :, :columns]
        self.totals = Totals(by_rung, sse)
        return self.totals

    def farthest(self, centers: Floats) -> tuple[float, ...]:
        return farthest_point(self.points, self.weights, centers, self.labels)

    def _cost_of_moving(self, totals: Totals, centers: Floats) -> float:
        """The change in SSE if no label changed."""
        sq_gaps = (totals.means - centers) ** 2 - (totals.means - self.groups.centers) ** 2
        return float((totals.weights @ sq_gaps).sum())

    def _follow_block(self, span: slice) -> float:
        scratch, sums = self._workspace()
        points, bounds = self.points[span], self.bounds.take(span)
        rows, former = reassign(points, self.groups, bounds, scratch), scratch.former
        if self.totals is None:
            rows, former = np.arange(len(points)), np.full(len(points), -1)
        centers, weights = self.groups.centers, self.weights[span]
        return _transfer(points, weights, centers, rows, former, bounds.labels, self.rungs, sums)

    def _workspace(self) -> tuple[Scratch, Floats]:
        """The sums are exact, so it does not matter which thread keeps which rows' share."""
        thread = threading.get_ident()
        if thread not in self.by_thread:
            sums = aligned_empty(len(self.groups.centers), *self.rungs.shape)
            sums.fill(0.0)
            self.by_thread[thread] = Scratch.for_points(self.points[self.blocks[0]]), sums
        return self.by_thread[thread]


@kernel
def _transfer(
    points: Floats,
    weights: Floats,
    centers: Floats,
    rows: Ints,
    former: Ints,
    labels: Ints,
    rungs: Floats,
    sums: Floats,
) -> float:
    """Move rows' terms out of their former cluster, if any, and return the change in SSE."""
    change = splat(0.0)
    for place in range(len(rows)):
        row, ahead = item(rows, place), item(rows, min(place + 6, len(rows) - 1))
        prefetch(weights, ahead)
        for column in range(0, min(points.shape[1], 64), 8):
            prefetch(points, ahead * points.shape[1] + column)
        cluster, weight = item(labels, row), item(weights, row)
        change = add(change, _count_in(points, row, weight, centers, cluster, rungs, sums))
        if former[place] >= 0:
            cluster = former[place]
            change = add(change, _count_in(points, row, -weight, centers, cluster, rungs, sums))
    return total(change)


@helper
def _count_in(
    points: Floats,
    row: int,
    weight: float,
    centers: Floats,
    cluster: int,
    rungs: Floats,
    sums: Floats,
) -> float:
    """Rounding to a rung treats a term and its negative alike, so -weight undoes weight."""
    width, stride = points.shape[1], rungs.shape[1]
    error = splat(0.0)
    for column in range(0, stride, WIDTH):
        left = width - column
        values = load_first(points, row * width + column, left)
        error = add_square(error, values, load_first(centers, cluster * width + column, left))
        terms = multiply(select(1 << min(left, WIDTH), 1.0, values), weight)
        for level in range(len(rungs)):
            rung = load(rungs, level * stride + column)
            rounded = subtract(add(terms, rung), rung)
            terms = subtract(terms, rounded)
            at = (cluster * len(rungs) + level) * stride + column
            store(sums, at, add(load(sums, at), rounded))
    return multiply(error, weight)
