"""Parquet files, whole or by row groups."""

import os
import re
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mstcluster.errors import UserError
from mstcluster.reasons import Reason
from mstcluster.settings.inputs import Reading
from mstcluster.tables.arrow_types import with_plain_types
from mstcluster.tables.files import File
from mstcluster.tables.header import require_width
from mstcluster.tables.pandas_notes import with_index_columns
from mstcluster.tables.table import Table, refuse_text_options
from mstcluster.tables.unpack import require_room
from mstcluster.threads import thread_count
from mstcluster.wording import quoted

BATCH_VALUES = 1 << 20  # of one column
CODECS = {"UNCOMPRESSED": "none", "LZ4_RAW": "lz4"}  # where the writer has another name for one


def read_parquet(
    file: File, reading: Reading, contents: bytes | None = None, groups: range | None = None
) -> Table:
    refuse_text_options(reading, file.name)
    with _opened(file, contents) as stream:
        buffering = {"buffer_size": 1 << 20, "pre_buffer": False}
        parquet = pq.ParquetFile(stream, coerce_int96_timestamp_unit="us", **buffering)
        require_width(len(parquet.schema_arrow), file.name)
        about = [parquet.metadata.row_group(group) for group in range(parquet.num_row_groups)]
        groups = range(len(about)) if groups is None else groups
        require_room(sum(_unpacked_size(about[group]) for group in groups), file.name)
        cells = _with_nanoseconds(_read(parquet, groups), parquet, stream, groups, file.name)
        first = sum(group.num_rows for group in about[: groups.start])
        cells, notes = _without_foreign_types(with_plain_types(cells), parquet.schema)
        cells, index_names = with_index_columns(cells, first)
        columns = range(parquet.metadata.num_columns) if about else ()
        codecs = {about[0].column(n).compression for n in columns}
    codec = min(codecs, default="SNAPPY")  # "UNCOMPRESSED" only if no column has another
    return Table(
        cells,
        file.name,
        lambda row: f"row {first + row:,} of {file.name}",
        reading,
        notes=notes,
        codec=CODECS.get(codec, codec.lower()),
        indexes=dict.fromkeys(index_names, Reason.ROW_INDEX),
    )


def has_nanoseconds(file: File) -> bool:
    with _opened(file, None) as stream:
        return any("[ns" in str(kind) for kind in pq.ParquetFile(stream).schema_arrow.types)


def row_group_sizes(file: File) -> list[int]:
    with _opened(file, None) as stream:
        about = pq.ParquetFile(stream).metadata
        return [_unpacked_size(about.row_group(n)) for n in range(about.num_row_groups)]


@contextmanager
def _opened(file: File, contents: bytes | None) -> Iterator[Any]:
    try:
        with ExitStack() as stack:
            if contents is not None:
                yield pa.BufferReader(contents)
            else:
                opened = file.open() if file.system else pa.OSFile(os.fsencode(file.path))
                yield stack.enter_context(opened)
    except (UserError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        reason = re.split(r"[.\n]", str(error))[0]
        raise UserError(
            f"Cannot read {file.name} as Parquet ({reason}). Get a whole copy of it."
        ) from None


def _read(parquet: pq.ParquetFile, groups: range, columns: list[str] | None = None) -> pa.Table:
    """Read row groups in small batches, as the reader's buffers are several times its result."""
    batches, use_threads = [], thread_count() > 1
    for number in groups:
        group = parquet.metadata.row_group(number)
        values = max((group.column(n).num_values for n in range(group.num_columns)), default=0)
        rows = max(group.num_rows * BATCH_VALUES // max(values, 1), 1)
        batches += parquet.iter_batches(min(rows, BATCH_VALUES), [number], columns, use_threads)
    return pa.Table.from_batches(batches) if batches else parquet.schema_arrow.empty_table()


def _unpacked_size(group: pq.RowGroupMetaData) -> int:
    return max(group.total_byte_size, 8 * group.num_rows * group.num_columns)


def _with_nanoseconds(
    cells: pa.Table, parquet: pq.ParquetFile, stream: Any, groups: range, name: str
) -> pa.Table:
    """Read Spark's INT96 times again in nanoseconds, where microseconds lost some digits."""
    if not any(column.physical_type == "INT96" for column in parquet.schema):
        return cells
    finer = pq.ParquetFile(stream, coerce_int96_timestamp_unit="ns")
    for index, field in enumerate(finer.schema_arrow):
        if field.type != cells.schema.types[index]:
            column = _read(finer, groups, [field.name])[field.name]
            micro, nano = _times_in(cells[index]), _times_in(column)
            if (nano != micro * 1000).any():  # both overflow alike
                if (nano // 1000 != micro).any():
                    raise UserError(
                        f"Column {quoted(field.name)} of {name} has both nanoseconds and years "
                        "outside 1678 to 2261, which no Arrow type holds. Drop or round it."
                    )
                cells = cells.set_column(index, field, column)
    return cells


def _without_foreign_types(cells: pa.Table, schema: pq.ParquetSchema) -> tuple[pa.Table, list[str]]:
    """Spell out intervals, which Arrow reads as bytes. Return notes on them and on variants."""
    intervals = {column.path for column in schema if column.converted_type == "INTERVAL"}
    notes = []
    for index, field in enumerate(cells.schema):
        if field.name in intervals:
            texts = pa.array(map(_iso_interval, cells[index].to_pylist()), pa.string())
            cells = cells.set_column(index, field.name, texts)
            notes.append(f"read the intervals in {quoted(field.name)} as ISO 8601 text")
        elif pa.types.is_struct(field.type) and field.type.names[:2] == ["metadata", "value"]:
            notes.append(f"read the variants in {quoted(field.name)} as their stored fields")
    return cells, notes


def _iso_interval(cell: bytes | None) -> str | None:
    if cell is None:
        return None
    months, days, milliseconds = struct.unpack("<3I", cell)
    return f"P{months}M{days}DT{milliseconds / 1000:.12g}S"


def _times_in(column: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """Collect a column's timestamps as integers, however deeply they are nested."""
    found = [np.empty(0, np.int64)]
    if isinstance(column, pa.ChunkedArray):
        found += map(_times_in, column.chunks)
    elif pa.types.is_struct(column.type):
        found += map(_times_in, column.flatten())
    elif pa.types.is_nested(column.type):
        found.append(_times_in(column.values))
    elif pa.types.is_timestamp(column.type):
        found.append(column.drop_null().cast(pa.int64()).to_numpy())
    return np.concatenate(found)
