"""Text files, read as strings so that every cell can be written back as it was."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from mstcluster.errors import UserError
from mstcluster.settings.inputs import Reading
from mstcluster.settings.limits import MAX_FIELD_BYTES
from mstcluster.tables.contents import Contents, require_room
from mstcluster.tables.dialect import Dialect, decode, find_delimiter
from mstcluster.tables.header import column_names, find_header, require_width
from mstcluster.tables.records import LINE, Record, quotes_are_regular, read_records
from mstcluster.tables.table import Table
from mstcluster.threads import thread_count
from mstcluster.wording import counted

HEAD_BYTES = 1 << 18
HEAD_RECORDS = 100
CELL_BYTES = 24  # beside its text: an offset, a number, a coordinate and a share of the bounds
BLOCK_BYTES = 1 << 22


@dataclass(frozen=True)
class Layout:
    """What the top of a file says about the rest."""

    dialect: Dialect
    names: list[str]
    width: int  # of a row, which may end in a spare separator
    start: int  # the offset where the rows begin
    first_line: int  # and its line
    notes: tuple[str, ...]


def read_csv(contents: Contents, name: str, reading: Reading) -> Table:
    require_room(len(contents), name, 2)
    text, encoding, bom = decode(contents, reading.encoding, name)
    layout = find_layout(text, encoding, bom, name, reading)
    head = text[layout.start : layout.start + HEAD_BYTES]
    cells = (
        (head.count(layout.dialect.delimiter.encode()) + head.count(b"\n"))
        * len(text)
        // max(len(head), 1)
    )
    require_room(len(text) + CELL_BYTES * cells, name, 1.2)
    return read_rows(text, layout, name, reading)


def find_layout(text: Contents, encoding: str, bom: bytes, name: str, reading: Reading) -> Layout:
    announcement = re.match(rb'(?i)"?sep=(.)"?[ ,;\t]*[\r\n]', text[:64])
    skipped = max(reading.skip_rows or 0, bool(announcement))
    start = sum(len(line[0]) for line in islice(LINE.finditer(text), skipped))
    head = text[start : start + HEAD_BYTES].decode(errors="ignore")
    if start + HEAD_BYTES < len(text):
        head = head.rpartition("\n")[0] or head
    announced = announcement and announcement[1].decode("latin-1")
    delimiter = reading.delimiter or announced or find_delimiter(head, name)
    records: list[Record] = []
    for record in islice(read_records(text, start, skipped + 1, delimiter, name), HEAD_RECORDS):
        require_width(len(record.cells), name)
        records.append(record)
        if record.end > start + HEAD_BYTES and len(records) > 5:
            break
    if not records:
        raise UserError(f"{name} is empty. Give a table with a header and some rows.")
    header_rows = 0 if reading.no_header else reading.header_rows or 1
    first = 0 if reading.no_header or reading.header_rows else find_header(records, name)
    header, body = records[first : first + header_rows], records[first + header_rows :]
    if header:
        names, start = column_names(header, name), header[-1].end
    else:
        names = [f"column{number + 1}" for number in range(len(records[0].cells))]
    newline = re.search(
        r"\r\n?|\n", text[max(0, records[first].end - 2) : records[first].end].decode("latin-1")
    )
    dialect = Dialect(
        delimiter,
        ".",
        encoding,
        bom,
        newline[0] if newline else "\n",
        bool(announced),
        bool(header),
    )
    notes = (f"skipped {counted(records[first].line - 1 - skipped, 'line')} above the header",)
    width = len(body[0].cells) if body else len(names)
    first_line = len(LINE.findall(text[:start])) + 1
    return Layout(dialect, names, width, start, first_line, notes if first else ())


def read_rows(text: Contents, layout: Layout, name: str, reading: Reading) -> Table:
    text = _without_footer(text, layout, reading.skip_footer or 0)
    delimiter = layout.dialect.delimiter

    def records() -> Iterator[Record]:
        return read_records(text, layout.start, layout.first_line, delimiter, name)

    def locate(row: int) -> str:
        return f"line {next(islice(records(), row, None)).line:,} of {name}"

    quotes = text.find(b'"', layout.start) >= 0
    cells = None
    if not quotes or quotes_are_regular(text, layout.start, delimiter):
        with suppress(pa.ArrowInvalid):  # rows of different widths, or a very long one
            body = pa.py_buffer(text)[layout.start :]
            cells = _fit_to_names(
                _parse(body, layout.width, delimiter, quotes, BLOCK_BYTES), layout
            )
    if cells is None:
        even = pa.py_buffer(_evened(records(), layout.names, name))
        cells = _parse(even, len(layout.names), ",", True, 2 * MAX_FIELD_BYTES)
    cells = _without_blanks(cells.rename_columns(layout.names))
    return Table(cells, name, locate, reading, layout.dialect, list(layout.notes))


def _parse(body: pa.Buffer, width: int, delimiter: str, quotes: bool, block: int) -> pa.Table:
    names = [str(number) for number in range(width)]
    if not body.size:
        return pa.table({name: pa.array([], pa.string()) for name in names})
    return arrow_csv.read_csv(
        pa.BufferReader(body),
        arrow_csv.ReadOptions(
            column_names=names, block_size=max(block, width << 14), use_threads=thread_count() > 1
        ),
        arrow_csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=quotes,
            invalid_row_handler=lambda row: (
                "error" if row.text.strip(f" \t{delimiter}") else "skip"
            ),
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _fit_to_names(cells: pa.Table, layout: Layout) -> pa.Table | None:
    """Drop the empty columns that spare separators make, if that is all that differs."""
    count = len(layout.names)
    if cells.num_columns < count or not all(map(_all_blank, cells.columns[count:])):
        return None
    return cells.select(range(count))


def _evened(records: Iterator[Record], names: list[str], name: str) -> bytes:
    """The rows again with one field for each name, or an error at the first that cannot have."""
    needed = max((place + 1 for place, column in enumerate(names) if column.strip()), default=1)
    even = io.StringIO()
    writer = csv.writer(even)
    for cells, line, _ in records:
        if len(cells) < needed or any(map(str.strip, cells[len(names) :])):
            is_last = next(records, None) is None
            raise UserError(
                f"Line {line:,} of {name} has {counted(len(cells), 'field')}, but the header has "
                f"{needed}. Mend the line, or "
                + (
                    "drop it with --skip-footer 1."
                    if is_last
                    else "check --delimiter and --skip-rows."
                )
            )
        writer.writerow((cells + [""] * len(names))[: len(names)])
    return even.getvalue().encode()


def _without_footer(text: Contents, layout: Layout, lines: int) -> Contents:
    end, filler = len(text), f" \t\r\n{layout.dialect.delimiter}".encode()
    while lines and end > layout.start:
        start = 1 + text.rfind(layout.dialect.newline[-1].encode(), 0, end - 1)
        lines -= bool(text[start:end].strip(filler))
        end = max(start, layout.start)
    return text if end == len(text) else text[:end]


def _without_blanks(cells: pa.Table) -> pa.Table:
    """Drop rows of nothing but separators, and a nameless empty column at the end."""
    while cells.num_columns > 1 and not cells.column_names[-1].strip():
        if not cells.num_rows or not _all_blank(cells.columns[-1]):
            break
        cells = cells.remove_column(cells.num_columns - 1)
    blank = None
    for column in cells.columns:
        # In a file of one column, an empty cell is a missing value.
        here = _blanks(column) if cells.num_columns > 1 else pc.utf8_is_space(column)
        blank = here if blank is None else pc.and_(blank, here)
        if not pc.any(blank).as_py():
            return cells
    return cells.filter(pc.invert(blank))


def _blanks(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.or_(pc.equal(pc.binary_length(column), 0), pc.ascii_is_space(column))


def _all_blank(column: pa.ChunkedArray) -> bool:
    return pc.all(_blanks(column), min_count=0).as_py()
