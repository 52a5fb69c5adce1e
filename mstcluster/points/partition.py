"""One partition's points, and which rows of the input they stand for."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.kernels.distances import paired_keys
from mstcluster.kernels.metrics import Metric


@dataclass(frozen=True)
class RowNumbers:
    """Rising rows of the input. Consecutive ones take no memory."""

    rows: range | Ints

    def __len__(self) -> int:
        return len(self.rows)

    def at(self, places: Ints) -> Ints:
        return self.rows.start + places if isinstance(self.rows, range) else self.rows[places]

    def places_of(self, wanted: Ints) -> Ints:
        """Of those that are here."""
        if isinstance(self.rows, range):
            return wanted[(wanted >= self.rows.start) & (wanted < self.rows.stop)] - self.rows.start
        places = self.rows.searchsorted(wanted)
        return places[self.rows.searchsorted(wanted, "right") > places]


@dataclass(frozen=True)
class Uncapped:
    """The points that capping changed, as they would be without it."""

    places: Ints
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

    def rows_at(self, places: Ints) -> Ints:
        """From places among the points to rows of the input."""
        return self._rows.at(places)

    def places_of(self, rows: Ints) -> Ints:
        """The places of those of these rows of the input that are here."""
        return self._rows.places_of(rows)

    def real_points(self, places: Ints) -> Floats:
        """Without their caps."""
        points = self.points[places]
        if self.uncapped:
            found = RowNumbers(self.uncapped.places).places_of(places)
            points[np.isin(places, self.uncapped.places)] = self.uncapped.points[found]
        return points

    def real_keys(self, centers: Floats, labels: Ints, metric: Metric) -> Floats:
        """From each point, without its caps, to its center."""
        keys = paired_keys(self.points, centers, labels, metric)
        if far := self.uncapped:
            keys[far.places] = paired_keys(far.points, centers, labels[far.places], metric)
        return keys
