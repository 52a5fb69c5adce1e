"""A table's features as a matrix of values, with NaN where one is missing."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.errors import UserError
from mstcluster.features.cells import levels_of, vectors_of
from mstcluster.features.names import spellings_of
from mstcluster.features.preparation import Feature, value_starts
from mstcluster.tables.contents import require_room
from mstcluster.tables.table import Table
from mstcluster.threads import in_threads, spans
from mstcluster.wording import listed, quoted

LARGEST_VALUE = 1e305  # the range of a column stays finite
WEIGHT_RANGE = 1e-30, 1e30


def find_columns(table: Table, features: tuple[Feature, ...]) -> list[str]:
    """The table's spelling of each feature's name."""
    found = [spellings_of(feature.name, table.positions) for feature in features]
    if absent := [
        quoted(f.name) for f, names in zip(features, found, strict=True) if len(names) != 1
    ]:
        raise UserError(
            f"{table.name} lacks the column {listed(absent, 6)}. "
            f"It has {listed(list(table.positions))}. Add or rename the column."
        )
    return [names[0] for names in found]


def encode(
    table: Table, features: tuple[Feature, ...], rows: Ints | None = None
) -> tuple[Floats, Flags]:
    """The values of these rows or of all, and which rows have a gap in them."""
    names = find_columns(table, features)
    columns = in_threads(lambda n: _typed(table, names[n], features[n]), range(len(names)))
    if rows is not None:
        columns = [column.take(rows) for column in columns]
    count, width = len(columns[0]), sum(feature.width for feature in features)
    require_room(count * width * 8, table.name, copies=1.5)
    values, gaps = np.empty((count, width)), np.zeros(count, np.bool_)

    def fill(span: slice) -> None:
        pieces = [_block(column[span], f) for column, f in zip(columns, features, strict=True)]
        by_column = np.concatenate(pieces, dtype=np.float64)
        values[span] = by_column.T
        if not max(by_column.max(), -by_column.min()) <= LARGEST_VALUE:  # or NaN
            gaps[span] = np.isnan(by_column).any(axis=0)
            for column, row in np.argwhere(np.abs(by_column) > LARGEST_VALUE)[:1]:
                name = names[owner_of(features, column)]
                raise cell_error(
                    table, name, span.start + row, f"is infinite or beyond {LARGEST_VALUE:g}"
                )

    in_threads(fill, spans(count, max((1 << 17) // width, 4096 if len(names) > 1 else 1)))
    return values, gaps


def encode_weights(table: Table, name: str) -> Floats:
    weights = encode(table, (Feature(name),))[0].ravel()
    wrong = (weights != 0) & ((weights < WEIGHT_RANGE[0]) | (weights > WEIGHT_RANGE[1]))
    for row in np.flatnonzero(wrong)[:1]:
        raise cell_error(
            table, name, row, "is not a weight: 0, or from {:g} to {:g}".format(*WEIGHT_RANGE)
        )
    return weights


def owner_of(features: tuple[Feature, ...], column: int) -> int:
    """The feature that a column of the values belongs to."""
    return int(value_starts(features).searchsorted(column, "right")) - 1


def cell_error(
    table: Table,
    name: str,
    row: int,
    fault: str,
    fix: str = "Mend it, or leave the column out with -x.",
) -> UserError:
    cell = quoted(table.cell(name, int(row)))
    return UserError(f"{cell} in column {quoted(name)}, {table.locate(int(row))}, {fault}. {fix}")


def _typed(table: Table, name: str, feature: Feature) -> pa.ChunkedArray:
    if feature.levels:
        # A level the model has not seen gets -1, which is no indicator's number.
        levels = levels_of(table.column(name))
        numbers = pc.index_in(levels, pa.array(feature.levels)).fill_null(-1)
        return pc.if_else(levels.is_valid(), numbers, None)
    if feature.size:
        return _vectors(table, name, feature.size)
    numbers = table.numbers(name)
    if numbers.values is None:
        raise UserError(
            f"Column {quoted(name)} of {table.name} does not hold numbers. Check the file."
        )
    if numbers.first_word is not None:
        raise _stray_word(table, name, numbers.first_word, numbers.unit)
    units = {feature.unit, numbers.unit}  # a bare 5 may be $5, but a bare 0.9 is not 0.9%
    if (
        None not in units
        and len(units) > 1
        and ("%" in units or "" not in units)
        and numbers.values.null_count < table.rows
    ):
        raise UserError(
            f"Column {quoted(name)} of {table.name} is in {numbers.unit or 'plain numbers'}, "
            f"but the model's was in {feature.unit or 'plain numbers'}. Convert it."
        )
    if numbers.ambiguous:
        row = pc.index(pc.match_substring_regex(table.column(name).cast(pa.string()), "[.,]"), True)
        fault = "could have a decimal mark or a thousands separator"
        raise cell_error(
            table, name, row.as_py(), fault, "Settle it with --decimal . or --decimal ,"
        )
    return numbers.values


def _vectors(table: Table, name: str, size: int) -> pa.ChunkedArray:
    vectors = vectors_of(table.column(name))
    if vectors is None:
        raise UserError(f"Column {quoted(name)} of {table.name} does not hold lists of numbers.")
    lengths = pc.list_value_length(vectors).fill_null(0).to_numpy()
    for row in np.flatnonzero((lengths != size) & (lengths != 0))[:1]:
        raise cell_error(table, name, row, f"has {lengths[row]} values, not {size}")
    return vectors


def _stray_word(table: Table, name: str, row: int, unit: str) -> UserError:
    fix = "Mend it, call it missing with --na, or leave the column out with -x."
    if table.dialect and row == 0:
        fix = (
            "For units or more names add --header-rows 2; for notes above the header, "
            "--skip-rows N. Else " + fix.lower()
        )
    elif table.dialect and row == table.rows - 1:
        fix = "If the line is a footer, add --skip-footer 1. If not: " + fix.lower()
    return cell_error(table, name, row, "is not a number" + f" in {unit}" * bool(unit), fix)


def _block(column: pa.ChunkedArray, feature: Feature) -> Floats:
    """Shape (the feature's width, rows)."""
    if feature.size:
        block = np.full((len(column), feature.size), np.nan)
        present = pc.list_value_length(column).fill_null(0).to_numpy() > 0
        block[present] = pc.list_flatten(column).to_numpy().reshape(-1, feature.size)
        return block.T
    values = np.asarray(column.to_numpy(), np.float64)[None]
    if feature.levels:
        return np.where(np.isnan(values), np.nan, values == np.arange(feature.width)[:, None])
    return values
