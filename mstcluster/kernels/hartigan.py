"""Hartigan's method: move one point at a time, whenever that lowers the SSE.

A point of weight w adds w·d²·M/(M + w) to a cluster of weight M, and frees w·d²·M/(M - w) by
leaving its own. It ends where Lloyd's method would also stop, and often somewhere better. The whole
search is one call, so it suits inputs that are too small to repay Lloyd's bounds.

Each point keeps a lower bound on its cheapest other cluster, so a sweep measures only the centers
that have moved, and all of them only where that bound fails.
"""

from typing import NamedTuple

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.access import gather, item, load, store
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.lanes import (
    WIDTH,
    Lanes,
    add,
    below,
    divide,
    equal,
    first_lane,
    multiply,
    select,
    splat,
    subtract,
)
from mstcluster.kernels.metrics import SQUARED
from mstcluster.kernels.tiles import TILE_ROWS, pair_rdist, panels_of, tile

MARGIN = 1 - 1e-10  # a move must gain more than rounding could
STRIP = 16  # points that are measured together, whatever the processor, so that results repeat
LABEL, RDIST, CHEAPEST, RIVAL = range(4)  # a point's own cluster, and its cheapest other
ALL, MOVED, LAST_MOVE = range(3)  # lists of centers, and the sweep in which each last moved


class Points(NamedTuple):
    values: Floats
    panels: Floats
    weights: Floats  # padded to whole strips with zeros

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> "Points":
        spare = -len(values) % STRIP
        padded = np.concatenate([values, values[-1:].repeat(spare, axis=0)])
        return cls(values, panels_of(padded, SQUARED), np.append(weights, np.zeros(spare)))


class Clusters(NamedTuple):
    centers: Floats
    mass: Floats
    labels: Ints
    state: Floats  # (4, points): the rows LABEL to RIVAL
    lists: Ints  # (3, centers): the rows ALL to LAST_MOVE


def hartigan(
    points: Points, centers: Floats, max_sweeps: int, tol: float
) -> tuple[Clusters, float, int]:
    """Settle these centers. Return the clusters, their SSE and the count of distances measured."""
    k, padded = len(centers), len(points.weights)
    lists, labels = np.arange(k)[None].repeat(3, axis=0), np.zeros(padded, np.int64)
    found = Clusters(centers.copy(), np.empty(k), labels, np.full((4, padded), -1.0), lists)
    sse, measured = _search(points, found, max_sweeps, tol)
    watch.count_distances(measured)
    return found, sse, measured


@kernel
def _search(points: Points, found: Clusters, max_sweeps: int, tol: float) -> tuple[float, int]:
    """Sweep over the points until little is gained. The first sweep only assigns them."""
    _, mass, labels, state, lists = found
    k, sse, measured = len(mass), 0.0, 0
    for center in range(k):
        mass[center], lists[LAST_MOVE, center] = 1e200, 0  # so heavy that cheapest means nearest
    for sweep in range(max_sweeps + 1):
        moved, gained = 0, 0.0
        for center in range(k):
            lists[MOVED, moved] = center
            moved += lists[LAST_MOVE, center] >= sweep - 1
        for start in range(0, len(labels), STRIP):
            listed, count = (MOVED, moved) if 2 * moved < k else (ALL, k)
            while True:
                doubtful = 0
                for at in range(start, start + STRIP, WIDTH):
                    doubtful |= _scan(points, found, at, listed, count) << at - start
                measured += count * STRIP
                if not doubtful or count == k:
                    break
                listed, count = ALL, k
            for row in range(start, start if sweep else start + STRIP):
                labels[row] = state[LABEL, row] = int(state[RIVAL, row])
            while doubtful and sweep:
                gained += _try_move(points, found, start + first_lane(doubtful), sweep)
                doubtful &= doubtful - 1
        sse -= gained
        is_done = sweep == max_sweeps or (sweep > 0 and gained <= tol * sse)
        if is_done or not sweep:
            sse = _take_means(points, found)
        if is_done:
            break
    return sse, measured


@helper
def _scan(points: Points, found: Clusters, at: int, listed: int, count: int) -> int:
    """Measure a panel against some centers. Return the lanes that might gain by moving."""
    centers, mass, labels, state, lists = found
    rows = len(labels)
    last = count - 1
    weights = load(points.weights, at)
    own = load(state, at)
    cheapest = splat(np.inf) if listed == ALL else load(state, CHEAPEST * rows + at)
    best = load(state, RDIST * rows + at), cheapest, splat(0.0)
    for index in range(0, count, TILE_ROWS):
        a, b = lists[listed, index], lists[listed, min(index + 1, last)]
        c, d = lists[listed, min(index + 2, last)], lists[listed, min(index + 3, last)]
        to_a, to_b, to_c, to_d = tile(centers, a, b, c, d, points.panels, at // WIDTH, SQUARED)
        best = _offer(best, own, weights, to_a, a, item(mass, a))
        best = _offer(best, own, weights, to_b, b, item(mass, b))
        best = _offer(best, own, weights, to_c, c, item(mass, c))
        best = _offer(best, own, weights, to_d, d, item(mass, d))
    rdists, cheapest, rivals = best
    store(state, RDIST * rows + at, rdists)
    store(state, CHEAPEST * rows + at, cheapest)
    store(state, RIVAL * rows + at, rivals)
    own_mass = gather(mass, 0, labels, at)
    freed = divide(multiply(rdists, own_mass), subtract(own_mass, weights))
    return below(cheapest, multiply(freed, MARGIN)) & below(0.0, weights)


@helper
def _offer(
    best: tuple[Lanes, Lanes, Lanes],
    own: Lanes,
    weights: Lanes,
    rdists: Lanes,
    center: int,
    mass: float,
) -> tuple[Lanes, Lanes, Lanes]:
    own_rdists, cheapest, rivals = best
    is_own = equal(own, center)
    costs = select(is_own, np.inf, multiply(rdists, divide(mass, add(weights, mass))))
    wins = below(costs, cheapest)
    own_rdists = select(is_own, rdists, own_rdists)
    return own_rdists, select(wins, costs, cheapest), select(wins, center, rivals)


@helper
def _try_move(points: Points, found: Clusters, row: int, sweep: int) -> float:
    """Move a point to its rival if that still pays after earlier moves. Return the gain."""
    centers, mass, labels, state, lists = found
    values = points.values
    weight = points.weights[row]
    own = labels[row]
    to = int(state[RIVAL, row])
    left, joined = mass[own] - weight, mass[to] + weight
    if left <= 1e-9 * weight or to == own:
        return 0.0
    freed = pair_rdist(values, row, centers, own, SQUARED) * mass[own] / left
    cost = pair_rdist(values, row, centers, to, SQUARED) * mass[to] / joined
    if cost >= freed * MARGIN:
        return 0.0
    for column in range(values.shape[1]):
        centers[own, column] -= (values[row, column] - centers[own, column]) * (weight / left)
        centers[to, column] += (values[row, column] - centers[to, column]) * (weight / joined)
    mass[own], mass[to], lists[LAST_MOVE, own], lists[LAST_MOVE, to] = left, joined, sweep, sweep
    labels[row], state[LABEL, row], state[CHEAPEST, row] = to, to, 0.0
    return weight * (freed - cost)


@helper
def _take_means(points: Points, found: Clusters) -> float:
    values, (centers, mass, labels, _, _) = points.values, found
    for center in range(len(mass)):
        mass[center] = 0.0
        for column in range(values.shape[1]):
            centers[center, column] = 0.0
    for row in range(len(values)):
        center, weight = item(labels, row), item(points.weights, row)
        mass[center] += weight
        for column in range(values.shape[1]):
            centers[center, column] += values[row, column] * weight
    for center in range(len(mass)):
        for column in range(values.shape[1] if mass[center] else 0):
            centers[center, column] /= mass[center]
    sse = 0.0
    for row in range(len(values)):
        rdist = pair_rdist(values, row, centers, item(labels, row), SQUARED)
        sse += item(points.weights, row) * rdist
    return sse
