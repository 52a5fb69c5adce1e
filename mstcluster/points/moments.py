"""Range, mean and spread of each column, the same whatever the order or partition of the rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import TypeVar

import numpy as np

from mstcluster.arrays import Floats, has_gaps
from mstcluster.engines.engine import Partitioned
from mstcluster.errors import UserError
from mstcluster.kernels.exact_sums import bin_extractors, sum_by_bins
from mstcluster.points.partition import Partition
from mstcluster.threads import in_threads, spans

R = TypeVar("R")


@dataclass(frozen=True)
class Extent:
    """Of the rows that have weight."""

    rows: int
    low: Floats
    high: Floats
    lightest: float
    heaviest: float
    has_gaps: bool

    def __add__(self, other: "Extent") -> "Extent":
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        lightest, heaviest = min(self.lightest, other.lightest), max(self.heaviest, other.heaviest)
        return Extent(
            self.rows + other.rows, low, high, lightest, heaviest, self.has_gaps or other.has_gaps
        )

    @property
    def middle(self) -> Floats:
        return self.low / 2 + self.high / 2

    @property
    def radius(self) -> Floats:
        return np.where(self.high > self.low, self.high - self.low, 2.0) / 2


@dataclass(frozen=True)
class Moments:
    """Each column's are of the rows that have a value there."""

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
    extent = replace(
        extent, low=np.where(is_empty, 0, extent.low), high=np.where(is_empty, 0, extent.high)
    )
    resolution = min(extent.heaviest * 2.0**-60, extent.lightest * 2.0**-30)
    extractors = bin_extractors(extent.rows, np.array([extent.heaviest]), resolution)[:, 0]
    measure = partial(_sum_blocks, partial(_power_sums, extent, extractors))
    weight, present, first, second = partitions.add_up("Measuring", measure).sum(axis=1)
    mean, mean_square = np.array([first, second]) / np.where(is_empty, 1, present)
    deviation = np.sqrt(np.maximum(mean_square - mean**2, 0)) * extent.radius
    return Moments(extent, weight[0], present, extent.middle + mean * extent.radius, deviation)


def _extent(columns: Floats, weights: Floats) -> Extent:
    return Extent(
        rows=len(weights),
        low=np.fmin.reduce(columns, axis=1, initial=np.inf),
        high=np.fmax.reduce(columns, axis=1, initial=-np.inf),
        lightest=weights.min(initial=np.inf),
        heaviest=weights.max(initial=0),
        has_gaps=has_gaps(columns),
    )


def _power_sums(extent: Extent, extractors: Floats, columns: Floats, weights: Floats) -> Floats:
    """Exact sums of the weights, and weighted ones of 1, u and u² for u in [-1, 1].

    Shape (4, bins, columns).
    """
    columns -= extent.middle[:, None]
    columns /= extent.radius[:, None]
    mass = present = np.repeat(sum_by_bins(weights[None].copy(), extractors), len(columns), axis=1)
    if extent.has_gaps and (gaps := np.isnan(columns)).any():
        columns[gaps] = 0
        present = sum_by_bins(~gaps * weights, extractors)
    weighted = columns * weights
    columns *= weighted
    return np.array([mass, present, *(sum_by_bins(a, extractors) for a in (weighted, columns))])


def _sum_blocks(measure: Callable[[Floats, Floats], R], partition: Partition) -> R:
    """`measure` gets a copy of a block's weighted rows, column by column, small enough to cache."""
    values, weights = partition.points, partition.weights

    def on_block(span: slice) -> R:
        rows = slice(None) if weights[span].all() else weights[span] > 0
        return measure(values[span][rows].T.copy(), weights[span][rows])

    blocks = spans(len(values), max((1 << 16) // values.shape[1], 256)) or [slice(0, 0)]
    return reduce(add, in_threads(on_block, blocks))
