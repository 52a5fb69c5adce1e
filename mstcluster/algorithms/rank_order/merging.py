"""Which pairs of classes merge: those of small rank-order distance, nearer than their spacing."""

import math

import numpy as np

from mstcluster.algorithms.rank_order.neighbours import Neighbours
from mstcluster.arrays import Flags, Floats, Ints, sum_by
from mstcluster.kernels.jit import helper, kernel
from mstcluster.threads import in_threads, spans


def accepted_pairs(
    neighbours: Neighbours, touched: Ints, classes: Ints, spacing: Floats, threshold: float
) -> tuple[Ints, Ints, Floats]:
    """Return the pairs that merge, and their distances. Only `touched` classes form new ones."""
    lists, count = neighbours.lists, len(classes)
    # The rank-order distance exceeds both ranks, so only the first few neighbours can pass.
    lengths = neighbours.metric.lengths(lists.rdists[touched, : math.ceil(threshold)])
    totals = sum_by(classes, spacing, count)
    sizes = np.bincount(classes, minlength=count)
    accepted = np.zeros(lengths.shape, np.bool_)

    def judge(s: slice) -> None:
        _accept(lists.classes, touched[s], lengths[s], totals, sizes, threshold, accepted[s])

    in_threads(judge, spans(len(touched), 2048))
    indices, ranks = np.nonzero(accepted)
    return touched[indices], lists.classes[touched[indices], ranks], lengths[indices, ranks]


@kernel
def _accept(
    lists: Ints,
    touched: Ints,
    lengths: Floats,
    totals: Floats,
    sizes: Ints,
    threshold: float,
    accepted: Flags,
) -> None:
    for index in range(len(touched)):
        a = touched[index]
        for forth in range(1, lengths.shape[1] + 1):
            b, length = lists[a, forth - 1], lengths[index, forth - 1]
            if b == len(lists) or length >= (totals[a] + totals[b]) / (sizes[a] + sizes[b]):
                continue
            back = _rank(lists, b, a, threshold)
            # What the other ranks may add up to.
            allowed = threshold * min(forth, back) - forth - back
            for step in range(forth - 1):
                allowed -= _rank(lists, b, lists[a, step], allowed)
            for step in range(int(back) - 1 if allowed > 0 else 0):
                allowed -= _rank(lists, a, lists[b, step], allowed)
            accepted[index, forth - 1] = allowed > 0


@helper
def _rank(lists: Ints, a: int, b: int, limit: float) -> float:
    """Return the rank of b among a's neighbours, from 1, or infinity if it is past the limit."""
    for index in range(int(min(max(limit, 0.0), lists.shape[1]))):
        if lists[a, index] == b:
            return index + 1.0
    return np.inf
