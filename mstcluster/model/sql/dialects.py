"""What differs between dialects beyond what sqlglot translates."""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass

ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def _stored_by_postgres(name: str) -> str:
    return name.translate(ASCII_LOWER) if re.fullmatch(r"[^\W\d][\w$]*", name) else name


def _stored_by_snowflake(name: str) -> str:
    return name.upper() if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_$]*", name) else name


@dataclass(frozen=True)
class SqlDialect:
    """What one database can do. Its expressions are in its own words, about a column called x."""

    number: str  # a double, or NULL for a gap
    days: str  # since 1970
    seconds: str | None = None
    # A text as a number or a time, or else NULL. Without the first, `number` reads any cell.
    text_number: str | None = "TRY_CAST(x AS DOUBLE)"
    text_time: str = "TRY_CAST(x AS TIMESTAMPTZ)"
    item: str | None = "x[{offset}]"  # of an array; NULL where the array is empty
    has_star_except: bool = True  # without it, the steps go into a correlated subquery
    casts_booleans: bool = True  # to doubles
    fails_on_underflow: bool = False
    most_columns: int = 10_000
    most_characters: int = 100_000_000
    most_in_a_view: int = 100_000_000  # characters
    forbidden: str = ""  # in a column's name
    stored: Callable[[str], str] = str  # what becomes of a name that is quoted only if it must be
    quoted_columns: bool = True  # whether an ordinary table keeps the letter case of its names


DIALECTS = {
    "postgres": SqlDialect(
        "NULLIF(CAST(x AS DOUBLE PRECISION), CAST('NaN' AS DOUBLE PRECISION))",
        "DATE_PART('epoch', x) / 86400",
        "DATE_PART('epoch', x)",
        text_number="CASE WHEN x ~ '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})?$' "
        "THEN CAST(x AS DOUBLE PRECISION) END",
        text_time="CASE WHEN x ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][-+:.0-9Z]+)?$' "
        "THEN CAST(x AS TIMESTAMPTZ) END",
        item="x[{ordinal}]",
        has_star_except=False,
        casts_booleans=False,
        fails_on_underflow=True,
        most_columns=1600,
        stored=_stored_by_postgres,
    ),
    "duckdb": SqlDialect(
        "NULLIF(CAST(x AS DOUBLE), CAST('NaN' AS DOUBLE))",
        "EPOCH(x + INTERVAL '0' SECOND) / 86400",  # or it casts to nanoseconds, which end in 2262
        "EPOCH(x)",
        item="x[{ordinal}]",
    ),
    "sqlite": SqlDialect(
        "CASE WHEN CAST(x AS REAL) = x THEN CAST(x AS REAL) END",  # the cast of a word is 0
        "JULIANDAY(x) - 2440587.5",
        text_number=None,
        text_time="JULIANDAY(x)",
        item=None,
        has_star_except=False,
        most_columns=2000,
    ),
    "bigquery": SqlDialect(
        "IF(IS_NAN(CAST(x AS FLOAT64)), NULL, CAST(x AS FLOAT64))",
        "UNIX_MICROS(CAST(x AS TIMESTAMP)) / 8.64e10",
        text_number="SAFE_CAST(x AS FLOAT64)",
        text_time="SAFE_CAST(x AS TIMESTAMP)",
        item="x[SAFE_OFFSET({offset})]",
        casts_booleans=False,
        most_characters=1_000_000,
        most_in_a_view=256_000,
        forbidden='!"$()*,./;?@[\\]^`{}~',
    ),
    "snowflake": SqlDialect(
        "NULLIF(CAST(x AS DOUBLE), CAST('NaN' AS DOUBLE))",
        "DATE_PART(EPOCH_MICROSECOND, CAST(x AS TIMESTAMP)) / 8.64e10",
        casts_booleans=False,
        most_characters=1_000_000,
        stored=_stored_by_snowflake,
        quoted_columns=False,
    ),
    "spark": SqlDialect(
        "NULLIF(CAST(x AS DOUBLE), CAST('NaN' AS DOUBLE))",
        "UNIX_MICROS(CAST(x AS TIMESTAMP)) / 8.64e10",
        text_time="TRY_CAST(x AS TIMESTAMP)",
        item="TRY_ELEMENT_AT(x, {ordinal})",
    ),
}
