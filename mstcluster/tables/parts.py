"""Joining the parts of an input into one table, without changing a cell."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pyarrow as pa

from mstcluster.errors import UserError, option
from mstcluster.tables.arrow_types import is_text, value_type
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.pandas_notes import joined_metadata
from mstcluster.tables.table import Table, unique_names
from mstcluster.tables.text import as_text, contains_any
from mstcluster.wording import listed, quoted

SMALL_CHUNK = 1000  # rows; Arrow's functions pay for each chunk


def concatenate(tables: list[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    schema = common_schema([(table.name, table.cells.schema) for table in tables])
    _require_same_decimal_mark(tables)
    cells = pa.concat_tables(conform(table, schema) for table in tables)
    if cells.num_rows < SMALL_CHUNK * len(tables):
        cells = cells.combine_chunks()
    starts = [0, *accumulate(table.rows for table in tables)]
    locators = [table.locate for table in tables]

    def locate(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return locators[part](row - starts[part])

    blanks = [np.zeros(t.rows, np.bool_) if t.blank is None else t.blank for t in tables]
    return replace(
        tables[0],
        cells=cells,
        locate=locate,
        dialect=common_dialect([(table.name, table.dialect) for table in tables]),
        notes=[f"{note} in {table.name}" for table in tables for note in table.notes],
        blank=np.concatenate(blanks) if any(table.blank_rows for table in tables) else None,
    )


def common_schema(parts: list[tuple[str, pa.Schema]]) -> pa.Schema:
    """Return the schema that holds all the parts, each given as its name and schema."""
    (first_name, first), *others = parts
    if not others:
        return first
    names, kinds = unique_names(first), list(map(_roomy, first.types))
    for name, schema in (part for part in others if part[1] != first):
        theirs = dict(zip(unique_names(schema), schema.types, strict=True))
        if odd := sorted(set(names) ^ set(theirs)):
            raise UserError(
                f"{name} and {first_name} differ in the columns {listed([*map(quoted, odd)], 4)}. "
                "Mend that part, or choose the parts with a glob."
            )
        for index, column in enumerate(names):
            if (kind := _common_type(kinds[index], _roomy(theirs[column]))) is None:
                raise _mismatch(column, name, theirs[column], kinds[index])
            kinds[index] = kind
    fields = [f.with_type(kind).with_nullable(True) for f, kind in zip(first, kinds, strict=True)]
    retyped = {old.name for old, new in zip(first, fields, strict=True) if old.type != new.type}
    return pa.schema(fields, joined_metadata(first, retyped))


def common_dialect(parts: list[tuple[str, Dialect | None]]) -> Dialect | None:
    """Return the first part's dialect, in an encoding that holds the text of all parts."""
    shown: dict[str, str] = {}
    for name, dialect in parts:
        encoding = dialect.encoding if dialect else "utf-8"
        if encoding != "ascii" and shown.setdefault(name, encoding) != encoding:
            raise UserError(
                f"{name} is partly {shown[name]} and partly {encoding}. "
                f"Mend it, or name its encoding with {option('encoding')}."
            )
    first, encodings = parts[0][1], set(shown.values())
    if first is None or not encodings:
        return first
    encoding = encodings.pop() if len(encodings) == 1 else "utf-8"
    if encoding == first.encoding:
        return first
    return replace(first, encoding="utf-8" if "16" in encoding else encoding, bom=b"")


def conform(table: Table, schema: pa.Schema) -> pa.Table:
    if table.cells.schema == schema:
        return table.cells.replace_schema_metadata(schema.metadata)
    columns = []
    for name, kind in zip(unique_names(schema), schema.types, strict=True):
        try:
            columns.append(_cast_exactly(table.column(name), kind))
        except pa.ArrowException:
            raise _mismatch(name, table.name, table.column(name).type, kind) from None
    return pa.table(columns, schema=schema)


def _roomy(kind: pa.DataType) -> pa.DataType:
    """Widen a category's codes, since all parts may have more levels than one part's can count."""
    is_coded = pa.types.is_dictionary(kind)
    return pa.dictionary(pa.int32(), kind.value_type, kind.ordered) if is_coded else kind


def _common_type(ours: pa.DataType, theirs: pa.DataType) -> pa.DataType | None:
    if ours == theirs or pa.types.is_null(theirs):
        return ours
    kinds = value_type(ours), value_type(theirs)
    if any(map(is_text, kinds)) and not any(map(pa.types.is_nested, kinds)):
        return pa.large_string() if pa.large_string() in kinds else pa.string()
    if any(map(pa.types.is_nested, kinds)) and "decimal" in str(kinds):  # its cast is not checked
        return None
    try:
        schemas = [pa.schema([("", kind)]) for kind in kinds]
        (common,) = pa.unify_schemas(schemas, promote_options="permissive").types
    except pa.ArrowException:
        return None
    return pa.float64() if pa.types.is_floating(common) else common


def _cast_exactly(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """Cast a column, or fail if a cell would change. Arrow checks all but decimals to floats."""
    if column.type == kind:
        return column
    if is_text(kind) and not is_text(column.type):
        return as_text(column).cast(kind)
    if not (pa.types.is_decimal(column.type) and pa.types.is_floating(kind)):
        return column.cast(kind)
    floats = column.cast(pa.string()).cast(kind)
    if not floats.cast(pa.string()).cast(column.type).equals(column):
        raise pa.ArrowInvalid
    return floats


def _mismatch(column: str, name: str, found: pa.DataType, needed: pa.DataType) -> UserError:
    return UserError(
        f"Column {quoted(column)} of {name} holds {found}, which does not fit the other parts' "
        f"{needed} without loss. Give it one type in all parts."
    )


def _require_same_decimal_mark(tables: list[Table]) -> None:
    """Refuse parts with different decimal marks. Joined, one part's 1.250 would read as 1250."""

    def has_commas(table: Table) -> bool:
        return table.dialect is not None and any(contains_any(c, ",") for c in table.cells.columns)

    def has_points(table: Table) -> bool:
        every = map(table.numbers_as_written, table.positions)
        return any(n.mark == "." and not n.words for n in every) or not table.dialect

    commas = [t for t in tables if has_commas(t) and t.output_dialect().decimal == ","]
    others = (t for t in tables if commas and t.output_dialect().decimal == ".")
    if points := next(filter(has_points, others), None):
        raise UserError(
            f"{commas[0].name} has decimal commas, but {points.name} has points. "
            f"Make them agree, or add {option('decimal', ',')} if the points group thousands."
        )
