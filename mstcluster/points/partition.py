"""One partition's points, and which rows of the input they stand for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Partition:
    points: Floats
    weights: Floats
    kept: Flags  # for each row: whether it has a point
    first_row: int  # in the whole input

    @cached_property
    def _kept_rows(self) -> Ints | None:
        return None if len(self.kept) == len(self.points) else np.flatnonzero(self.kept)

    def rows_at(self, places: Ints) -> Ints:
        """From places among the points to rows of the input."""
        return self.first_row + (places if self._kept_rows is None else self._kept_rows[places])

    def places_of(self, rows: Ints) -> Ints:
        """The places of those of these rows of the input that are here."""
        here = (rows >= self.first_row) & (rows < self.first_row + len(self.kept))
        local = rows[here] - self.first_row
        return local if self._kept_rows is None else self._kept_rows.searchsorted(local)
