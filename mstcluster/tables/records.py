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
from mstcluster.tables.contents import Contents
from mstcluster.threads import spans

LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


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
    text: Contents, start: int, line: int, delimiter: str, name: str
) -> Iterator[Record]:
    """Those that are not blank."""
    mark, pad = re.escape(delimiter), "" if delimiter == " " else " *+"
    ending = rf"({mark}|\r\n?|\n|\Z)"
    field = re.compile(rf'{pad}"((?:[^"]++|"")*+)"{pad}{ending}|([^{mark}\r\n]*+){ending}'.encode())
    while found := LINE.match(text, start):
        raw, end = found[0], found.end()
        if b'"' in raw:
            cells, end = _quoted_cells(field, text, start, delimiter)
            raw = text[start:end]
        else:
            cells = raw.rstrip(b"\r\n").decode(errors="replace").split(delimiter)
        if len(raw) > MAX_FIELD_BYTES:
            raise UserError(
                f"Line {line:,} of {name} starts a row over the limit of "
                f"{MAX_FIELD_BYTES >> 20} MB. Shorten it."
            )
        # Alone on a line, an empty cell is written as "", which is a missing value.
        if any(map(str.strip, cells)) or raw.strip() == b'""':
            yield Record(cells, line, end)
        start, line = end, line + (1 if end == found.end() else len(LINE.findall(raw)))


def quotes_are_regular(text: Contents, start: int, delimiter: str) -> bool:
    """Whether quotes take turns to open and close fields, so that Arrow will read them rightly."""
    values = np.frombuffer(text, np.uint8)[start:]
    is_border = np.zeros(256, np.bool_)
    is_border[list(f'"\r\n{delimiter}'.encode())] = True
    seen = 0
    for span in spans(len(values), 1 << 20):
        places = np.flatnonzero(values[span] == ord('"')) + span.start
        outside = np.append(places[seen % 2 :: 2] - 1, places[1 - seen % 2 :: 2] + 1)
        if not is_border[values.take(outside, mode="clip")].all():
            return False
        seen += len(places)
    return seen % 2 == 0


def _quoted_cells(
    field: re.Pattern, text: Contents, start: int, delimiter: str
) -> tuple[list[str], int]:
    cells = []
    for match in field.finditer(text, start):
        cell = match[3] if match[1] is None else match[1].replace(b'""', b'"')
        cells.append(cell.decode(errors="replace"))
        if (match[2] or match[4]) != delimiter.encode():
            break
    return cells, match.end()
