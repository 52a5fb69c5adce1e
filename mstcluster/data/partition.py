"""One partition's usable rows, and the steps from a table to them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.errors import UserError, quoted
from mstcluster.features.encode import cell_error, encode, encode_weights, find_columns, owner_of
from mstcluster.features.matrix import matrix_points
from mstcluster.features.preparation import Feature, Preparation, take_logs, value_starts
from mstcluster.kernels.metrics import COSINE, GEO, PRECOMPUTED, Metric
from mstcluster.tables.table import Table


@dataclass(frozen=True)
class Gaps:
    """What was missing or unusable. The counts of partitions add up."""

    rows: int  # with a missing value
    by_feature: Ints
    unseen: Ints  # by feature: levels that a model does not know
    directionless: int
    examples: tuple[int, ...]

    def __add__(self, other: "Gaps") -> "Gaps":
        return Gaps(
            self.rows + other.rows,
            self.by_feature + other.by_feature,
            self.unseen + other.unseen,
            self.directionless + other.directionless,
            (self.examples + other.examples)[:EXAMPLES],
        )


EXAMPLES = 5


@dataclass(frozen=True)
class Partition:
    points: Floats
    weights: Floats
    kept: Flags  # for each row of the table
    first_row: int  # of the table, in the whole input
    gaps: Gaps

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


def read_partition(
    table: Table,
    first_row: int,
    features: tuple[Feature, ...],
    weights_column: str | None,
    missing: str,
    metric: Metric,
) -> Partition:
    """Logged values, not yet scaled. Under `median` the gaps are still NaN."""
    values, holes = encode(table, features)
    weights = encode_weights(table, weights_column) if weights_column else np.ones(table.rows)
    if metric is GEO:
        _require_degrees(table, features, values)
    unweighted = np.isnan(weights)
    if missing == "error" and (holes | unweighted).any():
        row = int((holes | unweighted).argmax())
        name = features[owner_of(features, np.isnan(values[row]).argmax())].name
        raise UserError(
            f"Column {quoted(name if holes[row] else str(weights_column))} has no value on "
            f"{table.locate(row)}. Fill it in, or use --missing skip or --missing median."
        )
    directionless = ~values.any(axis=1) if metric is COSINE else np.zeros(table.rows, np.bool_)
    starts = value_starts(features)
    gaps = Gaps(
        rows=int((holes | unweighted).sum()),
        by_feature=np.logical_or.reduceat(np.isnan(values[holes]), starts, axis=1).sum(axis=0),
        unseen=np.array(
            [
                _unseen(values[:, at : at + len(f.levels)])
                for f, at in zip(features, starts, strict=True)
            ]
        ),
        directionless=int(directionless.sum()),
        examples=tuple((first_row + np.flatnonzero(holes)[:EXAMPLES]).tolist()),
    )
    kept = ~(unweighted | directionless)
    if missing == "skip" and metric is not PRECOMPUTED:
        kept &= ~holes
    if not kept.all():
        values, weights = values[kept], weights[kept]
    take_logs(values, features)
    return Partition(values, weights, kept, first_row, gaps)


def filled(partition: Partition, fill: Floats) -> Partition:
    if partition.gaps.rows:
        np.copyto(partition.points, fill, where=np.isnan(partition.points))
    return partition


def placed(partition: Partition, preparation: Preparation) -> Partition:
    points = preparation.to_points(partition.points)
    return replace(
        partition, points=matrix_points(points) if preparation.metric is PRECOMPUTED else points
    )


def _unseen(indicators: Floats) -> int:
    return int((indicators.sum(axis=1) == 0).sum()) if indicators.size else 0


def _require_degrees(table: Table, features: tuple[Feature, ...], values: Floats) -> None:
    for row, column in np.argwhere(np.abs(values) > (90, 360))[:1]:
        fault = f"is not a {('latitude', 'longitude')[column]} in degrees"
        fix = "Mend it, or give the order with -c LATITUDE,LONGITUDE."
        raise cell_error(table, find_columns(table, features)[column], row, fault, fix)
