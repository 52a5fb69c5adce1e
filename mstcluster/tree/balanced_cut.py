"""The Genie rule: single linkage that will not let the parts grow too unequal.

Parts join along tree edges from the shortest up. While the Gini index of their sizes is above a
limit, only an edge that touches a smallest part may be taken (Gagolewski et al., 2016).

Each part keeps its edges in a heap, a tournament finds the smallest part with the shortest edge,
and a census of the sizes keeps the index up to date. O(n log n), whatever the weights.
"""

from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.union_find import find, number_sets
from mstcluster.threads import spans
from mstcluster.tree.census import Census, differences_from, recount
from mstcluster.tree.edges import Edges

NONE = -1


class Parts(NamedTuple):
    """The parts so far, by root. An *end* is 2·edge or 2·edge + 1, so ends rise as edges do."""

    parents: Ints
    sizes: Floats
    shortest: Ints  # the top of the part's skew heap of ends
    children: Ints  # (ends, 2), in those heaps
    used: Flags  # by edge
    winners: Ints  # the tournament: node n is the better of 2n and 2n + 1, and parts are leaves


def balanced_cut(weights: Floats, edges: Edges, k: int, max_gini: float) -> Ints:
    count = len(weights)
    parts = Parts(
        parents=np.arange(count),
        sizes=weights.copy(),
        shortest=np.full(count, NONE),
        children=np.full((2 * count, 2), NONE),
        used=np.zeros(count, np.bool_),
        winners=np.tile(np.arange(count), 2),
    )
    census = Census.with_room(2 * count)
    _enter_all(edges, parts, census)
    differences = float(np.sort(weights) @ (2.0 * np.arange(count) - count + 1))
    limit, unused = max_gini * weights.sum(), 0
    for steps in spans(count - k, 1 << 18):
        left = count - steps.start, count - steps.stop
        differences, unused = _join(edges, parts, census, *left, limit, differences, unused)
    return number_sets(parts.parents)


@kernel
def _enter_all(edges: Edges, parts: Parts, census: Census) -> None:
    for end in range(2 * len(edges.low) - 1, -1, -1):
        row = edges.high[end // 2] if end % 2 else edges.low[end // 2]
        parts.children[end, 0], parts.shortest[row] = parts.shortest[row], end
    for node in range(len(parts.sizes) - 1, 0, -1):
        _play(parts, node)
    for size in parts.sizes:
        recount(census, size, 1.0)


@kernel
def _join(
    edges: Edges,
    parts: Parts,
    census: Census,
    start: int,
    stop: int,
    limit: float,
    differences: float,
    unused: int,
) -> tuple[float, int]:
    """Join `start` parts down to `stop`. `differences` sums |a - b| over all pairs of sizes."""
    parents, sizes, shortest, children, used, winners = parts
    for left in range(start, stop, -1):
        while used[unused]:
            unused += 1
        edge = shortest[winners[1]] // 2 if differences > limit * (left - 1) else unused
        used[edge] = True
        a, b = find(parents, edges.low[edge]), find(parents, edges.high[edge])
        a, b = min(a, b), max(a, b)
        for size, change in ((sizes[a], -1.0), (sizes[b], -1.0), (sizes[a] + sizes[b], 1.0)):
            differences += change * differences_from(census, size)
            recount(census, size, change)
        top = _meld(children, shortest[a], shortest[b])
        while top != NONE and used[top // 2]:
            top = _meld(children, children[top, 0], children[top, 1])
        parents[b], shortest[a], sizes[a], sizes[b] = a, top, sizes[a] + sizes[b], np.inf
        for part in (a, b):
            node = (len(sizes) + part) // 2
            while node:
                _play(parts, node)
                node //= 2
    return differences, unused


@helper
def _play(parts: Parts, node: int) -> None:
    a, b = parts.winners[2 * node], parts.winners[2 * node + 1]
    a_wins = (parts.sizes[a], parts.shortest[a]) < (parts.sizes[b], parts.shortest[b])
    parts.winners[node] = a if a_wins else b


@helper
def _meld(children: Ints, a: int, b: int) -> int:
    """Make one skew heap of two, by merging their right spines and swapping children on the way."""
    if a == NONE or b == NONE:
        return max(a, b)
    top = node = min(a, b)
    other = max(a, b)
    while other != NONE:
        right = children[node, 1]
        lesser, other = (other, right) if right == NONE or other < right else (right, other)
        children[node, 1], children[node, 0] = children[node, 0], lesser
        node = lesser
    return top
