"""A column read as dates, in days since 1970, or as durations, in seconds."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.tables.arrow_types import as_strings, is_text
from mstcluster.tables.numbers import without_missing

ISO = "iso"
DAYS = (
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d-%b-%Y",
    "%d %b %Y",
)
PATTERNS = (ISO, *DAYS, "%b %d, %Y")
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
LOOKS_LIKE_DATE = re.compile(r"\d{4}[-/]\d\d?\b|\d\d?[-/. ]\w+[-/. ]\d{4}|\w{3,9} \d\d?, \d{4}")
DURATION = (
    r"^(?P<minus>-?)P(?:(?P<d>\d+)D)?T?(?:(?P<h>\d+)H)?(?:(?P<m>\d+)M)?(?:(?P<s>[\d.]+)S)?$",
    r"^(?:(?P<d>-?\d+) days?,? ?\+?)?(?P<minus>-?)"
    r"(?:(?P<h>\d+):(?P<m>\d\d)(?::(?P<s>\d\d[.\d]*))?)?$",
)
TICKS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


def is_date(kind: pa.DataType) -> bool:
    return pa.types.is_timestamp(kind) or pa.types.is_date(kind)


def date_patterns(column: pa.ChunkedArray, na: tuple[str, ...]) -> frozenset[str]:
    """Those under which every cell is a date."""
    if not is_text(column.type):
        return frozenset(PATTERNS if is_date(column.type) else ())
    text = _cells(column, na).drop_null()
    if not all(map(LOOKS_LIKE_DATE.match, text[:20].to_pylist())):
        return frozenset()
    possible = (p for p in PATTERNS if not _days(text[:200], p).null_count)
    return frozenset(pattern for pattern in possible if not _days(text, pattern).null_count)


def days_of(
    column: pa.ChunkedArray, pattern: str | None, na: tuple[str, ...]
) -> tuple[pa.ChunkedArray, int]:
    """The days, and the first row that holds something else, or -1. ISO dates always do."""
    if is_date(column.type):
        return _timestamp_days(column), -1
    text = _cells(column, na)
    days = _days(text, pattern or ISO)
    if days.null_count > text.null_count:
        days = pc.coalesce(days, _days(text, ISO))
    return days, _first_unread(text, days)


def seconds_of(column: pa.ChunkedArray, na: tuple[str, ...]) -> tuple[pa.ChunkedArray, int]:
    """Likewise. A time of day counts from midnight."""
    kind = column.type
    if pa.types.is_duration(kind) or pa.types.is_time(kind):
        ticks = column.cast(pa.int32() if pa.types.is_time32(kind) else pa.int64())
        return pc.divide(ticks.cast(pa.float64(), safe=False), TICKS_A_SECOND[kind.unit]), -1
    text = _cells(column, na)
    seconds = pc.coalesce(*(_seconds(pc.extract_regex(text, pattern)) for pattern in DURATION))
    return seconds, _first_unread(text, seconds)


def as_dates(days: np.ndarray) -> list[str | None]:
    """To the second, and without the time if all are at midnight."""
    known = np.isfinite(days)
    seconds = np.round(np.where(known, days, 0) * SECONDS["d"]).astype(np.int64)
    unit = "s" if (seconds % SECONDS["d"]).any() else "D"
    texts = np.datetime_as_string(seconds.astype("datetime64[s]"), unit)  # type: ignore[call-overload]
    return [str(text) if is_known else None for text, is_known in zip(texts, known, strict=True)]


def _cells(column: pa.ChunkedArray, na: tuple[str, ...]) -> pa.ChunkedArray:
    if pa.types.is_nested(column.type):
        column = pa.chunked_array([pa.repeat("nested", len(column))])
    return without_missing(as_strings(column), na)


def _days(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    """Null where a cell does not fit."""
    if pattern != ISO:
        tries = (pc.strptime(text, pattern + clock, "s", error_is_null=True) for clock in CLOCKS)
        return _timestamp_days(pc.coalesce(*tries))
    fields = pc.extract_regex(
        text,
        r"^(?P<month>\d{4}-\d\d)(?:-(?P<day>\d\d))?"
        r"(?:[T ](?P<h>\d\d):(?P<m>\d\d)(?::(?P<s>\d\d(?:\.\d+)?))?"
        r" ?(?:Z|UTC|(?P<minus>[-+])(?P<zone_h>\d\d):?(?P<zone_m>\d\d)?)?)?$",
    )
    months = pc.strptime(pc.struct_field(fields, ["month"]), "%Y-%m", "s", error_is_null=True)
    day, hour, minute, second, zone_h, zone_m = (
        _field(fields, name) for name in ("day", "h", "m", "s", "zone_h", "zone_m")
    )
    clock = hour * 3600 + minute * 60 + second - _signs(fields) * (zone_h * 3600 + zone_m * 60)
    seconds = (np.maximum(day, 1) - 1) * SECONDS["d"] + clock
    return pc.divide(pc.add(months.cast(pa.int64()).cast(pa.float64()), seconds), 86_400.0)


def _timestamp_days(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    ticks = column.cast(pa.int64()).cast(pa.float64(), safe=False)
    return pc.divide(ticks, float(TICKS_A_SECOND[column.type.unit] * SECONDS["d"]))


def _seconds(fields: pa.ChunkedArray) -> pa.ChunkedArray:
    total = sum(_field(fields, name) * seconds for name, seconds in SECONDS.items())
    return pa.chunked_array([pa.array(total * _signs(fields), mask=fields.is_null().to_numpy())])


def _field(fields: pa.ChunkedArray, name: str) -> np.ndarray:
    """Zero where it is absent."""
    text = pc.struct_field(fields, [name])
    is_number = pc.match_substring_regex(text, r"^-?\d+\.?\d*$")
    return pc.if_else(is_number, text, None).cast(pa.float64()).fill_null(0).to_numpy()


def _signs(fields: pa.ChunkedArray) -> np.ndarray:
    is_minus = pc.equal(pc.struct_field(fields, ["minus"]), "-").fill_null(False)
    return np.where(is_minus.to_numpy(), -1.0, 1.0)


def _first_unread(text: pa.ChunkedArray, values: pa.ChunkedArray) -> int:
    return pc.index(pc.and_(text.is_valid(), values.is_null()), True).as_py()
