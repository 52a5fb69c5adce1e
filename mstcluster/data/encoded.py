"""The steps from one table to its partition of points."""

from dataclasses import dataclass, replace

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.errors import UserError, option
from mstcluster.features.encode import (
    cell_error,
    encode,
    encode_weights,
    find_columns,
    read_feature,
)
from mstcluster.features.feature import FeatureSet, value_starts
from mstcluster.features.levels import NEW
from mstcluster.features.recipe import Recipe, take_logs
from mstcluster.kernels.metrics import Metric
from mstcluster.points.matrix import matrix_points
from mstcluster.points.partition import Partition, RowNumbers, Uncapped
from mstcluster.tables.table import Table
from mstcluster.threads import in_threads, spans
from mstcluster.wording import quoted

EXAMPLES = 5  # rows that a message names


@dataclass(frozen=True)
class Gaps:
    """Counts of what was missing or unusable in some rows. Those of partitions add up."""

    rows: int  # with a missing value
    unweighted: int  # rows that have a point but no weight
    sparse: int  # rows that have a point but lack most features
    by_feature: Ints
    unseen: Ints  # by feature: levels that a model does not know
    directionless: int  # rows left out because an angular metric finds no direction in them
    examples: tuple[int, ...]  # the first rows with a gap

    def __add__(self, other: "Gaps") -> "Gaps":
        sums = {name: count + getattr(other, name) for name, count in vars(self).items()}
        return Gaps(**sums | {"examples": sums["examples"][:EXAMPLES]})


@dataclass(frozen=True)
class Encoded(Partition):
    """A partition with a record of its gaps. Its `points` are mere values until `apply_recipe`."""

    gaps: Gaps


def read_partition(
    features: FeatureSet,
    weights_column: str | None,
    missing: str,
    metric: Metric,
    table: Table,
    rows: RowNumbers,
) -> Encoded:
    """Read a table's features as logged values. They keep their gaps, and are not yet scaled."""
    values, has_gap = encode(table, features)
    weights = encode_weights(table, weights_column) if weights_column else np.ones(table.rows)
    if metric.is_geographic:
        _require_degrees(table, features, values)
    unweighted, gappy = np.isnan(weights), np.flatnonzero(has_gap)
    is_gap = np.isnan(values[gappy])
    lacks_feature = np.logical_or.reduceat(is_gap, value_starts(features), axis=1)
    if missing == "error" and (has_gap | unweighted).any():
        row = int((has_gap | unweighted).argmax())
        name = features[lacks_feature[0].argmax()].name if has_gap[row] else str(weights_column)
        raise UserError(
            f"Column {quoted(name)} has no value on {table.locate(row)}. "
            f"Fill it in, or use {option('missing', 'available')}."
        )
    kept = np.ones(table.rows, np.bool_) if table.blank is None else ~table.blank
    weights[unweighted] = 0  # it is still labelled, as `predict` would label it with no weights
    if missing != "median" and not metric.is_matrix:
        kept[gappy if missing == "skip" else gappy[is_gap.all(axis=1)]] = False
    directionless = kept & _has_no_direction(values, has_gap, missing, metric)
    kept &= ~directionless
    gaps = Gaps(
        rows=int(has_gap.sum()),
        unweighted=int((unweighted & kept).sum()),
        sparse=int((kept[gappy] & (lacks_feature.mean(axis=1) > 0.5)).sum()),
        by_feature=lacks_feature.sum(axis=0),
        unseen=_unseen(table, values, features),
        directionless=int(directionless.sum()),
        examples=tuple(rows.at(gappy[:EXAMPLES]).tolist()),
    )
    if not kept.all():
        values, weights = values.compress(kept, axis=0), weights[kept]
    take_logs(values, features)
    return Encoded(values, weights, kept, rows, gaps)


def fill_gaps(partition: Encoded, fill: Floats | None) -> Encoded:
    if fill is not None and partition.gaps.rows:
        np.copyto(partition.points, fill, where=np.isnan(partition.points))
    return partition


def apply_caps(partition: Encoded, caps: Floats) -> Encoded:
    values, columns = partition.points, np.flatnonzero(np.isfinite(caps).any(axis=0))
    if partition.uncapped or not len(columns):
        return partition
    low, high = caps[:, columns, None]

    def cap(span: slice) -> tuple[Ints, Floats, Ints]:
        block = values[span].T[columns]
        is_beyond = (block < low) | (block > high)
        indices = span.start + np.flatnonzero(is_beyond.any(axis=0))
        uncapped = values[indices]
        values[indices] = uncapped.clip(*caps)
        return indices, uncapped, np.count_nonzero(is_beyond, axis=1)

    blocks = spans(len(values), max((1 << 17) // values.shape[1], 256)) or [slice(0, 0)]
    indices, uncapped, found = zip(*in_threads(cap, blocks), strict=True)
    counts = np.zeros(values.shape[1], np.int64)
    counts[columns] = np.sum(found, axis=0)
    return replace(
        partition, uncapped=Uncapped(np.concatenate(indices), np.vstack(uncapped), counts)
    )


def apply_recipe(partition: Encoded, recipe: Recipe) -> Encoded:
    """Turn a partition's values into points. Like the two steps above, it works in place."""
    partition = apply_caps(fill_gaps(partition, recipe.fill), recipe.caps)
    points = recipe.to_points(partition.points)
    if partition.uncapped:
        recipe.to_points(partition.uncapped.points, limited=True)  # in place
    return replace(partition, points=matrix_points(points) if recipe.metric.is_matrix else points)


def _has_no_direction(values: Floats, has_gap: Flags, missing: str, metric: Metric) -> Flags | bool:
    if not metric.is_angular:
        return False
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    is_flat = (low == high) if metric.is_centered else (low == 0) & (high == 0)
    return is_flat & ~has_gap if missing == "median" else is_flat


def _unseen(table: Table, values: Floats, features: FeatureSet) -> Ints:
    counts = np.zeros(len(features), np.int64)
    for n, start in enumerate(value_starts(features)):
        if features[n].kind == "category":
            counts[n] = (values[:, start : start + features[n].width].sum(axis=1) == 0).sum()
        elif features[n].kind == "ordinal" and np.isnan(values[:, start]).any():  # it has no rank
            [name] = find_columns(table, features[n : n + 1])
            counts[n] = (read_feature(table, name, features[n]).to_numpy() == NEW).sum()
    return counts


def _require_degrees(table: Table, features: FeatureSet, values: Floats) -> None:
    if len(wrong := np.argwhere(np.abs(values) > (90, 360))):  # longitudes may run from 0 to 360
        row, column = wrong[0]
        fault = f"is not a {('latitude', 'longitude')[column]} in degrees"
        fix = f"Mend it, or give the order with {option('columns', 'LATITUDE,LONGITUDE')}."
        raise cell_error(table, find_columns(table, features)[column], row, fault, fix)
