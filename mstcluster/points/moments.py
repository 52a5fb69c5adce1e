"""Range, mean and spread of each column, the same whatever the order or partition of the rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import TypeVar

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.engines.engine import Partitioned
from mstcluster.errors import UserError
from mstcluster.kernels.columns import column_ends, power_sums
from mstcluster.kernels.exact_sums import bin_extractors, sum_by_bins
from mstcluster.points.partition import Partition
from mstcluster.threads import in_threads, spans

R = TypeVar("R")


@dataclass(frozen=True)
class Extent:
    """The lowest and highest values and weights among the rows that have weight."""

    rows: int
    low: Floats
    high: Floats
    lightest: float
    heaviest: float
    has_gaps: bool

    def __add__(self, other: "Extent") -> "Extent":
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        lightest = min(self.lightest, other.lightest)
        heaviest = max(self.heaviest, other.heaviest)
        has_gaps = self.has_gaps or other.has_gaps
        return Extent(self.rows + other.rows, low, high, lightest, heaviest, has_gaps)

    @property
    def middle(self) -> Floats:
        return self.low / 2 + self.high / 2

    @property
    def radius(self) -> Floats:
        return np.where(self.high > self.low, self.high - self.low, 2.0) / 2


@dataclass(frozen=True)
class Moments:
    """Each column's mean and deviation, over the rows that have a value there."""

    extent: Extent
    weight: float
    present: Floats  # the weight behind each column
    mean: Floats
    deviation: Floats

    @property
    def total_sse(self) -> float:
        return float(self.deviation**2 @ self.present)

    @property
    def has_gaps(self) -> bool:
        return self.extent.has_gaps

    def scaled(self, shift: Floats, factor: Floats) -> "Moments":
        old = self.extent
        extent = replace(old, low=(old.low - shift) / factor, high=(old.high - shift) / factor)
        mean, deviation = (self.mean - shift) / factor, self.deviation / factor
        return replace(self, extent=extent, mean=mean, deviation=deviation)


def moments_of(partitions: Partitioned[Partition]) -> Moments:
    extent = partitions.add_up("Measuring", partial(_sum_blocks, _extent))
    if not extent.rows:
        raise UserError("Every row has a weight of zero. Give some rows a weight.")
    is_empty = extent.low > extent.high
    low, high = np.where(is_empty, 0, [extent.low, extent.high])
    extent = replace(extent, low=low, high=high)
    resolution = min(extent.heaviest * 2.0**-60, extent.lightest * 2.0**-30)
    extractors = bin_extractors(extent.rows, np.array([extent.heaviest]), resolution)[:, 0]
    measure = partial(_sum_blocks, partial(_power_sums, extent, extractors))
    weight, present, first, second = partitions.add_up("Measuring", measure).sum(axis=1)
    mean, mean_square = np.array([first, second]) / np.where(is_empty, 1, present)
    deviation = np.sqrt(np.maximum(mean_square - mean**2, 0)) * extent.radius
    return Moments(extent, weight[0], present, extent.middle + mean * extent.radius, deviation)


def _extent(points: Floats, weights: Floats) -> Extent:
    low, high, has_gaps = column_ends(points, weights)
    used = weights if weights.all() else weights[weights > 0]
    return Extent(len(used), low, high, used.min(initial=np.inf), used.max(initial=0), has_gaps)


def _power_sums(extent: Extent, extractors: Floats, points: Floats, weights: Floats) -> Floats:
    """Return exact sums of the weights, and weighted ones of 1, u and u² for u in [-1, 1].

    Their shape is (4, bins, columns).
    """
    sums = power_sums(points, weights, extent.middle, extent.radius, extractors, extent.has_gaps)
    first, second, absent = sums
    mass = sum_by_bins(weights[None].copy(), extractors).repeat(points.shape[1], axis=1)
    return np.array([mass, mass - absent, first, second])


def _sum_blocks(measure: Callable[[Floats, Floats], R], partition: Partition) -> R:
    points, weights = partition.points, partition.weights
    blocks = spans(len(points), (1 << 19) // max(points.shape[1], 8)) or [slice(0, 0)]
    return reduce(add, in_threads(lambda span: measure(points[span], weights[span]), blocks))
