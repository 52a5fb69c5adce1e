"""Range, mean and spread of each column, the same whatever the order or partition of the rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import TypeVar

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.engines.engine import Partitioned
from mstcluster.errors import UserError
from mstcluster.kernels.exact_sums import ladder, sum_by_rungs
from mstcluster.points.partition import Partition
from mstcluster.threads import in_threads, spans

R = TypeVar("R")


@dataclass(frozen=True)
class Extent:
    """Of the rows that have weight."""

    rows: int
    low: Floats
    high: Floats
    heaviest: float

    def __add__(self, other: "Extent") -> "Extent":
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return Extent(self.rows + other.rows, low, high, max(self.heaviest, other.heaviest))

    @property
    def middle(self) -> Floats:
        return self.low / 2 + self.high / 2

    @property
    def radius(self) -> Floats:
        return np.where(self.high > self.low, self.high - self.low, 2.0) / 2


@dataclass(frozen=True)
class Moments:
    extent: Extent
    weight: float
    mean: Floats
    deviation: Floats

    @property
    def total_sse(self) -> float:
        return float(self.deviation @ self.deviation * self.weight)

    def scaled(self, shift: Floats, factor: Floats) -> "Moments":
        old = self.extent
        extent = Extent(
            old.rows, (old.low - shift) / factor, (old.high - shift) / factor, old.heaviest
        )
        return Moments(extent, self.weight, (self.mean - shift) / factor, self.deviation / factor)


def moments_of(partitions: Partitioned[Partition]) -> Moments:
    extent = partitions.add_up("Measuring", lambda p: extent_of(p.points, p.weights))
    if not extent.rows:
        raise UserError("Every row has a weight of zero. Give some rows a weight.")
    sums = partitions.add_up("Measuring", lambda p: power_sums(p.points, p.weights, extent))
    return moments_from(extent, sums)


def extent_of(values: Floats, weights: Floats) -> Extent:
    def measure(columns: Floats, weights: Floats) -> Extent:
        low, high = columns.min(axis=1, initial=np.inf), columns.max(axis=1, initial=-np.inf)
        return Extent(len(weights), low, high, float(weights.max(initial=0)))

    return _sum_blocks(measure, values, weights)


def power_sums(values: Floats, weights: Floats, extent: Extent) -> Floats:
    """Exact weighted sums of 1, u and u², for u in [-1, 1]: shape (3, rungs, columns)."""
    rungs = ladder(extent.rows, np.array([extent.heaviest]), extent.heaviest * 2.0**-60)[:, 0]
    middle, radius = extent.middle[:, None], extent.radius[:, None]

    def measure(columns: Floats, weights: Floats) -> Floats:
        columns -= middle
        columns /= radius
        weighted = columns * weights
        columns *= weighted
        mass = np.repeat(sum_by_rungs(weights[None].copy(), rungs), len(columns), axis=1)
        return np.array([mass, sum_by_rungs(weighted, rungs), sum_by_rungs(columns, rungs)])

    return _sum_blocks(measure, values, weights)


def moments_from(extent: Extent, sums: Floats) -> Moments:
    weight, first, second = sums.sum(axis=1)
    mean = first / weight
    deviation = np.sqrt(np.maximum(second / weight - mean**2, 0)) * extent.radius
    return Moments(extent, float(weight[0]), extent.middle + mean * extent.radius, deviation)


def _sum_blocks(measure: Callable[[Floats, Floats], R], values: Floats, weights: Floats) -> R:
    """`measure` gets a copy of a block's weighted rows, column by column, small enough to cache."""

    def on_block(span: slice) -> R:
        rows = slice(None) if weights[span].all() else weights[span] > 0
        return measure(values[span][rows].T.copy(), weights[span][rows])

    blocks = spans(len(values), max((1 << 16) // values.shape[1], 256)) or [slice(0, 0)]
    return reduce(add, in_threads(on_block, blocks))
