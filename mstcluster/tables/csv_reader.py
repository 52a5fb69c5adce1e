"""Text files, read as strings so that every cell can be written back as it was."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from mstcluster.arrays import Flags
from mstcluster.errors import UserError, option
from mstcluster.settings.inputs import Reading
from mstcluster.settings.limits import MAX_FIELD_BYTES
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.encoding import decode
from mstcluster.tables.layout import HEAD_BYTES, Layout, find_layout
from mstcluster.tables.records import Record, count_lines, quotes_are_regular, read_records
from mstcluster.tables.table import Table
from mstcluster.tables.unpack import require_room
from mstcluster.threads import thread_count
from mstcluster.wording import counted

CELL_BYTES = 24  # beside its text: an offset, a number, a coordinate and a share of the bounds
BLOCK_BYTES = 1 << 22


def read_csv(contents: bytes, name: str, reading: Reading) -> Table:
    decoded = decode(contents, reading.encoding, name)
    text, layout = decoded.text, find_layout(decoded, name, reading)
    head = text[layout.start : layout.start + HEAD_BYTES]
    cells = head.count(layout.dialect.delimiter.encode()) + head.count(b"\n")
    require_room(len(text) + CELL_BYTES * cells * len(text) // max(len(head), 1), name, copies=1.2)
    return read_rows(text, layout, name, reading)


def read_rows(
    text: bytes, layout: Layout, name: str, reading: Reading, is_last: bool = True
) -> Table:
    """Read the rows in some text. It `is_last` unless more of the file follows."""
    dialect, one_column = layout.dialect, len(layout.names) == 1
    if is_last:
        text = _without_footer(text, layout, reading.skip_footer or 0)
    start, line = layout.start, layout.first_line
    records = partial(read_records, text, start, line, dialect, name, one_column)
    cells = None
    if _suits_arrow(text, layout, name):
        with suppress(pa.ArrowInvalid):  # rows of different widths, or a very long one
            cells = _fit_to_names(_parse(text, layout, BLOCK_BYTES), layout)
    if cells is None:
        even = replace(layout, dialect=Dialect(), width=len(layout.names), start=0)
        cells = _parse(_evened(records(), layout, name), even, 2 * MAX_FIELD_BYTES)
    cells = _without_spare_columns(cells.rename_columns(layout.names))
    blank, notes = _blank_rows(cells), list(layout.notes)
    if blank is not None and is_last and not one_column and blank[-1]:
        padding = len(blank) if blank.all() else int(blank[::-1].argmin())
        cells, blank = cells.slice(0, len(blank) - padding), blank[:-padding]
        notes.append(f"skipped {counted(padding, 'empty row')} at the end")

    def locate(row: int) -> str:
        return f"line {next(islice(records(), row, None)).line:,} of {name}"

    return Table(cells, name, locate, reading, dialect, notes, blank)


def _suits_arrow(text: bytes, layout: Layout, name: str) -> bool:
    dialect, start = layout.dialect, layout.start
    if dialect.spaced and re.search(rb"\t| [ \r\n]|[\r\n] ", text[max(start - 1, 0) :]):
        return False
    if text.find(b'"', start) < 0:
        return True
    if dialect.backslash:
        return text.find(b"\\", start) < 0
    if quotes_are_regular(text, start, dialect.delimiter):
        return True
    at = text.find(b'\\"', start)
    if at >= 0 and quotes_are_regular(re.sub(rb'\\["\\]', b"", text[start:]), 0, dialect.delimiter):
        line = layout.first_line + count_lines(text, start, at)
        raise UserError(
            f"Line {line:,} of {name} escapes a quote with a backslash, as Spark does. "
            f"Add {option('backslash', True)}."
        )
    return False


def _parse(text: bytes, layout: Layout, block: int) -> pa.Table:
    """Parse text with Arrow, into strings. An empty cell is null, unless it is quoted."""
    names = [str(number) for number in range(layout.width)]
    if layout.start >= len(text):
        return pa.table({name: pa.array([], pa.string()) for name in names})
    delimiter = layout.dialect.delimiter
    return arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)[layout.start :]),
        arrow_csv.ReadOptions(
            column_names=names,
            block_size=max(block, layout.width << 14),
            use_threads=thread_count() > 1,
        ),
        arrow_csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=text.find(b'"', layout.start) >= 0,
            ignore_empty_lines=len(layout.names) > 1,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )


def _fit_to_names(cells: pa.Table, layout: Layout) -> pa.Table | None:
    """Drop the empty columns that spare separators make, if that is all that differs."""
    count = len(layout.names)
    if cells.num_columns < count or not all(_blanks(c).all() for c in cells.columns[count:]):
        return None
    return cells.select(range(count))


def _evened(records: Iterator[Record], layout: Layout, name: str) -> bytes:
    """Write the rows again with one field for each name, or refuse the first that cannot be."""
    names = layout.names
    needed = max((index + 1 for index, column in enumerate(names) if column.strip()), default=1)
    even = io.StringIO()
    writer = csv.writer(even)
    for record in records:
        cells = record.cells
        if len(cells) != len(names):
            if (len(cells) < needed and record.filled) or any(map(str.strip, cells[len(names) :])):
                raise _ragged(record, needed, next(records, None) is None, layout, name)
            cells = (cells + [""] * len(names))[: len(names)]
        writer.writerow(cells)
    return even.getvalue().encode()


def _ragged(record: Record, needed: int, is_last: bool, layout: Layout, name: str) -> UserError:
    fix = f"check {option('delimiter')} and {option('skip_rows')}"
    if layout.dialect.delimiter.isspace() and len(" ".join(record.cells).split()) == needed:
        fix = f"add {option('delimiter', 'space')} if any run of white space separates"
    elif is_last:
        fix = f"drop it with {option('skip_footer', 1)}"
    return UserError(
        f"Line {record.line:,} of {name} has {counted(len(record.cells), 'field')}, but the "
        f"{'header' if layout.dialect.header else 'first row'} has {needed}. "
        f"Mend the line, or {fix}."
    )


def _without_footer(text: bytes, layout: Layout, lines: int) -> bytes:
    """Drop the footer, and the empty lines at the end, which in one column would be rows."""
    filler, end = f" \t\r\n{layout.dialect.delimiter}".encode(), len(text)
    while lines and end > layout.start:
        end = max(_end_without(filler, text, end), layout.start)
        end = max(text.rfind(layout.dialect.newline[-1].encode(), 0, end) + 1, layout.start)
        lines -= 1
    last = _end_without(b"\r\n", text, end)
    ending = re.match(rb"\r\n|.?", text[last : last + 2], re.DOTALL)
    return text[: max(min(last + len(ending[0] if ending else b""), end), layout.start)]


def _end_without(filler: bytes, text: bytes, end: int) -> int:
    """Return where `rstrip` would end the text, without copying it."""
    while end and not text[max(0, end - 4096) : end].rstrip(filler):
        end = max(0, end - 4096)
    start = max(0, end - 4096)
    return start + len(text[start:end].rstrip(filler))


def _without_spare_columns(cells: pa.Table) -> pa.Table:
    """Drop the columns at the end that have no name and no cell."""
    names, count = cells.column_names, cells.num_columns
    while (
        count > 1
        and not names[count - 1].strip()
        and len(cells)
        and _blanks(cells[count - 1]).all()
    ):
        count -= 1
    return cells.select(range(count))


def _blank_rows(cells: pa.Table) -> Flags | None:
    blank = np.ones(cells.num_rows, np.bool_)
    for column in cells.itercolumns():
        blank &= _blanks(column)
        if not blank.any():
            return None
    return blank


def _blanks(column: pa.ChunkedArray) -> Flags:
    is_blank = pc.or_(pc.equal(pc.binary_length(column), 0), pc.ascii_is_space(column))
    return is_blank.fill_null(True).to_numpy()
