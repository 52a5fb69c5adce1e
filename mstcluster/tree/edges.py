"""Edges in their one canonical order: by length, then lower row, then higher row.

The order is total, so the minimum spanning tree is unique and every builder finds the same one.
"""

from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.kernels.jit import helper
from mstcluster.kernels.union_find import join_all


class Edges(NamedTuple):
    low: Ints
    high: Ints
    rdists: Floats

    def take(self, chosen: Ints | Flags | slice) -> "Edges":
        return Edges(self.low[chosen], self.high[chosen], self.rdists[chosen])


def blank_edges(count: int) -> Edges:
    return Edges(np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count))


def joined(batches: list[Edges]) -> Edges:
    return Edges(*map(np.concatenate, zip(*batches, strict=True)))


def in_order(edges: Edges) -> Edges:
    """Sort edges into the canonical order, each with its lower row first."""
    starts, ends, rdists = edges.take(edges.rdists.argsort())
    low, high = np.minimum(starts, ends), np.maximum(starts, ends, out=ends)
    # Sorting on three fields is many times slower than on one, so only ties pay for it.
    ties = rdists[1:] == rdists[:-1]
    tied = np.flatnonzero(np.append(ties, False) | np.append(False, ties))
    by_rows = tied[(low[tied] << 32 | high[tied]).argsort()]
    order = by_rows[rdists[by_rows].argsort(kind="stable")]
    low[tied], high[tied] = low[order], high[order]
    return Edges(low, high, rdists)


def lightest_forest(count: int, batches: list[Edges]) -> Edges:
    edges = in_order(joined(batches))
    kept = np.empty(len(edges.rdists), np.bool_)
    join_all(np.arange(count), edges.low, edges.high, kept)
    return edges.take(kept)


@helper
def pair_code(a: int, b: int) -> int:
    """Return a number that rises with (lower row, higher row)."""
    return min(a, b) << 32 | max(a, b)
