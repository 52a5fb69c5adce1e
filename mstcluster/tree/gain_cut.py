"""Cutting the tree where that lowers the squared error most.

An edge that splits a part into weights w₁, w₂ with means m₁, m₂ gains w₁w₂/(w₁+w₂)·‖m₁-m₂‖². With a
part's rows listed children first, one pass of subtree sums prices all of its edges.
"""

import heapq
from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.access import load, load_first, store
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.lanes import WIDTH, add, add_square, multiply, splat, subtract, total
from mstcluster.kernels.tiles import aligned_empty
from mstcluster.tree.edges import Edges


class Rooted(NamedTuple):
    order: Ints  # children before parents; each part is one run of it, which ends in its root
    parents: Ints
    sums: Floats  # of each subtree, measured from its part's root
    mass: Floats
    inside: Ints


def gain_cut(points: Floats, weights: Floats, edges: Edges, pieces: int) -> Ints:
    count, columns = points.shape
    if pieces >= count:
        return np.arange(count)
    (order, parents), inside = hang(edges), np.zeros(count, np.int64)
    sums = aligned_empty(count, columns + -columns % WIDTH)
    tree = Rooted(order, parents, sums, np.empty(count), inside)

    def priced(start: int, stop: int) -> tuple[float, int, int, int]:
        gain, index = _best_edge(points, weights, tree, start, stop)
        return -gain, start, stop, index

    parts, spare = [priced(0, count)], np.empty(count, np.int64)
    while len(parts) < pieces:
        _, start, stop, index = heapq.heappop(parts)
        middle = _detach(tree, start, index, spare)
        heapq.heappush(parts, priced(start, middle))
        heapq.heappush(parts, priced(middle, stop))
    labels = np.empty(count, np.int64)
    starts = sorted(start for _, start, _, _ in parts)
    labels[order] = np.repeat(np.arange(pieces), np.diff([*starts, count]))
    return labels


def hang(edges: Edges) -> tuple[Ints, Ints]:
    """Root the tree at row 0. Return the rows, children before parents, and each one's parent."""
    order, parents, degrees = np.zeros((3, len(edges.low) + 1), np.int64)
    _peel(edges.low, edges.high, degrees, order, parents)
    return order, parents


@kernel
def _peel(low: Ints, high: Ints, degrees: Ints, order: Ints, parents: Ints) -> None:
    """Strip leaves. `parents` holds the xor of a row's neighbours until only its parent is left."""
    for edge in range(len(low)):
        parents[low[edge]] ^= high[edge]
        parents[high[edge]] ^= low[edge]
        degrees[low[edge]] += 1
        degrees[high[edge]] += 1
    done = 0
    for row in range(1, len(order)):  # row 0 stays, as the root
        while row and degrees[row] == 1:
            order[done], degrees[row] = row, 0
            done += 1
            parents[parents[row]] ^= row
            row = parents[row]
            degrees[row] -= 1


@kernel
def _best_edge(
    points: Floats, weights: Floats, tree: Rooted, start: int, stop: int
) -> tuple[float, int]:
    """Return a part's best gain, or -1 for one row, and the index of the row below that edge."""
    order, parents, sums, mass, _ = tree
    width, stride, root = points.shape[1], sums.shape[1], order[stop - 1]
    for index in range(start, stop):
        row = order[index]
        mass[row] = weights[row]
        for column in range(0, width, WIDTH):
            values = load_first(points, row * width + column, width - column)
            offsets = subtract(values, load_first(points, root * width + column, width - column))
            store(sums, row * stride + column, multiply(offsets, weights[row]))
    for index in range(start, stop - 1):
        row, parent = order[index], parents[order[index]]
        mass[parent] += mass[row]
        for column in range(0, width, WIDTH):
            at = parent * stride + column
            store(sums, at, add(load(sums, at), load(sums, row * stride + column)))
    best, chosen = -1.0, start
    for index in range(start, stop - 1):
        row = order[index]
        share, squares = mass[row] / mass[root], splat(0.0)
        for column in range(0, width, WIDTH):
            expected = multiply(load(sums, root * stride + column), share)
            squares = add_square(squares, load(sums, row * stride + column), expected)
        gain = total(squares) / (mass[row] * max(1 - share, 1e-15))
        if gain > best:
            best, chosen = gain, index
    return best, chosen


@kernel
def _detach(tree: Rooted, start: int, index: int, spare: Ints) -> int:
    """Move the subtree of the row at `index` to the front of its run. Return where it ends."""
    order, parents, _, _, inside = tree
    inside[order[index]] = 1
    for at in range(index - 1, start - 1, -1):
        inside[order[at]] = inside[parents[order[at]]]
    middle, others = start, 0
    for at in range(start, index + 1):
        row = order[at]
        order[middle] = spare[others] = row
        middle, others = middle + inside[row], others + 1 - inside[row]
        inside[row] = 0
    for at in range(others):
        order[middle + at] = spare[at]
    return middle
