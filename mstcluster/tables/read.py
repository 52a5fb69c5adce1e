"""The one reading path: a source, or a piece of one, becomes a `Table`."""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

import pyarrow as pa

from mstcluster.errors import UserError
from mstcluster.settings.inputs import Reading
from mstcluster.tables.contents import read_contents, require_room
from mstcluster.tables.csv_reader import read_csv
from mstcluster.tables.files import File, starts_as_parquet
from mstcluster.tables.formats import format_of
from mstcluster.tables.header import require_width
from mstcluster.tables.table import Table
from mstcluster.tables.totals import refuse_totals_row
from mstcluster.threads import thread_count
from mstcluster.wording import listed, quoted

TEXT_OPTIONS = ("delimiter", "encoding", "header_rows", "skip_rows", "skip_footer")


def read_table(source: File, reading: Reading) -> Table:
    if not source.is_stream and source.is_parquet():
        return read_parquet(source, reading)
    contents = read_contents(source)
    if starts_as_parquet(contents[:64]):
        return read_parquet(source, reading, pa.BufferReader(pa.py_buffer(contents)))
    if format_of(source.name).is_parquet:
        raise UserError(
            f"{source.name} is not a Parquet file. Get a whole copy of it, or rename it."
        )
    table = read_csv(contents, source.name, reading)
    refuse_totals_row(table)
    return with_hive_keys(table, source)


def open_parquet(source: File, stream: pa.NativeFile | None = None) -> "pa.parquet.ParquetFile":
    import pyarrow.parquet as pq

    try:
        return pq.ParquetFile(
            stream or (source.system.open(source.path) if source.system else source.path)
        )
    except (pa.ArrowException, OSError) as error:
        raise _damaged(source, error) from error


def read_parquet(
    source: File,
    reading: Reading,
    stream: pa.NativeFile | None = None,
    groups: range | None = None,
) -> Table:
    if reading.no_header or any(getattr(reading, option) is not None for option in TEXT_OPTIONS):
        raise UserError(
            f"{source.name} is Parquet, so the options for text files do not apply. Remove them."
        )
    with open_parquet(source, stream) as file:
        require_width(len(file.schema_arrow), source.name)
        about = [file.metadata.row_group(group) for group in range(file.num_row_groups)]
        groups = range(len(about)) if groups is None else groups
        require_room(sum(unpacked_size(about[group]) for group in groups), source.name)
        try:
            # One group at a time: the reader's own buffers then stay small.
            read = [file.read_row_group(n, use_threads=thread_count() > 1) for n in groups]
            cells = pa.concat_tables(read) if read else file.schema_arrow.empty_table()
        except (pa.ArrowException, OSError) as error:
            if isinstance(error, MemoryError):
                raise
            raise _damaged(source, error) from error
    first = sum(group.num_rows for group in about[: groups.start])
    table = Table(cells, source.name, lambda row: f"row {first + row:,} of {source.name}", reading)
    return with_hive_keys(table, source)


def unpacked_size(group: "pa.parquet.RowGroupMetaData") -> int:
    return max(group.total_byte_size, 8 * group.num_rows * group.num_columns)


def with_hive_keys(table: Table, source: File) -> Table:
    keys = [(key, value) for key, value in source.keys if key not in table.positions]
    cells = table.cells
    for key, value in keys:
        column = pa.repeat(pa.scalar(value, pa.string()), table.rows)
        cells = cells.append_column(key, column)
    return replace(table, cells=cells) if keys else table


def require_same_columns(first: tuple[str, pa.Schema], other: tuple[str, pa.Schema]) -> pa.Schema:
    """The schema that holds both parts, each given as its name and schema."""
    (first_name, expected), (name, found) = first, other
    if odd := sorted(set(expected.names) ^ set(found.names)):
        raise UserError(
            f"{name} and {first_name} differ in the columns {listed([*map(quoted, odd)], 4)}. "
            "Mend that part, or choose the parts with a glob."
        )
    try:
        return (
            expected
            if expected == found
            else pa.unify_schemas([expected, found], promote_options="permissive")
        )
    except pa.ArrowException as error:
        raise UserError(f"{name} and {first_name} differ in a column's type: {error}.") from error


def conform(cells: pa.Table, schema: pa.Schema) -> pa.Table:
    return cells if cells.schema == schema else cells.select(schema.names).cast(schema)


def concatenate(tables: list[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    schema = tables[0].cells.schema
    for table in tables[1:]:
        schema = require_same_columns((tables[0].name, schema), (table.name, table.cells.schema))
    _require_same_spelling(tables)
    cells = pa.concat_tables(conform(table.cells, schema) for table in tables)
    starts = [0, *accumulate(table.rows for table in tables)]
    locators = [table.locate for table in tables]

    def locate(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return locators[part](row - starts[part])

    return replace(tables[0], cells=cells, locate=locate)


def _require_same_spelling(tables: list[Table]) -> None:
    """Joined cells are read by one rule, under which another part's 1.250 would be 1250."""
    commas = [table for table in tables if table.output_dialect().decimal == ","]
    others = [table for table in tables if commas and table.output_dialect().decimal == "."]
    if points := [
        t
        for t in others
        if any(t.numbers(name).mark == "." and not t.numbers(name).words for name in t.positions)
    ]:
        raise UserError(
            f"{commas[0].name} has decimal commas, but {points[0].name} has points. "
            "Make them agree, or add --decimal , if the points group thousands."
        )


def _damaged(source: File, error: Exception) -> UserError:
    reason = re.split(r"[.\n]", str(error))[0]
    return UserError(f"Cannot read {source.name} as Parquet ({reason}). Get a whole copy of it.")
