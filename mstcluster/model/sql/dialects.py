"""What differs between dialects beyond what sqlglot translates."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    """The expressions are in the dialect's own words, about a column called x."""

    number: str  # a double, or NULL for a gap
    days: str  # since 1970
    seconds: str | None = None
    first_index: int | None = 0  # of an array, if it has any
    has_star_except: bool = True  # without it, the steps go into a correlated subquery
    most_columns: int = 10_000
    most_characters: int = 100_000_000
    forbidden: str = ""  # in a column's name


DIALECTS = {
    "postgres": Dialect(
        "NULLIF(CAST(x AS DOUBLE PRECISION), CAST('NaN' AS DOUBLE PRECISION))",
        "DATE_PART('epoch', x) / 86400",
        "DATE_PART('epoch', x)",
        first_index=1,
        has_star_except=False,
        most_columns=1600,
    ),
    "duckdb": Dialect(
        "NULLIF(CAST(x AS DOUBLE), CAST('NaN' AS DOUBLE))",
        "EPOCH(x) / 86400",
        "EPOCH(x)",
        first_index=1,
    ),
    "sqlite": Dialect(
        "CASE WHEN CAST(x AS REAL) = x THEN CAST(x AS REAL) END",  # the cast of a word is 0
        "JULIANDAY(x) - 2440587.5",
        first_index=None,
        has_star_except=False,
        most_columns=2000,
    ),
    "bigquery": Dialect(
        "IF(IS_NAN(CAST(x AS FLOAT64)), NULL, CAST(x AS FLOAT64))",
        "UNIX_MICROS(CAST(x AS TIMESTAMP)) / 8.64e10",
        most_characters=1_000_000,
        forbidden='!"$()*,./;?@[\\]^`{}~',
    ),
    "snowflake": Dialect(
        "NULLIF(CAST(x AS DOUBLE), CAST('NaN' AS DOUBLE))",
        "DATE_PART(EPOCH_MICROSECOND, CAST(x AS TIMESTAMP)) / 8.64e10",
        most_characters=1_000_000,
    ),
    "spark": Dialect(
        "NULLIF(CAST(x AS DOUBLE), CAST('NaN' AS DOUBLE))",
        "UNIX_MICROS(CAST(x AS TIMESTAMP)) / 8.64e10",
    ),
}
