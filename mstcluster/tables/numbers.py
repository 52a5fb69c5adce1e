"""Reading a column of text as numbers, as people and spreadsheets write them."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.tables.text import contains_any, spread_out

MISSING = {
    "", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "(null)", "none", "missing",
    "\\n", "?", ".", "..", "...", ":", "-", "--", "–", "—",
    "#n/a", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?",
}  # fmt: skip
CURRENCY = "[$€£¥₹₩₽₺¢]"
ACCOUNTANTS_ZERO = rf"^({CURRENCY}?) *[-–] *({CURRENCY}?)$"
FLAGS = r"^(:|[-\d.,]+) b?c?d?e?f?n?p?r?s?u?z?$"  # Eurostat's, in the order that it writes them
# Any other word after a number is a unit only if it stands apart and every cell has it.
KNOWN_UNIT = re.compile(
    r"(?i)[^a-z].*|[a-z]{0,3}[$ ].*|[kmcµμn]?[mglsvw][23]?|lbs?|oz|t|mi|ft|in|yd"
    r"|h|hrs?|min|d|days?|yrs?"
    r"|years?|[kmgt]i?b|[km]?wh|[kmg]?hz|[kh]?pa|bar|psi|k?cal|rpm|mph|km/h|m/s|db|px|hp|cc|k|bn|x"
)
CODE = r"^[<>≤≥]=? ?[\d.,]+$|^[A-Za-z]*[-_]?\d+(-\d+)?[-_]?[A-Za-z+]*$|^[A-Z]{1,2}$"
SLIP = r"^[\dlIoO]+$"  # letters that pass for digits
PLAINLY_A_WORD = re.compile(r"(?!(?i:inf))[A-Za-z][a-z]|[a-z]\d")
OTHER_MARK = {".": ",", ",": "."}
FEW_CELLS = 50  # Python judges this many sooner than Arrow compiles a pattern


def _number_pattern(mark: str) -> str:
    group, point = f"[{OTHER_MARK[mark]}' ’]", f"[{mark}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return rf"(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?"


def _cell_pattern(number: str) -> str:
    """Match a number with a sign or an accountant's brackets, and a currency or a unit."""
    before = rf"(?:[A-Z]{{0,2}}{CURRENCY}|(?:USD|EUR|GBP|JPY|CHF) )"
    return (
        rf"^(?P<sign>[-+(]?) *(?P<before>{before}?) *(?P<late_sign>[-(]?)(?P<digits>{number})"
        rf"(?P<trailing>[-)]?)(?P<space> ?)(?P<after>(?:[^\s\d().,:;+_-][^\s\d()]{{0,7}}[23]?)?)"
        r"(?P<close>\)?)$"
    )


CELL = {mark: _cell_pattern(_number_pattern(mark) + "|(?i:inf(?:inity)?)") for mark in OTHER_MARK}
_ANY_CELL = re.compile(_cell_pattern(r"[.,]?\d[\d.,' ’\xa0\u202f]*(?:[eE][+-]?\d+)?"))


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers. Where a cell is missing or is a word, its value is null or NaN."""

    values: pa.ChunkedArray | None  # None if the column is plainly not numeric
    words: int = 0
    codes: int = 0  # of the words, those such as `136A`, `>3` or `K`
    first_word: int | None = None
    mark: str | None = None  # the decimal mark, if any cell shows one
    unit: str = ""
    flagged: bool = False
    digits: pa.ChunkedArray | None = None  # the text that was cast
    ambiguous: bool = False

    @property
    def is_clean(self) -> bool:
        return self.values is not None and not self.words and not self.unit


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def looks_numeric(cell: str) -> bool:
    """Test one cell quickly and generously. `1st` and `2D` fail, being more often names."""
    match = _ANY_CELL.match(cell.replace("−", "-").strip('"'))
    return bool(match and not re.fullmatch(r"\d+[A-Za-z]+", cell))


def has_only_words(cells: pa.ChunkedArray, na: tuple[str, ...]) -> bool:
    """Tell quickly whether a short column, as a wide table has many of, holds only words."""
    if len(cells) > FEW_CELLS:
        return False
    texts = [cell.strip() for cell in cells.to_pylist() if cell]
    words = [text for text in texts if not is_missing(text) and text not in na]
    return bool(words) and all(map(PLAINLY_A_WORD.match, words))


def evident_mark(cells: pa.ChunkedArray) -> str | None:
    """Return the decimal mark under which more of the cells are numbers, if most then are."""
    text = without_missing(cells, ())
    counts = {mark: _count(pc.match_substring_regex(text, CELL[mark])) for mark in CELL}
    mark = max(counts, key=counts.__getitem__)
    decided = counts["."] != counts[","] and 2 * counts[mark] > len(text) - text.null_count
    return mark if decided else None


def parse_numbers(cells: pa.ChunkedArray, mark: str, na: tuple[str, ...]) -> Numbers:
    """Try the plain spellings, which Arrow reads at full speed, before the patterns."""
    shown = mark if contains_any(cells, mark) else None
    if mark == "." or not contains_any(cells, "."):
        digits = pc.replace_substring(cells, ",", ".") if shown == "," else cells
        if (values := _cast(digits)) is not None:
            return Numbers(values, mark=shown, digits=digits)
        if _is_prose(cells, mark, na):
            return Numbers(None, words=len(cells))
        digits = _blank(digits, pc.is_in(cells, pa.array(["", "NA", "?", ".", *na], cells.type)))
        if (values := _cast(digits)) is not None:
            return Numbers(values, mark=shown, digits=digits)
    return replace(_parse_decorated(cells, mark, na), mark=shown)


def integers_of(numbers: Numbers) -> pa.ChunkedArray | None:
    """Return the exact values, if all are written or stored as 64-bit integers."""
    source = numbers.values if numbers.digits is None else numbers.digits
    if source is None or pa.types.is_floating(source.type):
        return None
    try:
        source[:100].cast(pa.int64())
        return source.cast(pa.int64())
    except pa.ArrowInvalid:
        return None


def has_leading_zeros(digits: pa.ChunkedArray) -> bool:
    """Tell whether a cell starts with a zero, as codes do, or with a telephone number's plus."""
    is_low = pc.and_not(pc.less(digits, "1"), pc.starts_with(digits, "0."))
    suspects = pc.and_not(is_low, pc.or_(pc.starts_with(digits, "-"), pc.equal(digits, "0")))
    return bool(_count(pc.match_substring_regex(digits.filter(suspects), r"^0\d|^\+\d{9,}$")))


def _is_prose(cells: pa.ChunkedArray, mark: str, na: tuple[str, ...]) -> bool:
    """Tell whether so few cells of a fair sample are numbers that the rest need no reading."""
    probe = without_missing(spread_out(cells, 400), na).drop_null()
    numeric = pc.or_(*(pc.match_substring_regex(probe, pattern) for pattern in (CELL[mark], FLAGS)))
    return len(probe) >= 200 and 10 * _count(numeric) < len(probe)


def _parse_decorated(cells: pa.ChunkedArray, mark: str, na: tuple[str, ...]) -> Numbers:
    """Parse numbers with units or separators. A cell in another unit than most is a word."""
    text, flagged = _without_flags(without_missing(_with_zeros(cells), na))
    fields = pc.extract_regex(text, CELL[mark])

    def joined(*names: str) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(*(pc.struct_field(fields, [n]) for n in names), "")

    units = joined("before", "after")
    counts = pc.value_counts(units.drop_null()).to_pylist()
    unit = max(counts, key=lambda entry: entry["counts"])["values"] if counts else ""
    signs = joined("sign", "late_sign", "trailing", "close")
    readable = pc.and_(pc.equal(units, unit), pc.is_in(signs, pa.array(["", "+", "-", "()"])))
    digits = pc.replace_substring_regex(joined("digits"), f"[{OTHER_MARK[mark]}' ’]", "")
    minus = pc.if_else(pc.is_in(signs, pa.array(["-", "()"])), "-", "")
    digits = pc.binary_join_element_wise(minus, pc.replace_substring(digits, ",", "."), "")
    digits = _blank(digits, pc.invert(pc.fill_null(readable, False)))
    is_word = pc.and_(text.is_valid(), digits.is_null())
    rows, words = np.flatnonzero(is_word.to_numpy()), text.filter(is_word)
    is_unit = KNOWN_UNIT.fullmatch(unit) or (not len(rows) and _all(pc.equal(joined("space"), " ")))
    if unit and not is_unit:
        return Numbers(None, words=len(text) - text.null_count)
    is_code = pc.and_not(*(pc.match_substring_regex(words, pattern) for pattern in (CODE, SLIP)))
    return Numbers(
        digits.cast(pa.float64()),
        words=len(rows),
        codes=0 if unit else _count(is_code),
        first_word=int(rows[0]) if len(rows) else None,
        unit=unit,
        flagged=flagged,
        digits=digits,
    )


def _with_zeros(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Read a dash with a currency sign as zero. Without one, it stays a missing value."""
    if not contains_any(cells, "-–") or not contains_any(cells, CURRENCY[1:-1]):
        return cells
    trimmed = pc.utf8_trim_whitespace(cells)
    zeros = pc.replace_substring_regex(trimmed, ACCOUNTANTS_ZERO, r"\10\2")
    return pc.if_else(pc.greater(pc.utf8_length(trimmed), 1), zeros, cells)


def _without_flags(text: pa.ChunkedArray) -> tuple[pa.ChunkedArray, bool]:
    """Drop Eurostat's flags, as in `125 b`, unless all look like `5 s`. Tell if there were any."""
    if not _count(pc.match_substring_regex(text, FLAGS)):
        return text, False
    if _all(pc.match_substring_regex(text, r"\d ([sd]|ns|ms|min|h)$")):
        return text, False
    bare = pc.replace_substring_regex(text, FLAGS, r"\1")
    return _blank(bare, pc.equal(bare, ":")), True


def without_missing(cells: pa.ChunkedArray, na: tuple[str, ...]) -> pa.ChunkedArray:
    """Trim the cells, normalise their digits and signs, and make the missing ones null."""
    text = pc.utf8_trim_whitespace(pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-"))
    words = pa.array([*MISSING, *(word.lower() for word in na)], text.type)
    return _blank(text, pc.is_in(pc.utf8_lower(text), words))


def _blank(cells: pa.ChunkedArray, missing: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(missing, pa.scalar(None, cells.type), cells)


def _count(flags: pa.ChunkedArray) -> int:
    return pc.sum(flags).as_py() or 0


def _all(flags: pa.ChunkedArray) -> bool:
    return bool(pc.all(flags).as_py())


def _cast(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        cells[:100].cast(pa.float64())  # Arrow goes on after a bad cell, and slowly
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
