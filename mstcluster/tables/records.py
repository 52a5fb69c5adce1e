"""A text file's records one by one: slower than Arrow, but forgiving, and it knows their lines.

A field is quoted only if its quotes enclose it whole, spaces aside. Any other quote is text, so a
stray one can neither swallow the rows after it nor vanish from its cell.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mstcluster.errors import UserError
from mstcluster.settings.limits import MAX_FIELD_BYTES
from mstcluster.tables.dialect import Dialect
from mstcluster.threads import spans

LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
EMPTY_LINES = re.compile(rb"[\r\n]*")


class Record(NamedTuple):
    cells: list[str]
    line: int  # where it starts, from 1
    end: int  # the offset of the byte after it

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


def read_records(
    text: bytes, start: int, line: int, dialect: Dialect, name: str, one_column: bool = False
) -> Iterator[Record]:
    """Yield each record. A blank line is none, unless the file has one column: then it is a gap."""
    field = _field_pattern(dialect)
    splitter = None if dialect.spaced else dialect.delimiter
    while found := LINE.match(text, start):
        raw, end = found[0], found.end()
        if b'"' in raw:
            cells, end = _quoted_cells(field, text, start, dialect)
        elif raw[0] in b"\r\n" and not one_column:
            cells, end = [], EMPTY_LINES.match(text, start).end()  # type: ignore[union-attr]
        else:
            cells = raw.rstrip(b"\r\n").decode(errors="replace").split(splitter) or [""]
        if cells and end - start > MAX_FIELD_BYTES:
            raise UserError(
                f"Line {line:,} of {name} starts a row over the limit of "
                f"{MAX_FIELD_BYTES >> 20} MB. Shorten it."
            )
        if len(cells) > 1 or one_column or any(map(str.strip, cells)):
            yield Record(cells, line, end)
        start, line = end, line + (1 if end == found.end() else count_lines(text, start, end))


def count_lines(text: bytes, start: int, end: int) -> int:
    """Count the line ends in this stretch of the text."""
    both = text.count(b"\r\n", start, end)
    return text.count(b"\n", start, end) + text.count(b"\r", start, end) - both


def quotes_are_regular(text: bytes, start: int, delimiter: str) -> bool:
    """Tell whether quotes take turns to open and close fields, as Arrow needs them to."""
    values = np.frombuffer(text, np.uint8)[start:]
    is_border = np.zeros(256, np.bool_)
    is_border[list(f'"\r\n{delimiter}'.encode())] = True
    seen = 0
    for span in spans(len(values), 1 << 20):
        indices = np.flatnonzero(values[span] == ord('"')) + span.start
        outside = np.append(indices[seen % 2 :: 2] - 1, indices[1 - seen % 2 :: 2] + 1)
        if not is_border[values.take(outside, mode="clip")].all():
            return False
        seen += len(indices)
    return seen % 2 == 0


def _field_pattern(dialect: Dialect) -> re.Pattern[bytes]:
    """Match one field. The groups are a quoted field's inside, a bare field, and the separator."""
    mark, pad = re.escape(dialect.delimiter), "" if dialect.delimiter == " " else " *+"
    inside = r'(?:[^"\\]++|\\[\s\S]|"")*+' if dialect.backslash else r'(?:[^"]++|"")*+'
    lead, bare, ending = "", rf"[^{mark}\r\n]*+", rf"({mark})|\r\n?|\n|\Z"
    if dialect.spaced:
        lead, bare, ending = r"[ \t]*+", r"[^ \t\r\n]*+", r"[ \t]*+(?:\r\n?|\n|\Z)|([ \t])"
    return re.compile(rf'{lead}(?:{pad}"({inside})"{pad}|({bare}))(?:{ending})'.encode())


def _quoted_cells(
    field: re.Pattern[bytes], text: bytes, start: int, dialect: Dialect
) -> tuple[list[str], int]:
    cells = []
    for match in field.finditer(text, start):
        inside, cell, separator = match.groups()
        if inside is not None and dialect.backslash:
            cell = re.sub(rb'\\(["\\])|"(")', rb"\1\2", inside)
        elif inside is not None:
            cell = inside.replace(b'""', b'"')
        cells.append(cell.decode(errors="replace"))
        if not separator:
            break
    return cells, match.end()
