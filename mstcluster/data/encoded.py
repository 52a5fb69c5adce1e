"""The steps from one table to its partition of points."""

from dataclasses import dataclass, replace

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.errors import UserError, option
from mstcluster.features.encode import cell_error, encode, encode_weights, find_columns, owner_of
from mstcluster.features.matrix import matrix_points
from mstcluster.features.preparation import Feature, Preparation, take_logs, value_starts
from mstcluster.kernels.metrics import Metric
from mstcluster.points.partition import Partition
from mstcluster.tables.table import Table
from mstcluster.wording import quoted

EXAMPLES = 5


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


@dataclass(frozen=True)
class Encoded(Partition):
    gaps: Gaps


def read_partition(
    table: Table,
    first_row: int,
    features: tuple[Feature, ...],
    weights_column: str | None,
    missing: str,
    metric: Metric,
) -> Encoded:
    """Logged values, not yet scaled. Under `median` the gaps are still NaN."""
    values, holes = encode(table, features)
    weights = encode_weights(table, weights_column) if weights_column else np.ones(table.rows)
    if metric.is_geographic:
        _require_degrees(table, features, values)
    unweighted = np.isnan(weights)
    if missing == "error" and (holes | unweighted).any():
        row = int((holes | unweighted).argmax())
        name = features[owner_of(features, np.isnan(values[row]).argmax())].name
        raise UserError(
            f"Column {quoted(name if holes[row] else str(weights_column))} has no value on "
            f"{table.locate(row)}. Fill it in, or use {option('missing', 'skip')} or "
            f"{option('missing', 'median')}."
        )
    directionless = ~values.any(axis=1) if metric.is_angular else np.zeros(table.rows, np.bool_)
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
    if missing == "skip" and not metric.is_matrix:
        kept &= ~holes
    if not kept.all():
        values, weights = values[kept], weights[kept]
    take_logs(values, features)
    return Encoded(values, weights, kept, first_row, gaps)


def filled(partition: Encoded, fill: Floats | None) -> Encoded:
    if fill is not None and partition.gaps.rows:
        np.copyto(partition.points, fill, where=np.isnan(partition.points))
    return partition


def placed(partition: Encoded, preparation: Preparation) -> Encoded:
    points = preparation.to_points(filled(partition, preparation.fill).points)
    return replace(
        partition, points=matrix_points(points) if preparation.metric.is_matrix else points
    )


def _unseen(indicators: Floats) -> int:
    return int((indicators.sum(axis=1) == 0).sum()) if indicators.size else 0


def _require_degrees(table: Table, features: tuple[Feature, ...], values: Floats) -> None:
    if len(wrong := np.argwhere(np.abs(values) > (90, 360))):
        row, column = wrong[0]
        fault = f"is not a {('latitude', 'longitude')[column]} in degrees"
        fix = f"Mend it, or give the order with {option('columns', 'LATITUDE,LONGITUDE')}."
        raise cell_error(table, find_columns(table, features)[column], row, fault, fix)
