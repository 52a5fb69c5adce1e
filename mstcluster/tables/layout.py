"""What the top of a text file says about the rest: its dialect, its names, where its rows begin."""

import re
from dataclasses import dataclass, replace
from itertools import islice

from mstcluster.errors import UserError, option
from mstcluster.settings.inputs import Reading
from mstcluster.tables.dialect import Dialect, find_delimiter
from mstcluster.tables.encoding import Decoded
from mstcluster.tables.header import column_names, find_header, require_width
from mstcluster.tables.records import LINE, Record, count_lines, read_records
from mstcluster.wording import counted

HEAD_BYTES = 1 << 18
HEAD_RECORDS = 100


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    names: list[str]
    width: int  # of a row, which may end in a spare separator
    start: int  # the offset where the rows begin
    first_line: int  # and its line
    notes: tuple[str, ...]


def find_layout(decoded: Decoded, name: str, reading: Reading) -> Layout:
    text = decoded.text
    announcement = re.match(rb'(?i)"?sep=(.)"?[ ,;\t]*[\r\n]', text[:64])
    skipped = max(reading.skip_rows or 0, bool(announcement))
    start = sum(len(line[0]) for line in islice(LINE.finditer(text), skipped))
    head = text[start : start + HEAD_BYTES].decode(errors="ignore")
    if start + HEAD_BYTES < len(text):
        head = head.rpartition("\n")[0] or head
    _refuse_arff(head, name)
    if re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', head):
        raise UserError(f"{name} is JSON or JSON lines, not a table. Convert it to CSV or Parquet.")
    announced = announcement and announcement[1].decode("latin-1")
    delimiter = reading.delimiter or announced or find_delimiter(head, name)
    dialect = Dialect(
        delimiter=" " if delimiter == "space" else delimiter,
        encoding=decoded.encoding,
        bom=decoded.bom,
        announced=bool(announced),
        header=not reading.no_header,
        spaced=delimiter == "space",
        backslash=reading.backslash,
    )
    records = _first_records(text, start, skipped + 1, dialect, name)
    header_rows = 0 if reading.no_header else reading.header_rows or 1
    first = 0 if reading.no_header or reading.header_rows else find_header(records, name)
    header, body = records[first : first + header_rows], records[first + header_rows :]
    names = [f"column{number + 1}" for number in range(len(records[0].cells))]
    if header:
        names, start = column_names(header), header[-1].end
        if _has_row_names(names, body, text[start : start + 1] == b'"', delimiter):
            names.insert(0, "")
    newline = re.search(rb"\r\n?|\n", text[max(0, records[first].end - 2) : records[first].end])
    titles = counted(records[first].line - 1 - skipped, "line")
    return Layout(
        dialect=replace(dialect, newline=newline[0].decode() if newline else "\n"),
        names=names,
        width=len(body[0].cells) if body else len(names),
        start=start,
        first_line=count_lines(text, 0, start) + 1,
        notes=(f"skipped {titles} above the header",) if first else (),
    )


def _first_records(text: bytes, start: int, line: int, dialect: Dialect, name: str) -> list[Record]:
    """Return the file's first records that are not blank."""
    records: list[Record] = []
    for record in read_records(text, start, line, dialect, name):
        require_width(len(record.cells), name)
        if record.filled:
            records.append(record)
        if len(records) == HEAD_RECORDS or (record.end > start + HEAD_BYTES and len(records) > 1):
            break
    if not records:
        raise UserError(f"{name} is empty. Give a table with a header and some rows.")
    return records


def _has_row_names(names: list[str], body: list[Record], is_quoted: bool, delimiter: str) -> bool:
    """Tell whether rows start with a name that the header lacks, as R's write.table has it."""
    return (
        (is_quoted or delimiter != ",")
        and all(len(record.cells) == len(names) + 1 for record in body)
        and any(record.cell(len(names)) for record in body)
        and len({record.cell(0) for record in body}) == len(body)
    )


def _refuse_arff(head: str, name: str) -> None:
    if re.match(r"(?i)(\s*%.*)*+\s*@relation\s", head):
        data = re.search(r"(?im)^\s*@data", head)
        lines = head.count("\n", 0, data.end()) + 1 if data else 1
        raise UserError(
            f"{name} is in Weka's ARFF format. To read its rows, add "
            f"{option('skip_rows', lines)} {option('no_header', True)}."
        )
