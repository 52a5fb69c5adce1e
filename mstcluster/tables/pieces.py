"""Cutting sources into pieces that are each read alone, for inputs that do not fit in memory."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from mstcluster.errors import UserError
from mstcluster.settings.inputs import Reading
from mstcluster.tables.contents import is_packed
from mstcluster.tables.csv_reader import Layout, find_layout, read_rows
from mstcluster.tables.dialect import decode
from mstcluster.tables.files import File
from mstcluster.tables.read import (
    open_parquet,
    read_parquet,
    read_table,
    unpacked_size,
    with_hive_keys,
)
from mstcluster.tables.table import Table
from mstcluster.tables.totals import refuse_totals_row

Piece = Callable[[], Table]

PIECE_BYTES = 64 << 20


def pieces_of(source: File, reading: Reading) -> list[Piece]:
    if source.is_stream:
        raise UserError(
            f"--engine dask reads {source.name} more than once. Save it to a file first."
        )
    cut = _row_group_runs if source.is_parquet() else _line_runs
    return list(cut(source, reading)) or [partial(read_table, source, reading)]


def _row_group_runs(source: File, reading: Reading) -> Iterator[Piece]:
    with open_parquet(source) as file:
        sizes = [unpacked_size(file.metadata.row_group(n)) for n in range(file.num_row_groups)]
    start = held = 0
    for stop, size in enumerate(sizes, 1):
        held += size
        if stop == len(sizes) or held + sizes[stop] > PIECE_BYTES:
            yield partial(read_parquet, source, reading, groups=range(start, stop))
            start, held = stop, 0


def _line_runs(source: File, reading: Reading) -> Iterator[Piece]:
    """Nothing for a file that is small, or that cannot be entered in the middle."""
    with source.open() as file:
        size = file.seek(0, 2)
        file.seek(0)
        block = file.read(PIECE_BYTES) if size > 2 * PIECE_BYTES else b""
        if b"\n" not in block or b"\0" in block[:1024] or is_packed(block):
            return
        head = block[: _last_record_end(block)]
        layout = find_layout(*decode(head, reading.encoding, source.name), source.name, reading)
        start, line = 0, 1
        while start < size:
            file.seek(start)
            block = file.read(PIECE_BYTES)
            is_last = size - start <= 2 * PIECE_BYTES
            length = size - start if is_last else _last_record_end(block)
            here = replace(layout, start=0, first_line=line) if start else layout
            options = reading if is_last else replace(reading, skip_footer=0)
            yield partial(_read_lines, source, options, here, start, length)
            start, line = start + length, line + block.count(b"\n", 0, length)


def _last_record_end(block: bytes) -> int:
    """Just after the last line break outside quotes. If stray quotes hide them all, the last."""
    last = end = block.rfind(b"\n") + 1
    quotes = block.count(b'"', 0, end)
    while quotes % 2 and end:
        earlier = block.rfind(b"\n", 0, block.rfind(b'"', 0, end)) + 1
        quotes -= block.count(b'"', earlier, end)
        end = earlier
    return end or last or len(block)


def _read_lines(source: File, reading: Reading, layout: Layout, start: int, length: int) -> Table:
    with source.open() as file:
        file.seek(start)
        text, encoding, _ = decode(file.read(length), reading.encoding, source.name)
    layout = replace(layout, dialect=replace(layout.dialect, encoding=encoding))
    table = read_rows(text, layout, source.name, reading)
    refuse_totals_row(table)
    return with_hive_keys(table, source)
