"""Cutting where the rows thin out: few links between near neighbours cross, and the edge is long.

An edge is stretched to the fifth-nearest neighbour of either end (mutual reachability: Campello,
Moulavi and Sander, 2013), so that a trail of noise is no bridge. The tree of the stretched edges is
cut again and again at its best edge: by its length times the ratio of the two sides' size to the
links between them, which is the sparsest cut among those that the tree allows.
"""

import heapq
from dataclasses import dataclass
from itertools import count

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.list_search import nearest_others
from mstcluster.kernels.metrics import Metric
from mstcluster.tree.edges import Edges, lightest_forest
from mstcluster.tree.gain_cut import hang

# The cut was developed on the sets of the `shapes` benchmark, so its figures may flatter these.
NEIGHBOURS, CORE = 10, 5  # that get links, and the one to which an edge is stretched
LEAST_LINKS = 0.25  # added to every cut's, so that among clean breaks the wider wins
SMALLEST = 0.1  # of the mean cluster: a smaller side is cut off only when no other can be


@dataclass(frozen=True)
class Links:
    """The links between near neighbours, which a cut should not cross."""

    starts: Ints
    ends: Ints
    tops: Ints  # where the tree's path between the two turns
    strengths: Floats

    def take(self, chosen: np.ndarray) -> "Links":
        return Links(*(values[chosen] for values in vars(self).values()))


def sparse_cut(points: Floats, weights: Floats, edges: Edges, k: int, metric: Metric) -> Ints:
    rows, weights = len(points), weights / weights.mean()
    if k in (1, rows):
        return np.arange(rows) % k
    order, parents, lengths, links = _graph(points, weights, edges, metric)
    below, is_inside, ticket = np.zeros((2, rows)), np.zeros(rows, np.int64), count()

    def priced(part: Ints, inner: Links) -> tuple:
        """Find a part's best cut. A part lists children before parents, and ends in its root."""
        below[0, part], below[1, part] = weights[part], 0
        for indices, factor in ((inner.starts, 1), (inner.ends, 1), (inner.tops, -2)):
            np.add.at(below[1], indices, factor * inner.strengths)
        _sum_subtrees(part, parents, below)
        (side, crossing), whole = below[:, part[:-1]], below[0, part[-1]]
        sparsity = side * (whole - side) / whole / (crossing.clip(min=0) + LEAST_LINKS)
        gains = lengths[part[:-1]] * sparsity
        fullness = np.minimum(side, whole - side) / (SMALLEST * rows / k)
        ranks = np.floor(np.log2(fullness.clip(1e-300, 1)))  # each halving of a side comes later
        best = int(np.where(ranks == ranks.max(), gains, -1).argmax()) if len(side) else None
        merit = (np.inf, 0) if best is None else (-ranks[best], -gains[best])
        return *merit, next(ticket), best, part, inner

    parts = [priced(order, links)]
    while len(parts) < k:
        *_, index, part, inner = heapq.heappop(parts)
        _mark_subtree(part, parents, index, is_inside)
        sides = is_inside[inner.starts] + is_inside[inner.ends]
        halves = [(part[is_inside[part] == side], inner.take(sides == 2 * side)) for side in (0, 1)]
        for half in halves:
            heapq.heappush(parts, priced(*half))
    labels = np.empty(rows, np.int64)
    for label, (*_, part, _) in enumerate(sorted(parts, key=lambda entry: entry[4].min())):
        labels[part] = label
    return labels


def _graph(
    points: Floats, weights: Floats, edges: Edges, metric: Metric
) -> tuple[Ints, Ints, Floats, Links]:
    """Return the stretched tree's order, parents and edge lengths, and the neighbours' links."""
    rows = len(points)
    near = nearest_others(points, metric, min(NEIGHBOURS, len(points) - 1))
    reaches = metric.lengths(near.rdists)
    starts, ends = np.arange(rows).repeat(reaches.shape[1]), near.classes.ravel()
    low, high = np.append(starts, edges.low), np.append(ends, edges.high)
    plain = np.append(reaches, metric.lengths(edges.rdists.copy()))
    core = reaches[:, :CORE][:, -1]
    # Stretching makes many edges equal. Of those, the one that was shorter wins.
    stretched = np.max([core[low], core[high], plain], axis=0) + 1e-6 * plain
    tree = lightest_forest(rows, [Edges(low, high, stretched)])
    order, parents = hang(tree)
    lengths, tops = np.zeros(rows), np.empty(len(starts), np.int64)
    children = np.where((parents[tree.low] == tree.high) & (tree.low > 0), tree.low, tree.high)
    lengths[children] = tree.rdists
    depths, jumps = np.zeros((2, rows), np.int64)
    _find_tops(order, parents, starts, ends, depths, jumps, tops)
    spans = reaches[starts, -1] * reaches[ends, -1]
    strengths = np.exp(-(reaches.ravel() ** 2) / np.maximum(spans, 1e-300)) * np.sqrt(
        weights[starts] * weights[ends]
    )
    return order, parents, lengths, Links(starts, ends, tops, strengths)


@kernel
def _sum_subtrees(part: Ints, parents: Ints, sums: Floats) -> None:
    for index in range(len(part) - 1):
        for kind in range(len(sums)):
            sums[kind, parents[part[index]]] += sums[kind, part[index]]


@kernel
def _mark_subtree(part: Ints, parents: Ints, top: int, is_inside: Ints) -> None:
    for index in range(len(part) - 1, -1, -1):
        row = part[index]
        is_inside[row] = is_inside[parents[row]] if index < top else index == top


@kernel
def _find_tops(
    order: Ints, parents: Ints, starts: Ints, ends: Ints, depths: Ints, jumps: Ints, tops: Ints
) -> None:
    """Find each link's lowest common ancestor, by jump pointers (Myers, 1983)."""
    for index in range(len(order) - 2, -1, -1):
        row, parent = order[index], parents[order[index]]
        jump = jumps[parent]
        is_even = depths[parent] - depths[jump] == depths[jump] - depths[jumps[jump]]
        depths[row] = depths[parent] + 1
        jumps[row] = jumps[jump] if is_even else parent
    for link in range(len(starts)):
        a, b = starts[link], ends[link]
        while a != b:
            if depths[a] < depths[b]:
                a, b = b, a
            if depths[a] > depths[b]:
                a = jumps[a] if depths[jumps[a]] >= depths[b] else parents[a]
            elif jumps[a] == jumps[b]:
                a, b = parents[a], parents[b]
            else:
                a, b = jumps[a], jumps[b]
        tops[link] = a
