"""A column read as dates, in days since 1970, or as durations, in seconds."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.tables.arrow_types import as_strings, is_text
from mstcluster.tables.numbers import without_missing

ISO = "iso"
DIGITS_ONLY = "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"
PATTERNS = ISO, *DIGITS_ONLY, "%d-%b-%Y", "%d %b %Y", "%b %d, %Y"
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
LOOKS_LIKE_DATE = re.compile(r"\d{4}[-/]\d\d?\b|\d\d?[-/. ]\w+[-/. ]\d{4}|\w{3,9} \d\d?, \d{4}")
# Arrow reads a column of ISO times only if all have a zone or none does, and each has a day.
ISO_SPELLINGS = {
    r"^(\d{4}-\d\d)$": r"\1-01",
    r"^(\d{4}-\d\d-\d\d)$": r"\1T00",
    r"(\.\d{6})\d+": r"\1",
    r"([T ][\d:.]+) ?(Z|UTC)?$": r"\1Z",
    r" ([-+])": r"\1",
}
ISO_TIME = (
    r"^\d{4}-\d\d-\d\d[T ]([01]\d|2[0-3])(:[0-5]\d(:[0-5]\d(\.\d+)?)?)?"
    r"(Z|[-+]([01]\d|2[0-3])(:?[0-5]\d)?)$"
)
DURATION = (
    r"^(?P<minus>-?)P(?:(?P<d>\d+)D)?T?(?:(?P<h>\d+)H)?(?:(?P<m>\d+)M)?(?:(?P<s>[\d.]+)S)?$",
    r"^(?:(?P<d>-?\d+) days?,? ?\+?)?(?P<minus>-?)"
    r"(?:(?P<h>\d+):(?P<m>\d\d)(?::(?P<s>\d\d[.\d]*))?)?$",
)
TICKS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


def is_date(kind: pa.DataType) -> bool:
    return pa.types.is_timestamp(kind) or pa.types.is_date(kind)


def dates_by_pattern(column: pa.ChunkedArray, na: tuple[str, ...]) -> Counter[str]:
    """Count the cells that are dates, under each pattern that suits the first cells best."""
    if not is_text(column.type):
        return Counter({ISO: len(column) - column.null_count} if is_date(column.type) else {})
    text = _cells(column, na).drop_null()
    if not any(map(LOOKS_LIKE_DATE.match, text[:20].to_pylist())):
        return Counter()
    first = {pattern: pc.count(_days(text[:200], pattern)).as_py() for pattern in PATTERNS}
    best = [pattern for pattern in PATTERNS if first[pattern] == max(first.values()) > 0]
    return Counter({pattern: pc.count(_days(text, pattern)).as_py() for pattern in best})


def days_of(
    column: pa.ChunkedArray, pattern: str | None, na: tuple[str, ...]
) -> tuple[pa.ChunkedArray, int]:
    """Read dates in this pattern or in ISO. Also return the first row that is no date, or -1."""
    if is_date(column.type):
        days, odd_row = _timestamp_days(column), -1
    else:
        text = _cells(column, na)
        days = _days_or_iso(text, pattern)
        odd_row = _first_unread(text, days)
    if na:
        marks = pa.array(missing_days(pattern, na), days.type)
        days = pc.if_else(pc.is_in(days, marks), None, days)
    return days, odd_row


def missing_days(pattern: str | None, na: tuple[str, ...]) -> list[float]:
    """Return the dates among the words that mean missing, so that they match by value."""
    return _days_or_iso(pa.chunked_array([na], pa.string()), pattern).drop_null().to_pylist()


def seconds_of(column: pa.ChunkedArray, na: tuple[str, ...]) -> tuple[pa.ChunkedArray, int]:
    """Read durations, or times since midnight. Also return the first row that is none, or -1."""
    kind = column.type
    if pa.types.is_duration(kind) or pa.types.is_time(kind):
        ticks = column.cast(pa.int32() if pa.types.is_time32(kind) else pa.int64())
        return pc.divide(ticks.cast(pa.float64(), safe=False), TICKS_A_SECOND[kind.unit]), -1
    text = _cells(column, na)
    seconds = pc.coalesce(*(_seconds(pc.extract_regex(text, pattern)) for pattern in DURATION))
    return seconds, _first_unread(text, seconds)


def as_dates(days: np.ndarray) -> list[str | None]:
    """Write days since 1970 as ISO text, with the time unless all are at midnight."""
    known = np.isfinite(days)
    seconds = np.round(np.where(known, days, 0) * SECONDS["d"]).astype(np.int64)
    unit = "s" if (seconds % SECONDS["d"]).any() else "D"
    texts = np.datetime_as_string(seconds.astype("datetime64[s]"), unit)  # type: ignore[call-overload]
    return [str(text) if is_known else None for text, is_known in zip(texts, known, strict=True)]


def _cells(column: pa.ChunkedArray, na: tuple[str, ...]) -> pa.ChunkedArray:
    if pa.types.is_nested(column.type):
        column = pa.chunked_array([pa.repeat("nested", len(column))])
    return without_missing(as_strings(column), na)


def _days_or_iso(text: pa.ChunkedArray, pattern: str | None) -> pa.ChunkedArray:
    days = _days(text, pattern or ISO)
    is_read = days.null_count == text.null_count or pattern == ISO
    return days if is_read else pc.coalesce(days, _days(text, ISO))


def _days(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    """Read text as days since 1970, with null where a cell does not fit the pattern."""
    if pattern != ISO:
        return _timestamp_days(pc.coalesce(*(_parsed(text, pattern, clock) for clock in CLOCKS)))
    with suppress(pa.ArrowInvalid):
        text[:100].cast(pa.timestamp("us"))  # Arrow goes on after a bad cell, and slowly
        return _timestamp_days(text.cast(pa.timestamp("us")))
    for spelling, standard in ISO_SPELLINGS.items():
        text = pc.replace_substring_regex(text, spelling, standard)
    is_day = _parsed(pc.utf8_slice_codeunits(text, 0, 10), "%Y-%m-%d").is_valid()
    text = pc.if_else(pc.and_(is_day, pc.match_substring_regex(text, ISO_TIME)), text, None)
    return _timestamp_days(text.cast(pa.timestamp("us", "UTC")))


def _parsed(text: pa.ChunkedArray, pattern: str, clock: str = "") -> pa.ChunkedArray:
    """Parse times. A day that its month lacks is null; some releases of Arrow carry it over."""
    times = pc.strptime(text, pattern + clock, "s", error_is_null=True)
    late = re.sub("%.", r"\\w+", re.escape(pattern).replace("%d", "(29|30|31)"))
    is_carried = pc.and_(pc.less(pc.day(times), 4), pc.match_substring_regex(text, f"^{late}"))
    return pc.if_else(is_carried, None, times)


def _timestamp_days(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    ticks = column.cast(pa.int64()).cast(pa.float64(), safe=False)
    return pc.divide(ticks, float(TICKS_A_SECOND[column.type.unit] * SECONDS["d"]))


def _seconds(fields: pa.ChunkedArray) -> pa.ChunkedArray:
    total = sum(_field(fields, name) * seconds for name, seconds in SECONDS.items())
    return pa.chunked_array([pa.array(total * _signs(fields), mask=fields.is_null().to_numpy())])


def _field(fields: pa.ChunkedArray, name: str) -> np.ndarray:
    """Return one matched field of a duration as a number, or zero where it is absent."""
    text = pc.struct_field(fields, [name])
    is_number = pc.match_substring_regex(text, r"^-?\d+\.?\d*$")
    return pc.if_else(is_number, text, None).cast(pa.float64()).fill_null(0).to_numpy()


def _signs(fields: pa.ChunkedArray) -> np.ndarray:
    is_minus = pc.equal(pc.struct_field(fields, ["minus"]), "-").fill_null(False)
    return np.where(is_minus.to_numpy(), -1.0, 1.0)


def _first_unread(text: pa.ChunkedArray, values: pa.ChunkedArray) -> int:
    return pc.index(pc.and_(text.is_valid(), values.is_null()), True).as_py()
