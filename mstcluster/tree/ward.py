"""Merging weighted centers, always the pair that adds the least squared error (Ward).

Each center remembers its cheapest partner. A merge never makes another pair cheaper, so only the
centers whose partner took part need look again: about O(m²) for m centers.
"""

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.access import load_first
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.lanes import WIDTH, add_square, splat, total
from mstcluster.kernels.union_find import components


def merge_order(centers: Floats, weights: Floats, k: int) -> Ints:
    """Return the pairs to merge, in order, until K are left, as an array of shape (2, merges)."""
    count, columns = centers.shape
    merges = np.empty((2, count - k), np.int64)
    state = centers.copy(), weights.copy(), np.full(count, -1), np.empty(count)
    done = 0
    while done < count - k:
        done, measured = _merge(*state, merges, done, (1 << 28) // (columns + 16))
        watch.count_distances(measured)
    return merges


def merge_costs(centers: Floats, weights: Floats, merges: Ints) -> list[float]:
    """Return what each merge adds to the squared error."""
    centers, weights, costs = centers.copy(), weights.copy(), []
    for gone, kept in merges.T:
        share, step = weights[gone] / (weights[gone] + weights[kept]), centers[gone] - centers[kept]
        costs.append(float(share * weights[kept] * (step @ step)))
        centers[kept] += share * step
        weights[kept] += weights[gone]
    return costs


def merged_groups(count: int, merges: Ints, k: int) -> Ints:
    """Return which of K groups each of `count` centers is in after the merges."""
    return components(count, merges[0, : count - k], merges[1, : count - k])


@kernel
def _merge(
    centers: Floats,
    mass: Floats,
    partners: Ints,
    costs: Floats,
    merges: Ints,
    start: int,
    budget: int,
) -> tuple[int, int]:
    """Merge until the budget is spent. Return the merges made so far and the distances measured."""
    count, width = centers.shape
    measured = 0
    for step in range(start, merges.shape[1]):
        cheapest, budget = -1, budget - count // 4
        for a in range(count):
            if mass[a] == 0:
                continue
            if partners[a] < 0:
                if measured > budget:
                    return step, measured
                costs[a] = np.inf
                for b in range(a + 1, count):  # each pair belongs to its lower center
                    if mass[b] > 0:
                        squares = splat(0.0)
                        for column in range(0, width, WIDTH):
                            ours = load_first(centers, a * width + column, width - column)
                            theirs = load_first(centers, b * width + column, width - column)
                            squares = add_square(squares, ours, theirs)
                        cost = total(squares) * (mass[a] * mass[b] / (mass[a] + mass[b]))
                        measured += 1
                        if cost < costs[a]:
                            costs[a], partners[a] = cost, b
            if cheapest < 0 or costs[a] < costs[cheapest]:
                cheapest = a
        kept, gone = cheapest, partners[cheapest]
        merges[0, step], merges[1, step] = gone, kept
        share = mass[gone] / (mass[gone] + mass[kept])
        for column in range(width):
            centers[kept, column] += (centers[gone, column] - centers[kept, column]) * share
        mass[kept], mass[gone], partners[kept] = mass[kept] + mass[gone], 0.0, -1
        for a in range(gone):
            if partners[a] == gone or partners[a] == kept:
                partners[a] = -1
    return merges.shape[1], measured
