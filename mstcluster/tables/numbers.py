"""Reading a column of text as numbers, as people and spreadsheets write them."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.tables.text import contains_any, spread_out

MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n")
CURRENCY = "[$€£¥₹₩₽₺¢]"
OTHER_MARK = {".": ",", ",": "."}


def _number_pattern(mark: str) -> str:
    group, point = f"[{OTHER_MARK[mark]}' ’]", f"[{mark}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return rf"(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?"


def _cell_pattern(number: str) -> str:
    """A number with a sign or an accountant's brackets, and a currency before or a unit after."""
    before = rf"(?:[A-Z]{{0,2}}{CURRENCY}|(?:USD|EUR|GBP|JPY|CHF) )"
    return (
        rf"^(?P<sign>[-+(]?) ?(?P<before>{before}?) ?(?P<late_sign>[-(]?)(?P<digits>{number})"
        rf"(?P<trailing>[-)]?) ?(?P<after>(?:[^\s\d().,:;+_-][^\s\d()]{{0,7}}[23]?)?)"
        r"(?P<close>\)?)$"
    )


CELL = {mark: _cell_pattern(_number_pattern(mark) + "|(?i:inf(?:inity)?)") for mark in OTHER_MARK}
_ANY_CELL = re.compile(_cell_pattern(r"[.,]?\d[\d.,' ’\xa0\u202f]*(?:[eE][+-]?\d+)?"))


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers. Where a cell is missing or is a word, its value is null or NaN."""

    values: pa.ChunkedArray | None  # None if the column is plainly not numeric
    words: int = 0
    first_word: int | None = None
    mark: str | None = None  # the decimal mark, if any cell shows one
    unit: str = ""
    digits: pa.ChunkedArray | None = None  # the text that was cast
    ambiguous: bool = False


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def looks_numeric(cell: str) -> bool:
    """A quick, generous test for a single cell. `1st` and `2D` are more often names."""
    match = _ANY_CELL.match(cell.replace("−", "-").strip('"'))
    return bool(match and not re.fullmatch(r"\d+[A-Za-z]+", cell))


def evident_mark(cells: pa.ChunkedArray) -> str | None:
    """The decimal mark under which more of the cells are numbers, if most then are."""
    text = _tidy(cells, ())
    counts = {mark: _count(pc.match_substring_regex(text, CELL[mark])) for mark in CELL}
    mark = max(counts, key=counts.__getitem__)
    decided = counts["."] != counts[","] and 2 * counts[mark] > len(text) - text.null_count
    return mark if decided else None


def parse_numbers(cells: pa.ChunkedArray, mark: str, na: tuple[str, ...]) -> Numbers:
    """Try the plain spellings, which Arrow reads at full speed, before the patterns."""
    shown = mark if contains_any(cells, mark) else None
    if mark == "." or not contains_any(cells, "."):
        digits = pc.replace_substring(cells, ",", ".") if shown == "," else cells
        if not na and (values := _cast(digits)) is not None:
            return Numbers(values, mark=shown, digits=digits)
        if _is_prose(cells, mark, na):
            return Numbers(None, words=len(cells))
        digits = _blank(digits, pc.is_in(cells, pa.array(["", "NA", *na], cells.type)))
        if (values := _cast(digits)) is not None:
            return Numbers(values, mark=shown, digits=digits)
    return replace(_parse_decorated(_tidy(cells, na), mark), mark=shown)


def _is_prose(cells: pa.ChunkedArray, mark: str, na: tuple[str, ...]) -> bool:
    """So few cells of a fair sample are numbers that the rest need no reading."""
    probe = _tidy(spread_out(cells, 400), na).drop_null()
    return len(probe) >= 200 and 10 * _count(pc.match_substring_regex(probe, CELL[mark])) < len(
        probe
    )


def _parse_decorated(text: pa.ChunkedArray, mark: str) -> Numbers:
    """Cells that differ from the column's usual unit count as words: 3 lb is not 3 kg."""
    parts = pc.extract_regex(text, CELL[mark])

    def joined(*fields: str) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(*(pc.struct_field(parts, [f]) for f in fields), "")

    units = joined("before", "after")
    counts = pc.value_counts(units.drop_null()).to_pylist()
    unit = max(counts, key=lambda entry: entry["counts"])["values"] if counts else ""
    signs = joined("sign", "late_sign", "trailing", "close")
    readable = pc.and_(pc.equal(units, unit), pc.is_in(signs, pa.array(["", "+", "-", "()"])))
    if unit in ("st", "nd", "rd", "th"):
        return Numbers(None, words=len(text) - text.null_count)
    digits = pc.replace_substring_regex(joined("digits"), f"[{OTHER_MARK[mark]}' ’]", "")
    minus = pc.if_else(pc.is_in(signs, pa.array(["-", "()"])), "-", "")
    digits = pc.binary_join_element_wise(minus, pc.replace_substring(digits, ",", "."), "")
    digits = _blank(digits, pc.invert(pc.fill_null(readable, False)))
    words = np.flatnonzero(pc.and_(text.is_valid(), digits.is_null()).to_numpy())
    first_word = int(words[0]) if len(words) else None
    return Numbers(digits.cast(pa.float64()), len(words), first_word, unit=unit, digits=digits)


def _tidy(cells: pa.ChunkedArray, na: tuple[str, ...]) -> pa.ChunkedArray:
    """Trimmed, in ordinary digits and signs, and null where missing."""
    text = pc.utf8_trim_whitespace(pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-"))
    words = pa.array([*MISSING, *(word.lower() for word in na)], text.type)
    return _blank(text, pc.is_in(pc.utf8_lower(text), words))


def _blank(cells: pa.ChunkedArray, missing: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(missing, pa.scalar(None, cells.type), cells)


def _count(flags: pa.ChunkedArray) -> int:
    return pc.sum(flags).as_py() or 0


def _cast(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        cells[:100].cast(pa.float64())  # Arrow goes on after a bad cell, and slowly
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
