"""One partition's points, and which rows of the input they stand for."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.metrics import Metric


@dataclass(frozen=True)
class RowNumbers:
    """Some rows of the input, in rising order. Consecutive ones take no memory."""

    rows: range | Ints

    def __len__(self) -> int:
        return len(self.rows)

    def at(self, indices: Ints) -> Ints:
        return self.rows.start + indices if isinstance(self.rows, range) else self.rows[indices]

    def indices_of(self, wanted: Ints) -> Ints:
        """Return the local indices of those of the wanted rows that are here."""
        if isinstance(self.rows, range):
            return wanted[(wanted >= self.rows.start) & (wanted < self.rows.stop)] - self.rows.start
        indices = self.rows.searchsorted(wanted)
        return indices[self.rows.searchsorted(wanted, "right") > indices]


@dataclass(frozen=True)
class Uncapped:
    """The points that capping changed, as they would be without it."""

    indices: Ints
    points: Floats
    counts: Ints  # by column


@dataclass(frozen=True)
class Partition:
    points: Floats
    weights: Floats
    kept: Flags  # for each row of its table: whether it has a point
    table_rows: RowNumbers
    uncapped: Uncapped | None = field(default=None, kw_only=True)

    @cached_property
    def _rows(self) -> RowNumbers:
        if len(self.kept) == len(self.points):
            return self.table_rows
        return RowNumbers(self.table_rows.at(np.flatnonzero(self.kept)))

    def rows_at(self, indices: Ints) -> Ints:
        """Return the rows of the input that the points at these indices stand for."""
        return self._rows.at(indices)

    def indices_of(self, rows: Ints) -> Ints:
        """Return the indices of the points for those of these rows that are in this partition."""
        return self._rows.indices_of(rows)

    def real_points(self, indices: Ints) -> Floats:
        """Return these points as they would be without their caps."""
        points = self.points[indices]
        if self.uncapped:
            found = RowNumbers(self.uncapped.indices).indices_of(indices)
            points[np.isin(indices, self.uncapped.indices)] = self.uncapped.points[found]
        return points

    def real_rdists(self, centers: Floats, labels: Ints, metric: Metric) -> Floats:
        """Return the rdist from each point, without its caps, to its center."""
        rdists = paired_rdists(self.points, centers, labels, metric)
        if far := self.uncapped:
            rdists[far.indices] = paired_rdists(far.points, centers, labels[far.indices], metric)
        return rdists

    def real_lengths(self, centers: Floats, labels: Ints, metric: Metric) -> Floats:
        return metric.lengths(self.real_rdists(centers, labels, metric))
