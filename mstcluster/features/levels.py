"""A column read as the levels of a category. Every stage asks here which level a cell is."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.arrays import Ints
from mstcluster.features.feature import Feature
from mstcluster.settings.inputs import NUMBER
from mstcluster.tables import numbers
from mstcluster.tables.text import as_text

V = TypeVar("V", bound=Hashable)

NEW, MISSING = -1, -2  # in place of a level's index
PADDING = " \t\n\r\xa0\u3000"
MARKS = frozenset(["na", "n/a", "#n/a", "<na>", "null", "nan", "\\n"])  # `None` and `?` are answers
FLAGS = {"true": 1, "t": 1, "yes": 1, "y": 1, "false": 0, "f": 0, "no": 0, "n": 0}
TICK_LEVELS = ("no", "yes")


class Levels(NamedTuple):
    names: list[str]
    codes: Ints  # for each row: its index among the names, or -1 where it is missing

    def renamed(self, names: Sequence[str | None]) -> "Levels":
        """Rename the levels. Those that get one name merge, and those that get None go missing."""
        coded = pa.array(names, pa.string()).dictionary_encode()
        indices = np.append(coded.indices.fill_null(-1).to_numpy(), -1).astype(np.int64)
        return Levels(coded.dictionary.to_pylist(), indices[self.codes])


class Vocabulary:
    """Finds a cell among known levels: by its spelling, and failing that by its value.

    So 1.50 finds 1.5 and `true` finds `yes`, yet versions 1.1 and 1.10 can both be levels.
    """

    def __init__(self, levels: Sequence[str], na: Sequence[str], marks: Collection[str]) -> None:
        self.levels, self.blank = levels, MISSING
        self.by_text = {level: index for index, level in enumerate(levels)}
        self.by_text |= dict.fromkeys(["", *na], MISSING)
        self.by_word = dict.fromkeys(sorted(marks), MISSING)  # in lower case
        self.by_number = self._by_value(_number, levels, na)
        self.by_time = self._by_value(_time, levels, na)
        flags = [FLAGS.get(level.lower(), _number(level)) for level in levels]
        if len(set(flags)) == len(flags) and set(flags) <= {0, 1}:  # each database has its own
            self.by_word |= {word: flags.index(on) for word, on in FLAGS.items() if on in flags}
            self.by_number = {float(on or 0): n for n, on in enumerate(flags)} | self.by_number
        self.by_word |= {word: levels.index(word) for word in ("true", "false") if word in levels}

    @classmethod
    def of(cls, feature: Feature, na: Sequence[str]) -> "Vocabulary":
        if feature.kind == "ordinal":  # its levels are all listed, so any usual mark is a gap
            found = cls(feature.levels, na, numbers.MISSING)
            found.by_word |= {level.lower(): n for n, level in enumerate(feature.levels)}
            return found
        found = cls(feature.levels, na, marks_among(feature.levels))
        if feature.unit:  # a tick box
            found.blank, found.by_text[feature.unit] = 0, 1
        return found

    def index_of(self, text: str) -> int:
        index = self.by_text.get(text, self.by_word.get(text.lower()))
        if index is None and self.by_number:
            index = self.by_number.get(_number(text))
        if index is None and self.by_time:
            index = self.by_time.get(_time(text))
        return NEW if index is None else self.blank if index == MISSING else index

    def indices_in(self, found: Levels) -> Ints:
        return np.array([*map(self.index_of, found.names), self.blank])[found.codes]

    def respelled(self, found: Levels) -> Levels:
        """Return the levels under their known names. A new one keeps its own."""
        names = [*found.names, ""]
        known = [
            None if index == MISSING else name if index == NEW else self.levels[index]
            for name, index in zip(names, map(self.index_of, names), strict=True)
        ]
        return Levels(names, found.codes % len(names)).renamed(known)

    @staticmethod
    def _by_value(
        value_of: Callable[[str], V | None], levels: Sequence[str], na: Sequence[str]
    ) -> dict[V | None, int]:
        values = list(map(value_of, levels))
        counts = Counter(values)
        indices = {value: index for index, value in enumerate(values) if counts[value] == 1}
        indices |= dict.fromkeys(map(value_of, na), MISSING)
        indices.pop(None, None)
        return indices


def levels_of(column: pa.ChunkedArray, na: tuple[str, ...] = ()) -> Levels:
    """Return the trimmed texts. Marks such as `NA` remain: only the whole column can judge them."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    is_cheap = pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)
    coded = (column if is_cheap else as_text(column)).dictionary_encode()
    if not coded.num_chunks:
        return Levels([], np.empty(0, np.int64))
    names = _tidy(coded.chunks[-1].dictionary.cast(pa.string())).to_pylist()
    codes = np.concatenate([chunk.indices.fill_null(-1).to_numpy() for chunk in coded.chunks])
    index_of = Vocabulary((), na, ()).index_of
    return Levels(names, codes).renamed([None if index_of(n) == MISSING else n for n in names])


def few_levels(column: pa.ChunkedArray, na: tuple[str, ...], most: int) -> Levels | None:
    """Read a column as levels, or return None if it has more than `most`."""
    if len(column) > 50 * most and len(levels_of(column[: 20 * most], na).names) > most:
        return None
    levels = levels_of(column, na)
    return levels if len(levels.names) <= most else None


def marks_among(names: Collection[str]) -> frozenset[str]:
    """Return the words that mean missing in this column. Among two-letter codes, NA is Namibia."""
    others = [name for name in names if name.lower() not in MARKS]
    codes = sum(bool(re.fullmatch("[A-Z]{2}", name)) for name in others)
    return MARKS - {"na"} if 2 * codes > len(others) else MARKS


def without_marks(names: Collection[str]) -> list[str]:
    marks = marks_among(names)
    return sorted(name for name in names if name.lower() not in marks)


def _tidy(names: pa.StringArray) -> pa.StringArray:
    """Trim the names, and undo two habits of exporters: `1.0` for 1, and `TRUE` for `true`."""
    text = pc.replace_substring_regex(pc.utf8_trim(names, PADDING), r"^(-?\d+)[.,]0$", r"\1")
    is_flag = pc.is_in(text, pa.array(["True", "TRUE", "False", "FALSE"]))
    return pc.if_else(is_flag, pc.ascii_lower(text), text)


def _number(text: str) -> float | None:
    """Read a level as a number, unless it is none, or is too long for a float to hold exactly."""
    if re.fullmatch(r"-?\d+,(\d\d?|\d{4,})", text):  # a comma that cannot separate thousands
        text = text.replace(",", ".")
    return float(text) if NUMBER.fullmatch(text) and abs(float(text)) < 2**53 else None


def _time(text: str) -> datetime | None:
    """Read a level as a time, or return None. A time with no zone counts as UTC."""
    if re.match(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError):
            time = datetime.fromisoformat(text)
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None
