"""Cutting files into pieces that are each read alone, for inputs that do not fit in memory."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from mstcluster.errors import UserError, option
from mstcluster.settings.inputs import Reading
from mstcluster.settings.limits import MAX_FIELD_BYTES
from mstcluster.tables.csv_reader import read_rows
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.encoding import decode
from mstcluster.tables.files import File
from mstcluster.tables.layout import Layout, find_layout
from mstcluster.tables.parquet_reader import read_parquet, row_group_sizes
from mstcluster.tables.read import read_files, read_table, with_folder_values
from mstcluster.tables.records import count_lines, quotes_are_regular, read_records
from mstcluster.tables.table import Table
from mstcluster.tables.totals import refuse_totals_row
from mstcluster.tables.unpack import packing_of

Piece = Callable[[], Table]

PIECE_BYTES = 64 << 20
SMALL_BYTES = 1 << 16  # files below this are not worth a task each
MOST_BUNDLED = 100


def pieces_of(files: list[File], reading: Reading) -> Iterator[Piece]:
    small: list[File] = []
    for file in files:
        if file.size is None:
            raise UserError(
                f"{option('engine', 'dask')} reads {file.name} more than once. "
                "Save it to a file first."
            )
        is_small = file.size < SMALL_BYTES and len(files) > MOST_BUNDLED
        if small and (not is_small or len(small) == MOST_BUNDLED):
            yield partial(read_files, small, reading)
            small = []
        if is_small:
            small.append(file)
        else:
            cut = _row_group_runs if file.is_parquet() else _line_runs
            yield from list(cut(file, reading)) or [partial(read_table, file, reading)]
    if small:
        yield partial(read_files, small, reading)


def _row_group_runs(file: File, reading: Reading) -> Iterator[Piece]:
    sizes, start, held = row_group_sizes(file), 0, 0
    for stop, size in enumerate(sizes, 1):
        held += size
        if stop == len(sizes) or held + sizes[stop] > PIECE_BYTES:
            yield partial(_read_row_groups, file, reading, range(start, stop))
            start, held = stop, 0


def _line_runs(file: File, reading: Reading) -> Iterator[Piece]:
    """Cut a text file at lines. Yield nothing if it is small, or cannot be entered midway."""
    size = file.size or 0
    head = file.start(PIECE_BYTES) if size > 2 * PIECE_BYTES else b""
    if b"\n" not in head or b"\0" in head[:1024] or packing_of(head):
        return
    head = head[: head.rfind(b"\n") + 1]
    layout = find_layout(decode(head, reading.encoding, file.name), file.name, reading)
    start, line = 0, 1
    while start < size:
        is_last, length, lines = size - start <= 2 * PIECE_BYTES, size - start, 0
        if not is_last:
            block = _whole_records(file, start, layout.dialect)
            length, lines = len(block), count_lines(block, 0, len(block))
        here = replace(layout, start=0, first_line=line, notes=()) if start else layout
        yield partial(_read_lines, file, reading, here, start, length)
        start, line = start + length, line + lines


def _whole_records(file: File, start: int, dialect: Dialect) -> bytes:
    """Read about one piece of whole records, following irregular quotes as the reader will."""
    block = _bytes_at(file, start, PIECE_BYTES)
    end = block.rfind(b"\n") + 1
    quotes = block.count(b'"', 0, end)
    while quotes % 2 and end:
        earlier = block.rfind(b"\n", 0, block.rfind(b'"', 0, end)) + 1
        quotes -= block.count(b'"', earlier, end)
        end = earlier
    if end and not dialect.backslash and quotes_are_regular(block[:end], 0, dialect.delimiter):
        return block[:end]
    block = _bytes_at(file, start, PIECE_BYTES + MAX_FIELD_BYTES)
    ends = (record.end for record in read_records(block, 0, 1, dialect, file.name))
    return block[: next((end for end in ends if end >= PIECE_BYTES), len(block))]


def _bytes_at(file: File, start: int, length: int) -> bytes:
    with file.open() as opened:
        opened.seek(start)
        return opened.read(length)


def _read_row_groups(file: File, reading: Reading, groups: range) -> Table:
    return with_folder_values(read_parquet(file, reading, groups=groups), file)


def _read_lines(file: File, reading: Reading, layout: Layout, start: int, length: int) -> Table:
    text, encoding, _ = decode(_bytes_at(file, start, length), reading.encoding, file.name)
    layout = replace(layout, dialect=replace(layout.dialect, encoding=encoding))
    is_last = start + length == file.size
    table = read_rows(text, layout, file.name, reading, is_last)
    if is_last:
        refuse_totals_row(table)
    return with_folder_values(table, file)
