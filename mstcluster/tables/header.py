"""Finding the header among a file's first records, below any title."""

import re
from collections import Counter
from itertools import takewhile

from mstcluster.errors import UserError, option
from mstcluster.settings.limits import MAX_COLUMNS
from mstcluster.tables.numbers import is_missing, looks_numeric
from mstcluster.tables.records import Record
from mstcluster.wording import quoted

YEAR = re.compile(r"(19|20)[0-9][0-9]")
MOST_TITLE_RECORDS = 50  # a rule of thumb, like the other numbers here


def find_header(records: list[Record], name: str) -> int:
    """Find the first record that can name the columns, passing over only what is plainly no row."""
    numeric = _numeric_columns(records)
    usual = Counter(record.filled for record in records[::-1]).most_common(1)[0][0]
    top = records[:MOST_TITLE_RECORDS]
    leading = list(takewhile(lambda r: r.filled < usual or not _is_data(r, numeric), top))
    if named := [n for n, record in enumerate(leading) if _can_be_header(record, numeric, usual)]:
        fullest = max(named, key=lambda n: leading[n].filled)
        full = [n for n in named if _width(leading[n]) >= usual] or [fullest]
        index = next(n for n in full if n == full[-1] or not _is_note(leading, n, usual, numeric))
        if not index:
            _refuse_more_names(records, numeric, name)
        return index
    for index, record in enumerate(records[: len(leading) + 1]):
        if _is_run_of_labels(record, records[index + 1 :], numeric):
            return index
    # A header with too few names is still the header: the reader will point at the first long row.
    if not numeric or (
        len(leading) == 1 < records[0].filled and records[1].line == records[0].line + 1
    ):
        return 0
    first_data = records[min(len(leading), len(records) - 1)]
    raise UserError(
        f"Line {first_data.line} of {name} looks like data, and no header is above it. "
        f"Add {option('no_header', True)}, or {option('header_rows', 1)} if line "
        f"{records[0].line} has the names."
    )


def column_names(header: list[Record]) -> list[str]:
    """Return the names as typed, joining those of a header of several rows."""
    if len(header) == 1:
        return list(header[0].cells)
    width = max(len(record.cells) for record in header)
    return [" ".join(filter(None, (record.cell(n) for record in header))) for n in range(width)]


def require_width(width: int, name: str) -> None:
    if width > MAX_COLUMNS:
        raise UserError(f"{name} has {width:,} columns; the limit is {MAX_COLUMNS:,}. Drop some.")


def _refuse_more_names(records: list[Record], numeric: list[int], name: str) -> None:
    """Refuse a row of units, or of a survey's questions, between the header and the rows."""
    wordy = list(takewhile(lambda r: all(_is_name(r.cell(n)) for n in numeric), records[1:11]))
    if wordy and len(numeric) > 1:
        raise UserError(
            f"Every numeric column has a word on line {wordy[0].line} of {name}, such as "
            f"{quoted(wordy[0].cell(numeric[0]))}. If it belongs to the header, add "
            f"{option('header_rows', len(wordy) + 1)}; if not, {option('header_rows', 1)}."
        )


def _numeric_columns(records: list[Record]) -> list[int]:
    body = records[max(1, len(records) // 2) :][-30:]
    width = min(max((len(record.cells) for record in body), default=0), 200)
    numeric = []
    for column in range(width):
        cells = [cell for record in body if not is_missing(cell := record.cell(column))]
        if 2 * sum(map(looks_numeric, cells)) > max(len(cells), len(body) // 2):
            numeric.append(column)
    return numeric


def _is_data(record: Record, numeric: list[int]) -> bool:
    """Tell a row, which may have a stray word, from a header, which may have years for names."""
    cells = [record.cell(column) for column in numeric]
    numbers, names = list(filter(looks_numeric, cells)), list(filter(_is_name, cells))
    counts = ([str(n) for n in range(start, start + len(numbers))] for start in (0, 1))
    are_labels = all(map(YEAR.fullmatch, numbers)) or numbers in counts
    return bool(numbers) and (not names or (len(numbers) >= len(names) and not are_labels))


def _is_name(cell: str) -> bool:
    return not is_missing(cell) and not looks_numeric(cell)


def _width(record: Record) -> int:
    """Count a record's filled cells, and also an empty first one, as an index often has no name."""
    return record.filled + (len(record.cells) > 1 and not record.cell(0))


def _can_be_header(record: Record, numeric: list[int], usual: int) -> bool:
    names_one = not numeric or any(_is_name(record.cell(column)) for column in numeric)
    return names_one and 2 * _width(record) > usual


def _is_note(leading: list[Record], index: int, usual: int, numeric: list[int]) -> bool:
    """Tell whether a record as wide as the header is a title, a comment or a `Key:,value` line."""
    record = leading[index]
    stands_apart = leading[index + 1].line > record.line + 1
    if usual <= 2 and stands_apart and (index == 0 or usual == 1):
        return True
    # Among words alone nothing shows that a later line has names, so `#` may be a column's.
    is_comment = record.cell(0).startswith("#") and (bool(numeric) or usual == 1)
    is_dated = re.search(r"\d+[-/.]\d+[-/.]\d+", record.cell(1))
    is_entry = (record.cell(0).endswith(":") or is_dated) and (numeric or usual <= 2)
    return is_comment or bool(is_entry)


def _is_run_of_labels(first: Record, below: list[Record], numeric: list[int]) -> bool:
    """Tell whether a record has names such as 0, 1, 2, or years, over values of another kind."""
    has_index = not first.cell(0) and all(record.cell(0) for record in below)
    columns = [column for column in numeric if column or not has_index]
    labels = [first.cell(column) for column in columns]
    values = [record.cell(column) for record in below for column in columns]
    if labels and labels == [str(number) for number in range(len(labels))]:
        whole = sum(map(str.isdigit, values))
        return has_index or (len(labels) > 1 and len(below) >= 10 and 10 * whole < len(values))
    rising = len(labels) > 1 and all(map(YEAR.fullmatch, labels)) and labels == sorted(set(labels))
    years = list(filter(YEAR.fullmatch, values))
    return rising and len(below) >= 10 and 4 * len(years) < len(values)
