"""Edges in their one canonical order: by key, then lower row, then higher row.

The order is total, so the minimum spanning tree is unique and every builder finds the same one.
"""

from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.kernels.jit import helper


class Edges(NamedTuple):
    low: Ints
    high: Ints
    keys: Floats

    def take(self, chosen: Ints | Flags | slice) -> "Edges":
        return Edges(self.low[chosen], self.high[chosen], self.keys[chosen])


def blank_edges(count: int) -> Edges:
    return Edges(np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count))


def in_order(*batches: Edges) -> Edges:
    starts, ends, keys = (np.concatenate(field) for field in zip(*batches, strict=True))
    edges = Edges(np.minimum(starts, ends), np.maximum(starts, ends), keys)
    order = keys.argsort()
    # Sorting on three fields is many times slower than on one, so only ties pay for it.
    ties = np.diff(keys[order]) == 0
    if ties.any():
        places = np.flatnonzero(np.append(ties, False) | np.append(False, ties))
        tied = edges.take(order[places])
        by_rows = (tied.low << 32 | tied.high).argsort()
        order[places] = order[places][by_rows[tied.keys[by_rows].argsort(kind="stable")]]
    return edges.take(order)


@helper
def pair_code(a: int, b: int) -> int:
    """Rises with (lower row, higher row)."""
    return min(a, b) << 32 | max(a, b)
