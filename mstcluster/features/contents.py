"""What a column holds. The profiles of a table's parts add up to the profile of the whole."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.features.cells import levels_of, vectors_of
from mstcluster.settings.limits import MAX_LEVELS
from mstcluster.tables.numbers import Numbers
from mstcluster.tables.table import Table
from mstcluster.tables.text import is_text

WRAP = 1 << 64


@dataclass(frozen=True)
class Profile:
    rows: int
    numbers: int = 0
    words: int = 0
    holds: str = "text"  # what the words are
    low: float = math.inf
    high: float = -math.inf
    whole: bool = True  # every number is a whole one
    integer: bool = True  # and is written or stored as one
    leading_zeros: bool = False
    total: int = 0  # of the integers, modulo WRAP
    total_sq: int = 0
    marks: frozenset[str] = frozenset()
    units: frozenset[str] = frozenset()
    ambiguous: bool = False
    levels: frozenset[str] = frozenset()
    vector_sizes: frozenset[int] = frozenset()

    def __add__(self, other: "Profile") -> "Profile":
        mine, theirs = vars(self), vars(other)
        return Profile(
            **{
                key: mine[key] + theirs[key]
                for key in ("rows", "numbers", "words", "total", "total_sq")
            },
            **{key: mine[key] & theirs[key] for key in ("whole", "integer")},
            **{
                key: mine[key] | theirs[key]
                for key in (
                    "leading_zeros",
                    "marks",
                    "units",
                    "ambiguous",
                    "levels",
                    "vector_sizes",
                )
            },
            holds=self.holds if self.words else other.holds,
            low=min(self.low, other.low),
            high=max(self.high, other.high),
        )

    @property
    def is_numeric(self) -> bool:
        """A few stray words do not make it text: they are errors to report."""
        return self.numbers >= max(self.words, 1)

    @property
    def step(self) -> int:
        """The step if the integers, once sorted, are evenly spaced; otherwise 0."""
        count = self.rows
        if not self.integer or count < 2 or self.numbers != count:
            return 0
        low = int(self.low)
        step, rest = divmod(int(self.high) - low, count - 1)
        ranks, ranks_sq = count * (count - 1) // 2, (count - 1) * count * (2 * count - 1) // 6
        total = count * low + step * ranks
        total_sq = count * low**2 + 2 * low * step * ranks + step**2 * ranks_sq
        fits = not rest and (total - self.total) % WRAP == (total_sq - self.total_sq) % WRAP == 0
        return step if fits else 0


def profile_column(table: Table, name: str, categorical: bool = False) -> Profile:
    column = table.column(name)
    if categorical:
        levels = pc.unique(levels_of(column)).drop_null()[: MAX_LEVELS + 1]
        return Profile(table.rows, levels=frozenset(levels.to_pylist()))
    if (vectors := vectors_of(column)) is not None:
        sizes = frozenset(pc.unique(pc.list_value_length(vectors)).drop_null().to_pylist()) - {0}
        return Profile(table.rows, words=table.rows, holds="lists of numbers", vector_sizes=sizes)
    numbers = table.numbers(name)
    profile = Profile(table.rows, words=numbers.words, holds=_describe(column.type))
    return profile if numbers.values is None else _with_numbers(profile, numbers, numbers.values)


def _with_numbers(profile: Profile, numbers: Numbers, values: pa.ChunkedArray) -> Profile:
    count, low, high, whole = 0, math.inf, -math.inf, True
    for chunk in filter(len, values.chunks):
        known = np.asarray(chunk.to_numpy(zero_copy_only=False), np.float64)
        if np.isnan(least := known.min()):
            known = known[~np.isnan(known)]
            least = known.min(initial=math.inf)
        count, low, high = count + len(known), min(low, least), max(high, known.max(initial=high))
        whole = whole and bool((np.floor(known) == known).all())
    if not count:
        return profile
    integers = integers_of(numbers) if whole else None
    total = total_sq = 0
    if integers is not None:
        wrapping = integers.drop_null().to_numpy().view(np.uint64)
        total, total_sq = int(wrapping.sum()), int(wrapping @ wrapping)
    return replace(
        profile,
        numbers=count,
        low=float(low),
        high=float(high),
        whole=whole,
        integer=integers is not None,
        leading_zeros=whole and numbers.digits is not None and _has_leading_zeros(numbers.digits),
        total=total,
        total_sq=total_sq,
        marks=frozenset(filter(None, [numbers.mark])),
        units=frozenset([numbers.unit]),
        ambiguous=numbers.ambiguous,
    )


def integers_of(numbers: Numbers) -> pa.ChunkedArray | None:
    """The exact values, if all are written or stored as 64-bit integers."""
    source = numbers.values if numbers.digits is None else numbers.digits
    if source is None or pa.types.is_floating(source.type):
        return None
    try:
        source[:100].cast(pa.int64())
        return source.cast(pa.int64())
    except pa.ArrowInvalid:
        return None


def _has_leading_zeros(digits: pa.ChunkedArray) -> bool:
    """Or a telephone number's plus."""
    suspects = pc.and_(pc.less(digits, "1"), pc.greater(pc.binary_length(digits), 1))
    codes = pc.match_substring_regex(digits.filter(suspects), r"^(0\d+|\+\d{9,})$")
    return bool(pc.any(codes).as_py())


def _describe(kind: pa.DataType) -> str:
    if is_text(kind):
        return "text"
    if pa.types.is_boolean(kind):
        return "true or false"
    if pa.types.is_temporal(kind):
        return "dates or times"
    return "nested values" if pa.types.is_nested(kind) else "binary values"
