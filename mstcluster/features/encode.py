"""A table's features as a matrix of values, with NaN where one is missing."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.errors import UserError, option
from mstcluster.features.feature import Feature, FeatureSet, owners
from mstcluster.features.levels import MISSING, NEW, Vocabulary, levels_of
from mstcluster.features.names import Names
from mstcluster.features.times import days_of, seconds_of
from mstcluster.features.vectors import vectors_of
from mstcluster.settings.limits import LARGEST_VALUE, WEIGHT_RANGE
from mstcluster.tables.numbers import Numbers, is_missing, looks_numeric
from mstcluster.tables.table import Table
from mstcluster.tables.unpack import require_room
from mstcluster.threads import in_threads, spans
from mstcluster.wording import listed, quoted

FEW_VALUES = 12  # among which a word may be one more answer
LEAVE_OUT = f"leave the column out with {option('exclude')}"


def find_columns(table: Table, features: FeatureSet) -> list[str]:
    """Return the table's spelling of each feature's name."""
    names = Names(table.positions)
    found = [names.spellings_of(feature.name) for feature in features]
    if absent := [
        quoted(f.name) for f, hits in zip(features, found, strict=True) if len(hits) != 1
    ]:
        raise UserError(
            f"{table.name} lacks the column {listed(absent, 6)}. "
            f"It has {listed(list(table.positions))}. Add or rename the column."
        )
    return [hits[0] for hits in found]


def encode(table: Table, features: FeatureSet, rows: Ints | None = None) -> tuple[Floats, Flags]:
    """Return the features' values in these rows or in all, and flag the rows that have a gap."""
    names = find_columns(table, features)
    pairs = list(zip(names, features, strict=True))
    columns = in_threads(lambda pair: read_feature(table, *pair), pairs, table.rows)
    if rows is not None:
        columns = [column.take(rows) for column in columns]
    count, width = len(columns[0]), sum(feature.width for feature in features)
    require_room(count * width * 8, table.name, copies=1.5)
    values, gaps = np.empty((count, width)), np.zeros(count, np.bool_)

    def fill(span: slice) -> None:
        pieces = [block_of(column[span], f) for column, f in zip(columns, features, strict=True)]
        by_column = pieces[0] if len(pieces) == 1 else np.concatenate(pieces, dtype=np.float64)
        values[span] = by_column.T
        if not max(float(by_column.max()), -float(by_column.min())) <= LARGEST_VALUE:  # or NaN
            gaps[span] = np.isnan(by_column).any(axis=0)
            if len(beyond := np.argwhere(np.abs(values[span]) > LARGEST_VALUE)):
                name = names[owners(features)[beyond[0, 1]]]
                row = span.start + beyond[0, 0]
                fix = f"Mend it, call it missing with {option('na')}, or {LEAVE_OUT}."
                raise cell_error(table, name, row, f"is infinite or beyond {LARGEST_VALUE:g}", fix)

    in_threads(fill, spans(count, max((1 << 17) // width, 4096 if len(names) > 1 else 1)))
    return values, gaps


def encode_weights(table: Table, name: str) -> Floats:
    weights = encode(table, (Feature(name),))[0].ravel()
    wrong = (weights != 0) & ((weights < WEIGHT_RANGE[0]) | (weights > WEIGHT_RANGE[1]))
    if wrong.any():
        fault = "is not a weight: 0, or from {:g} to {:g}".format(*WEIGHT_RANGE)
        raise cell_error(table, name, int(wrong.argmax()), fault, "Mend it.")
    return weights


def read_feature(table: Table, name: str, feature: Feature) -> pa.ChunkedArray:
    """Read a column as numbers, lists, level indices or ranks. An unknown level becomes NEW."""
    column, na = table.column(name), table.reading.missing_texts
    match feature.kind:
        case "category" | "ordinal":
            return _level_indices(column, feature, na)
        case "vector":
            return _vectors(table, name, feature.size)
        case "date":
            values, row = days_of(column, feature.unit, na)
        case "duration" if not table.numbers(name).is_clean:
            values, row = seconds_of(column, na)
        case "number" if pa.types.is_boolean(column.type):  # a database may store 0 and 1 so
            return column.cast(pa.float64())
        case _:
            return _numbers(table, name, feature)
    if row >= 0:
        fix = f"Mend it, or call it missing with {option('na')}."
        raise cell_error(table, name, row, f"is not a {feature.kind}", fix)
    return values


def cell_error(table: Table, name: str, row: int, fault: str, fix: str) -> UserError:
    cell = quoted(table.cell(name, int(row)))
    return UserError(f"{cell} in column {quoted(name)}, {table.locate(int(row))}, {fault}. {fix}")


def _level_indices(
    column: pa.ChunkedArray, feature: Feature, na: tuple[str, ...]
) -> pa.ChunkedArray:
    indices = Vocabulary.of(feature, na).indices_in(levels_of(column))
    ranks = indices + (feature.kind == "ordinal") * (indices >= 0)
    return pa.chunked_array([np.where(indices == MISSING, np.nan, ranks)])


def _numbers(table: Table, name: str, feature: Feature) -> pa.ChunkedArray:
    numbers = table.numbers(name)
    if numbers.values is None:
        raise UserError(
            f"Column {quoted(name)} of {table.name} does not hold numbers. Check the file."
        )
    if numbers.first_word is not None:
        raise _stray_word(table, name, numbers)
    units = {feature.unit, numbers.unit}  # a bare 5 may be $5, but a bare 0.9 is not 0.9%
    differ = None not in units and len(units) > 1 and ("%" in units or "" not in units)
    if differ and numbers.values.null_count < table.rows:
        raise UserError(
            f"Column {quoted(name)} of {table.name} is in {numbers.unit or 'plain numbers'}, "
            f"but the model's was in {feature.unit or 'plain numbers'}. Convert it."
        )
    if numbers.ambiguous:
        row = pc.index(pc.match_substring_regex(table.column(name).cast(pa.string()), "[.,]"), True)
        fault = "could have a decimal mark or a thousands separator"
        fix = f"Settle it with {option('decimal', '.')} or {option('decimal', ',')}"
        raise cell_error(table, name, row.as_py(), fault, fix)
    return numbers.values


def _vectors(table: Table, name: str, size: int) -> pa.ChunkedArray:
    column = table.column(name)
    if column.null_count == len(column):
        return pa.chunked_array([pa.nulls(len(column), pa.list_(pa.float64()))])
    if (vectors := vectors_of(column)) is None:
        raise UserError(f"Column {quoted(name)} of {table.name} does not hold lists of numbers.")
    lengths = pc.list_value_length(vectors).fill_null(0).to_numpy()
    if len(wrong := np.flatnonzero((lengths != size) & (lengths != 0))):
        fault = f"has {lengths[wrong[0]]} values, not {size}"
        raise cell_error(table, name, wrong[0], fault, "Mend it.")
    return vectors


def _stray_word(table: Table, name: str, numbers: Numbers) -> UserError:
    row = numbers.first_word or 0
    fix = f"Mend it, call it missing with {option('na')}, or {LEAVE_OUT}."
    if table.dialect and row == 0:
        cells = [table.cell(name, n).strip() for n in range(min(table.rows, 9))]
        wordy = next((n for n, c in enumerate(cells) if looks_numeric(c) or is_missing(c)), 1)
        more = option("header_rows", (table.reading.header_rows or 1) + max(wordy, 1))
        fix = f"If it belongs to the header, add {more}. If not, {fix.lower()}"
    elif table.dialect and row == table.rows - 1:
        more = option("skip_footer", (table.reading.skip_footer or 0) + 1)
        fix = f"If the line is a footer, add {more}. If not, {fix.lower()}"
    elif numbers.values is not None and pc.count_distinct(numbers.values).as_py() <= FEW_VALUES:
        flag = option("categorical", name)
        fix = f"If the column is a category, add {flag}. If not, {fix.lower()}"
    fault = f"is not a number in {numbers.unit}" if numbers.unit else "is not a number"
    return cell_error(table, name, row, fault, fix)


def block_of(column: pa.ChunkedArray, feature: Feature) -> np.ndarray:
    """Turn what `read_feature` gave into an array with a row for each of the feature's values."""
    if feature.kind == "vector":
        present = pc.list_value_length(column).fill_null(0).to_numpy() > 0
        given = pc.list_flatten(column).to_numpy().reshape(-1, feature.size)
        if present.all():
            return given.T
        block = np.full((len(column), feature.size), np.nan)
        block[present] = given
        return block.T
    values = np.asarray(column.to_numpy(), np.float64)[None]
    if feature.kind == "category":
        return np.where(np.isnan(values), np.nan, values == np.arange(feature.width)[:, None])
    return np.where(values == NEW, np.nan, values) if feature.kind == "ordinal" else values
