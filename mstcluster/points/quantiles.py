"""Exact weighted quantiles of partitioned columns, in two passes and little memory.

The first pass takes evenly spaced landmarks from each partition, which bracket every quantile.
The second brings back only the values inside the brackets.
"""

from functools import partial

import numpy as np

from mstcluster.arrays import Floats, sum_by
from mstcluster.engines.engine import Partitioned
from mstcluster.points.partition import Partition
from mstcluster.threads import in_threads

LANDMARKS = 256  # of each partition and column; any number gives the same quantiles

Weighted = tuple[Floats, Floats]  # values and their weights


def weighted_quantiles(values: Floats, weights: Floats, ranks: Floats) -> Floats:
    """Return the values with `ranks` of weight below them. Between two values, take their mean."""
    order = values.argsort()
    return values_at_ranks(values[order], np.cumsum(weights[order]), ranks)


def values_at_ranks(rising: Floats, below: Floats, ranks: Floats) -> Floats:
    """Do the same for sorted values, given the running sum of their weights."""
    margin = 1e-12 * below[-1]
    lower = below.searchsorted(ranks - margin).clip(max=len(below) - 1)
    upper = below.searchsorted(ranks + margin).clip(max=len(below) - 1)
    return rising[lower] / 2 + rising[upper] / 2


def column_quantiles(partitions: Partitioned[Partition], shares: tuple[float, ...]) -> Floats:
    """Return each column's quantile at each share, ignoring gaps. An empty column gets zeros."""
    by_column = zip(*partitions.gather("Ranking", _landmarks), strict=True)
    landmarks = list(map(_joined, by_column))
    ranks = np.array([np.multiply(shares, weights.sum()) for _, weights in landmarks])
    # Each partition's landmarks misplace at most one step of its weight.
    margins = np.outer([2 / LANDMARKS * weights.sum() for _, weights in landmarks], [-1, 1])
    brackets = np.zeros((len(landmarks), len(shares), 2))
    for column, (values, weights) in enumerate(landmarks):
        if weights.any():
            bounds = ranks[column, :, None] + margins[column]
            brackets[column] = weighted_quantiles(values, weights, bounds)
    brackets[ranks + margins[:, :1] <= 0, 0] = -np.inf
    found = partitions.gather("Ranking", partial(_inside, brackets))
    quantiles = np.zeros(ranks.shape)
    for column, share in zip(*np.nonzero(ranks), strict=True):
        values, weights = _joined([part[column][share] for part in found])
        quantiles[column, share] = weighted_quantiles(values, weights, ranks[column, share])
    return quantiles.T


def _joined(pieces: list[Weighted] | tuple[Weighted, ...]) -> Weighted:
    values, weights = map(np.concatenate, zip(*pieces, strict=True))
    return values[weights > 0], weights[weights > 0]


def _column(partition: Partition, column: int) -> Weighted:
    values = partition.points[:, column]
    known = ~np.isnan(values) & (partition.weights > 0)
    return values[known], partition.weights[known]


def _landmarks(partition: Partition) -> list[Weighted]:
    def of_column(column: int) -> Weighted:
        values, weights = _column(partition, column)
        if len(values) <= LANDMARKS:
            return values, weights
        steps = np.full(LANDMARKS, weights.sum() / LANDMARKS)
        return weighted_quantiles(values, weights, np.cumsum(steps) - steps / 2), steps

    return in_threads(of_column, range(partition.points.shape[1]))


def _inside(brackets: Floats, partition: Partition) -> list[list[Weighted]]:
    """List each bracket's distinct values, after one entry that carries all the weight below it."""

    def of_column(column: int) -> list[Weighted]:
        values, weights = _column(partition, column)
        found = []
        for low, high in brackets[column]:
            inside = (values >= low) & (values <= high)
            distinct, copies = np.unique(values[inside], return_inverse=True)
            totals = sum_by(copies, weights[inside], len(distinct))
            below = weights[values < low].sum()
            found.append((np.append(-np.inf, distinct), np.append(below, totals)))
        return found

    return in_threads(of_column, range(len(brackets)))
