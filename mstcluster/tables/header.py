"""Finding the header among a file's first records, below any title."""

import re
from collections import Counter
from typing import NamedTuple

from mstcluster.errors import UserError, listed, quoted
from mstcluster.settings import MAX_FEATURES
from mstcluster.tables.numbers import is_missing, looks_numeric

MOST_TITLE_RECORDS = 50
MOST_COLUMNS = 5 * MAX_FEATURES


class Record(NamedTuple):
    cells: list[str]
    line: int  # where it starts, from 1
    end: int  # the offset of the byte after it

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


def find_header(records: list[Record], name: str) -> int:
    """The record that best names the columns. One that looks like data is never passed over."""
    numeric = _numeric_columns(records)
    usual = Counter(record.filled for record in records[::-1]).most_common(1)[0][0]
    leading: list[Record] = []
    for record in records[:MOST_TITLE_RECORDS]:
        if record.filled >= usual and _is_data(record, numeric):
            break
        leading.append(record)
    scores = [_header_score(record, numeric, usual) for record in leading]
    first_data = records[min(len(leading), len(records) - 1)]
    if not any(wide for wide, _ in scores):
        for place, record in enumerate([*leading, first_data]):
            if _is_run_of_labels(record, records, numeric):
                return place
    if not any(wide for wide, _ in scores) and numeric:
        if len(leading) == 1 and scores[0][1] and first_data.line == 2 and records[0].filled > 1:
            return 0  # too few names for the rows: the reader will point at the line
        raise UserError(
            f"Line {first_data.line} of {name} looks like data, and no header is above it. "
            "Add --no-header, or --header-rows 1 if these are the names."
        )
    best = max(scores, default=None)
    found = scores.index(best) if best else 0
    # Notes as wide as the table are still notes if a blank line parts them from a second header.
    for later in range(found + 1, len(leading) if numeric else 0):
        if scores[later] == best and leading[later].line > leading[later - 1].line + 1:
            found = later
    return found


def column_names(header: list[Record], name: str) -> list[str]:
    """The names as typed. Those of a header of several rows are joined."""
    width = max(len(record.cells) for record in header)
    names = header[0].cells
    if len(header) > 1:
        names = [" ".join(filter(None, (r.cell(n) for r in header))) for n in range(width)]
    counts = Counter(filter(None, map(str.strip, names)))
    if twice := [quoted(column) for column, count in counts.items() if count > 1]:
        raise UserError(
            f"Line {header[0].line} of {name} has the duplicate column name {listed(twice, 3)}. "
            "Rename it, or add --header-rows 2 if the next line completes the names."
        )
    return list(names)


def require_width(width: int, name: str) -> None:
    if width > MOST_COLUMNS:
        raise UserError(f"{name} has {width:,} columns; the limit is {MOST_COLUMNS:,}. Drop some.")


def _numeric_columns(records: list[Record]) -> list[int]:
    body = records[max(1, len(records) // 3) :][-30:]
    width = min(max((len(record.cells) for record in body), default=0), 200)
    numeric = []
    for column in range(width):
        cells = [cell for record in body if not is_missing(cell := record.cell(column))]
        if 2 * sum(map(looks_numeric, cells)) > max(len(cells), len(body) // 2):
            numeric.append(column)
    return numeric


def _is_data(record: Record, numeric: list[int]) -> bool:
    cells = [record.cell(column) for column in numeric]
    return any(map(looks_numeric, cells)) and not any(map(_is_name, cells))


def _is_name(cell: str) -> bool:
    return not is_missing(cell) and not looks_numeric(cell)


def _header_score(record: Record, numeric: list[int], usual: int) -> tuple[bool, int]:
    """Whether it is wide enough for a header, and how many numeric columns it names."""
    named = sum(_is_name(record.cell(column)) for column in numeric)
    unnamed_index = len(record.cells) > 1 and not record.cell(0)
    wide = 2 * (record.filled + unnamed_index) > usual and (named > 0 or not numeric)
    return wide, named if numeric else record.filled >= usual


def _is_run_of_labels(first: Record, records: list[Record], numeric: list[int]) -> bool:
    """Names such as 2019, 2020, 2021 or 0, 1, 2, over values that are no such thing."""
    columns = [column for column in numeric if column or first.cell(0)]  # not an unnamed index
    labels = [first.cell(column) for column in columns]
    if len(labels) < 2 or not re.fullmatch(r"0|(19|20)[0-9][0-9]", labels[0]):
        return False
    run = [str(int(labels[0]) + step) for step in range(len(labels))]
    below = [r.cell(column) for r in records if r.line > first.line for column in columns]
    alike = sum(cell.isdigit() and len(cell) <= len(run[-1]) + 1 for cell in below)
    return labels == run and len(records) > 10 and 10 * alike < len(below)
