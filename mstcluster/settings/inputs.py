"""How to read a table, which of its columns to use, and where to do the work."""

import math
import re
from array import array
from dataclasses import dataclass

from mstcluster.settings.catalog import METRIC_INFO
from mstcluster.settings.declare import advanced, setting
from mstcluster.settings.kinds import (
    ADDRESS,
    COLUMN,
    COLUMNS,
    DELIMITER,
    ENCODING,
    ORDER,
    SWITCH,
    one_of,
    texts,
    whole,
)

SCALES = ("auto", "standard", "none", "minmax", "robust")
MISSING_RULES = ("available", "skip", "median", "error")

NUMBER = re.compile(r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf)")


@dataclass(frozen=True)
class Reading:
    """How to read a text file. What is None is worked out from the file."""

    delimiter: str | None = advanced(
        DELIMITER, "The separator, or tab, or space for any run of white space."
    )
    decimal: str | None = advanced(one_of((".", ","), placeholder=".|,"), "The decimal mark.")
    encoding: str | None = advanced(ENCODING, "Such as utf-8, utf-16 or cp1252.")
    backslash: bool = advanced(SWITCH, 'A quote inside quotes is written \\", as by Spark.', False)
    no_header: bool = advanced(
        SWITCH, "The first row is data. Columns are column1, column2, ...", False
    )
    header_rows: int | None = advanced(whole(1, 10), "The first N rows are the names.")
    skip_rows: int | None = advanced(whole(0), "Lines to drop at the top.")
    skip_footer: int | None = advanced(whole(0), "Lines to drop at the end, such as a totals row.")
    na: tuple[str, ...] = setting(texts("WORDS"), "More words or numbers that mean missing.", ())

    @property
    def missing_words(self) -> tuple[str, ...]:
        return tuple(word for word in self.missing_texts if not NUMBER.fullmatch(word))

    @property
    def missing_numbers(self) -> list[float]:
        """List the numbers that mean missing, and what single precision makes of the fractions.

        Many tables store a fraction so. A whole number gets no twin, which would be another code.
        """
        marks = [float(word) for word in self.missing_texts if NUMBER.fullmatch(word)]
        inexact = [mark for mark in marks if mark % 1 or 2**53 < abs(mark) < math.inf]
        return list(dict.fromkeys([*marks, *array("f", inexact)]))

    @property
    def missing_texts(self) -> tuple[str, ...]:
        return tuple(word.strip() for entry in self.na for word in entry.split(","))


@dataclass(frozen=True)
class Features:
    """Which columns to use, and how to prepare and compare them."""

    columns: tuple[str, ...] = setting(COLUMNS, "Use only these. Commas and wildcards work.", ())
    exclude: tuple[str, ...] = setting(COLUMNS, "Leave these out.", ())
    mixed: bool = setting(SWITCH, "Also use categories, booleans and dates.", False)
    scale: str | None = setting(
        one_of(SCALES), "auto (default: caps far values), standard, none, minmax or robust."
    )
    missing: str | None = setting(
        one_of(MISSING_RULES),
        "A row with gaps: available (default: use the values it has), skip, median or error.",
    )
    log: tuple[str, ...] = setting(COLUMNS, "Take log(1 + x) of these skewed columns.", ())
    categorical: tuple[str, ...] = advanced(
        COLUMNS, "Use these as categories, even if numbers.", ()
    )
    ordinal: tuple[str, ...] = advanced(ORDER, "Ordered words as numbers: size:low,mid,high.", ())
    weights: str | None = setting(COLUMN, "Count each row as much as this column says.")
    metric: str = setting(
        one_of(METRIC_INFO),
        "euclidean (default), manhattan, cosine, correlation, geo "
        "(places) or precomputed (a distance matrix).",
        "euclidean",
    )
    truth: str | None = advanced(
        COLUMN, "Score agreement with this column, which is then not a feature."
    )
    by: tuple[str, ...] = setting(COLUMNS, "Cluster each group of these columns alone.", ())


@dataclass(frozen=True)
class Running:
    """Where to do the work, and on how many threads."""

    threads: int | None = advanced(whole(1, 1024), "Default: every core that the process may use.")
    engine: str | None = advanced(
        one_of(("memory", "dask")), "memory (default), or dask for inputs larger than memory."
    )
    scheduler: str | None = advanced(ADDRESS, "Run on this dask.distributed cluster.")

    @property
    def uses_dask(self) -> bool:
        return self.engine == "dask" or bool(self.scheduler)
