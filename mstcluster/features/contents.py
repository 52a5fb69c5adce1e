"""What a column holds. The findings of a table's pieces add up to those of the whole."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.features.integers import Integers
from mstcluster.features.levels import FLAGS, few_levels, without_marks
from mstcluster.features.times import dates_by_pattern, is_date, seconds_of
from mstcluster.features.vectors import is_abbreviated, vectors_of
from mstcluster.reasons import Reason
from mstcluster.settings.limits import MAX_LEVELS
from mstcluster.tables.arrow_types import is_coded_numbers, is_text
from mstcluster.tables.numbers import Numbers, has_leading_zeros, integers_of
from mstcluster.tables.table import Table

Look = Literal["numbers", "levels", "anything"]


@dataclass(frozen=True)
class Others:
    """What a column could be if it is not numbers."""

    filled: int = 0  # cells that are not blank
    texts: Counter[str] | None = field(default_factory=Counter)  # None if there are too many
    dates: Counter[str] = field(default_factory=Counter)  # the cells that fit each pattern
    is_duration: bool = True

    def __add__(self, other: "Others") -> "Others":
        texts = None if self.texts is None or other.texts is None else self.texts + other.texts
        if texts is not None and len(texts) > MAX_LEVELS:
            texts = None
        are_durations = self.is_duration and other.is_duration
        return Others(self.filled + other.filled, texts, self.dates + other.dates, are_durations)

    @property
    def levels(self) -> list[str] | None:
        return None if self.texts is None else without_marks(self.texts)

    @property
    def present(self) -> int:
        """Count the cells that have a value."""
        if self.texts is None:
            return self.filled
        return sum(self.texts[level] for level in without_marks(self.texts))

    @property
    def patterns(self) -> set[str]:
        """Return the date patterns that fit the most cells, if they fit over half of them."""
        most = max(self.dates.values(), default=0)
        return {pattern for pattern, n in self.dates.items() if n == most > self.present / 2}


@dataclass(frozen=True)
class Contents:
    rows: int
    numbers: int = 0
    words: int = 0
    codes: int = 0  # of the words
    example: str = ""  # of the words among numbers
    holds: Reason = Reason.TEXT  # what the words are
    low: float = math.inf
    high: float = -math.inf
    integers: Integers | None = field(default_factory=Integers)  # unless a number has a fraction
    leading_zeros: bool = False
    marks: frozenset[str] = frozenset()
    units: frozenset[str] = frozenset()
    vector_sizes: frozenset[int] = frozenset()
    others: Others = field(default_factory=Others)

    def __add__(self, other: "Contents") -> "Contents":
        return Contents(
            rows=self.rows + other.rows,
            numbers=self.numbers + other.numbers,
            words=self.words + other.words,
            codes=self.codes + other.codes,
            example=min(filter(None, (self.example, other.example)), default=""),
            holds=self.holds if self.words else other.holds,
            low=min(self.low, other.low),
            high=max(self.high, other.high),
            integers=self.integers and other.integers and self.integers + other.integers,
            leading_zeros=self.leading_zeros or other.leading_zeros,
            marks=self.marks | other.marks,
            units=self.units | other.units,
            vector_sizes=self.vector_sizes | other.vector_sizes,
            others=self.others + other.others,
        )

    @property
    def is_numeric(self) -> bool:
        """Tell whether the column is numeric. A few stray words do not make it text."""
        return self.numbers >= max(self.words, 1)

    @property
    def tick(self) -> str | None:
        """Return the one text of a tick box, a column whose other cells are blank, or None."""
        if self.low == self.high == 1 and not self.words:
            return "1" if self.numbers < self.rows else None
        levels = [] if self.is_numeric else self.others.levels or []
        is_ticked = len(levels) == 1 and self.others.present < self.rows
        return levels[0] if is_ticked and FLAGS.get(levels[0].lower()) != 0 else None

    @property
    def is_coded(self) -> bool:
        """Tell whether words among the numbers are answers, as in `K, 1, 2`, and not slips."""
        if not (self.is_numeric and self.words):
            return False
        if not self.integers:
            return self.codes == self.words > 1
        span = self.high - self.low
        return self.codes == self.words or (self.words > 1 and span <= min(20, self.numbers / 3))


def contents_of(table: Table, name: str, look: Look) -> Contents:
    column, rows = table.column(name), table.rows - table.blank_rows
    if look == "levels":
        return Contents(rows, others=_others(table, name, with_times=False))
    if (vectors := vectors_of(column)) is not None:
        sizes = frozenset(pc.unique(pc.list_value_length(vectors)).drop_null().to_pylist()) - {0}
        return Contents(rows, words=rows, holds=Reason.VECTORS, vector_sizes=sizes)
    if is_coded_numbers(column.type):
        others = _others(table, name, with_times=False) if look == "anything" else Others()
        return Contents(rows, words=rows, holds=Reason.CATEGORIES, others=others)
    numbers = table.numbers(name)
    example = "" if numbers.first_word is None else table.cell(name, numbers.first_word).strip()
    found = Contents(rows, 0, numbers.words, numbers.codes, example, _describe(column))
    if numbers.values is not None:
        found = _with_numbers(found, numbers, numbers.values)
    # Another piece may have the words that make a column of few whole numbers a category.
    if look == "anything" and (found.words or (found.integers and is_text(column.type))):
        return replace(found, others=_others(table, name, with_times=bool(found.words)))
    return found


def _with_numbers(contents: Contents, numbers: Numbers, values: pa.ChunkedArray) -> Contents:
    count, low, high, whole = 0, math.inf, -math.inf, True
    for chunk in filter(len, values.chunks):
        known = np.asarray(chunk.to_numpy(zero_copy_only=False), np.float64)
        if np.isnan(least := known.min()):
            known = known[~np.isnan(known)]
            least = known.min(initial=math.inf)
        count = count + len(known)
        low = min(low, least)
        high = max(high, known.max(initial=high))
        whole = whole and bool((np.floor(known) == known).all())
    if not count:
        return contents
    whole = whole and math.isfinite(high - low)
    return replace(
        contents,
        numbers=count,
        low=float(low),
        high=float(high),
        integers=Integers.of(values, integers_of(numbers)) if whole else None,
        leading_zeros=whole and numbers.digits is not None and has_leading_zeros(numbers.digits),
        marks=frozenset(filter(None, [numbers.mark])),
        units=frozenset([numbers.unit]),
    )


def _others(table: Table, name: str, with_times: bool) -> Others:
    column, na = table.column(name), table.reading.missing_texts
    levels = few_levels(column, na, MAX_LEVELS)
    filled, texts = len(column) - column.null_count, None
    if levels is not None:
        counts = np.bincount(levels.codes + 1, minlength=len(levels.names) + 1)[1:].tolist()
        filled, texts = sum(counts), Counter(dict(zip(levels.names, counts, strict=True)))
    if not with_times or not (is_text(column.type) or pa.types.is_temporal(column.type)):
        return Others(filled, texts, is_duration=not filled)
    is_duration = not is_date(column.type) and all(
        seconds_of(cells, na)[1] < 0 for cells in (column[:200], column)
    )
    return Others(filled, texts, dates_by_pattern(column, na), is_duration)


def _describe(column: pa.ChunkedArray) -> Reason:
    kind = column.type
    if is_text(kind):
        return Reason.CUT_VECTORS if is_abbreviated(column) else Reason.TEXT
    if pa.types.is_boolean(kind):
        return Reason.FLAGS
    if pa.types.is_temporal(kind):
        return Reason.TIMES
    return Reason.NESTED if pa.types.is_nested(kind) else Reason.BINARY
