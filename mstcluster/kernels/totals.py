"""Each cluster's exact sums, and the kernel that moves rows from one cluster's to another's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.kernels.access import item, load, load_first, prefetch
from mstcluster.kernels.exact_sums import bin_extractors, deposit
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.lanes import (
    WIDTH,
    Lanes,
    add,
    add_square,
    equal,
    multiply,
    select,
    splat,
    total,
)
from mstcluster.kernels.tiles import aligned_empty


@dataclass(frozen=True)
class Totals:
    """What an assignment adds up to. Totals of partitions add up to the totals of the whole."""

    by_bin: Floats  # (centers, bins, columns + 1): weighted sums, and last the weight
    absent: Floats | float  # (centers, bins, columns): the weight of the rows with a gap there
    sse: float

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.by_bin + other.by_bin, self.absent + other.absent, self.sse + other.sse)

    def folded(self, is_kept: Flags, indices: Ints) -> "Totals":
        """Drop the clusters that are not kept, adding their sums to the kept ones at `indices`."""

        def fold(sums: Floats) -> Floats:
            kept = sums[is_kept]
            for gone in np.flatnonzero(~is_kept):
                kept[indices[gone]] += sums[gone]
            return kept

        absent = fold(self.absent) if isinstance(self.absent, np.ndarray) else 0.0
        return Totals(fold(self.by_bin), absent, self.sse)

    @cached_property
    def weights(self) -> Floats:
        return self.by_bin[:, :, -1].sum(axis=1)

    @cached_property
    def present(self) -> Floats:
        """Return the weight behind each mean, shaped to broadcast against the means."""
        return (self.by_bin[:, :, -1:] - self.absent).sum(axis=1)

    @cached_property
    def _means(self) -> Floats:
        return self.by_bin[:, :, :-1].sum(axis=1) / np.maximum(self.present, np.finfo(float).tiny)

    def means(self, centers: Floats) -> Floats:
        """Return each cluster's mean. Where none of its rows has a value, the center's stays."""
        return self._means if self.present.all() else np.where(self.present, self._means, centers)


def extractors_for(
    rows: int, reach: Floats, lightest: float, heaviest: float, typical: Floats
) -> Floats:
    """Return extractors for weighted sums within ±`reach`, fine enough for `typical` points."""
    largest = np.append(reach, 1.0)
    typical = typical[:: len(typical) // 256 + 1]
    smallest = np.append(np.abs(typical).min(axis=0, where=typical != 0, initial=np.inf), 1.0)
    resolution = np.minimum(smallest, largest) * lightest * 2.0**-40
    return bin_extractors(rows, largest * heaviest, resolution)


class Sums:
    """One thread's share of the totals, padded to this processor's lanes."""

    def __init__(self, extractors: Floats, k: int, has_gaps: bool) -> None:
        bins, self.columns = extractors.shape
        self.extractors = np.zeros((bins, self.columns + -self.columns % WIDTH))
        self.extractors[:, : self.columns] = extractors
        self.values = aligned_empty(1 + has_gaps, k, *self.extractors.shape)
        self.values.fill(0.0)

    def totals(self) -> Totals:
        absent = self.values[1, :, :, : self.columns - 1].copy() if len(self.values) > 1 else 0.0
        return Totals(self.values[0, :, :, : self.columns].copy(), absent, 0.0)


@kernel
def transfer(
    points: Floats,
    weights: Floats,
    centers: Floats,
    rows: Ints,
    former: Ints,
    labels: Ints,
    extractors: Floats,
    sums: Floats,
) -> float:
    """Move rows' terms out of their former cluster, if any, and return the change in SSE."""
    change = splat(0.0)
    for index in range(len(rows)):
        row, ahead = item(rows, index), item(rows, min(index + 6, len(rows) - 1))
        prefetch(weights, ahead)
        for column in range(0, min(points.shape[1], 64), 8):
            prefetch(points, ahead * points.shape[1] + column)
        cluster, weight = item(labels, row), item(weights, row)
        for _ in range(2 if former[index] >= 0 else 1):
            change = add(change, _count_in(points, row, weight, centers, cluster, extractors, sums))
            cluster, weight = former[index], -weight
    return total(change)


@helper
def _count_in(
    points: Floats,
    row: int,
    weight: float,
    centers: Floats,
    cluster: int,
    extractors: Floats,
    sums: Floats,
) -> Lanes:
    """Add a row to a cluster's sums, and return its error. A negative weight undoes that."""
    width, (bins, stride) = points.shape[1], extractors.shape
    error = splat(0.0)
    for column in range(0, stride, WIDTH):
        left, at = width - column, cluster * bins * stride + column
        values = load_first(points, row * width + column, left)
        center = load_first(centers, cluster * width + column, left)
        if len(sums) > 1:
            known = equal(values, values)
            values, center = select(known, values, 0.0), select(known, center, 0.0)
            lacking = select(known, splat(0.0), weight)
            for level in range(bins):
                extractor = splat(item(extractors, level * stride + width))
                lacking = deposit(lacking, extractor, sums, sums.size // 2 + at + level * stride)
        error = add_square(error, values, center)
        terms = multiply(select(1 << min(left, WIDTH), 1.0, values), weight)
        for level in range(bins):
            extractor = load(extractors, level * stride + column)
            terms = deposit(terms, extractor, sums, at + level * stride)
    return multiply(error, weight)
