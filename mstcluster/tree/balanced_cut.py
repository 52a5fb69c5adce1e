"""The Genie rule: single linkage that will not let the parts grow too unequal.

Parts join along tree edges from the shortest up. While the Gini index of their sizes is above a
limit, only an edge that touches a smallest part may be taken (Gagolewski et al., 2016).
"""

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.union_find import find, number_sets
from mstcluster.tree.edges import Edges


def balanced_cut(weights: Floats, edges: Edges, k: int, max_gini: float) -> Ints:
    count = len(weights)
    # Parts of equal size are counted together, so the index costs little to update.
    distinct, repeats = np.unique(weights, return_counts=True)
    census = np.zeros((2, count + 1))
    census[:, : len(distinct)] = distinct, repeats
    gaps = float(np.sort(weights) @ (2.0 * np.arange(count) - count + 1))
    parents = np.arange(count)
    limit = max_gini * weights.sum()
    following = np.arange(1, count + 1)
    _join(edges, k, limit, gaps, census, len(distinct), weights.copy(), parents, following)
    return number_sets(parents)


@kernel
def _join(
    edges: Edges,
    k: int,
    limit: float,
    gaps: float,
    census: Floats,
    entries: int,
    sizes: Floats,
    parents: Ints,
    following: Ints,
) -> None:
    """`gaps` sums |a - b| over all pairs of sizes. `following` lists unused edges, from 1."""
    smallest, searched = np.inf, 0
    for parts in range(len(sizes), k, -1):
        before = 0
        if gaps > limit * (parts - 1):
            least = np.inf
            for entry in range(entries):
                least = min(least, census[0, entry])
            # Sizes only grow, so edges passed over stay unfit until the smallest size changes.
            before, smallest = (searched if least == smallest else 0), least
            while True:
                edge = following[before] - 1
                a, b = find(parents, edges.low[edge]), find(parents, edges.high[edge])
                if min(sizes[a], sizes[b]) == smallest:
                    break
                before = following[before]
            searched = before
        elif following[0] == searched:
            searched = 0
        edge = following[before] - 1
        following[before] = following[edge + 1]
        a, b = find(parents, edges.low[edge]), find(parents, edges.high[edge])
        for size, change in ((sizes[a], -1.0), (sizes[b], -1.0), (sizes[a] + sizes[b], 1.0)):
            entries, gap = _recount(census, entries, size, change)
            gaps += change * gap
        parents[max(a, b)], sizes[min(a, b)] = min(a, b), sizes[a] + sizes[b]


@helper
def _recount(census: Floats, entries: int, size: float, change: float) -> tuple[int, float]:
    """Add or remove one part. Returns the entries in use and that size's gaps to all the others."""
    gap, found = 0.0, entries
    for entry in range(entries):
        gap += abs(census[0, entry] - size) * census[1, entry]
        if census[0, entry] == size:
            found = entry
    if found == entries:
        census[0, found], census[1, found] = size, 0.0
        entries += 1
    census[1, found] += change
    if census[1, found] == 0:
        entries -= 1
        census[0, found], census[1, found] = census[0, entries], census[1, entries]
    return entries, gap
