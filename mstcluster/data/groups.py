"""The input split by the values of some columns. Without any, it is one group."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import numpy as np
import pyarrow as pa

from mstcluster import watch
from mstcluster.arrays import Ints
from mstcluster.data.survey import Input
from mstcluster.engines.engine import Partitioned
from mstcluster.errors import UserError, option
from mstcluster.features.encode import find_columns, read_feature
from mstcluster.features.feature import Feature, FeatureSet
from mstcluster.features.levels import Vocabulary, levels_of, marks_among
from mstcluster.points.partition import RowNumbers
from mstcluster.settings.inputs import NUMBER
from mstcluster.settings.limits import MAX_GROUPS
from mstcluster.tables.excerpt import Excerpt
from mstcluster.tables.table import Table
from mstcluster.wording import quoted

T = TypeVar("T", covariant=True)
R = TypeVar("R")

Key = tuple[str | None, ...]  # a level of each column; None where the cell is blank


@dataclass(frozen=True)
class Groups(Generic[T]):
    """A `T` for each group, in the order of their keys."""

    source: Input  # the whole
    by: tuple[str, ...]
    members: dict[Key, T]
    first_rows: dict[Key, int] = field(default_factory=dict)
    passed_over: dict[Key, int] = field(default_factory=dict)  # groups with no `T`, and their rows

    def __iter__(self) -> Iterator[T]:
        return iter(self.members.values())

    @property
    def first(self) -> T:
        return next(iter(self))

    def map(self, work: Callable[[Key, T], R | None], step: str = "") -> "Groups[R]":
        """Apply `work` to each group, and drop those that give None. An error names its group."""
        found = {}
        for key in watch.track(self.members, step) if step and self.by else self.members:
            try:
                found[key] = work(key, self.members[key])
            except UserError as error:
                raise UserError(self.about(key, error.message)) from error
        members = {key: member for key, member in found.items() if member is not None}
        return Groups(self.source, self.by, members, self.first_rows, self.passed_over)

    def name_of(self, key: Key) -> str:
        levels = ("blank" if level is None else quoted(level) for level in key)
        return ", ".join(map("{} {}".format, self.by, levels))

    def about(self, key: Key, text: str) -> str:
        return f"For {self.name_of(key)}: {text}" if self.by and text else text

    def table(self, of: Callable[[T], pa.Table]) -> pa.Table:
        """Stack a table of each group, with the group's own cells as the first columns."""
        if not self.members:
            raise UserError("The model knows none of the groups, so there is no profile.")
        tables = list(map(of, self))
        stacked = pa.concat_tables(tables, promote_options="permissive")
        for index, name in enumerate(self.by):
            rows = np.repeat([self.first_rows[key] for key in self.members], list(map(len, tables)))
            heading = f"{name}_" if name in stacked.column_names else name
            cells = self.source.tables.whole.column(name).take(rows)
            stacked = stacked.add_column(index, heading, cells)
        return stacked


def split(
    source: Input, by: Sequence[str], features: FeatureSet, known: Collection[Key] = ()
) -> Groups[Input]:
    """Split the input into its groups. Their keys are spelled as a model's `known` ones are."""
    if not by:
        return Groups(source, (), {(): source})
    table = source.tables.whole
    for name, feature in zip(find_columns(table, features), features, strict=True):
        read_feature(table, name, feature)  # a bad cell is reported as one of the whole
    names = find_columns(table, tuple(map(Feature, by)))
    keys, codes = _keys_of(table, names, known)
    order = codes.astype(np.min_scalar_type(len(keys))).argsort(kind="stable")
    ordered = Excerpt(table, order)
    ends = np.cumsum(np.bincount(codes, minlength=len(keys)))
    members, first_rows = {}, {}
    for key, start, stop in zip(keys, [0, *ends.tolist()], ends.tolist(), strict=False):
        part = Excerpt(ordered, slice(start, stop))
        if part.rows > part.blank_rows:
            survey = replace(source.survey, rows=part.rows, blank_rows=part.blank_rows)
            rows = RowNumbers(order[start:stop])
            members[key] = replace(source, tables=Partitioned.of(part), rows=[rows], survey=survey)
            first_rows[key] = int(order[start])
    return Groups(source, tuple(names), members, first_rows)


def key_levels(keys: Collection[Key], column: int) -> list[str]:
    """Return the levels that these keys have in one of their columns."""
    return sorted({level for key in keys for level in key[column : column + 1] if level})


def _keys_of(table: Table, names: list[str], known: Collection[Key]) -> tuple[list[Key], Ints]:
    """Return the keys of the groups in order, and the index of each row's key among them."""
    keys: list[Key] = [()]
    codes = np.zeros(table.rows, np.int64)
    for n, name in enumerate(names):
        found = levels_of(table.column(name), table.reading.missing_texts)
        usual = key_levels(known, n)
        levels, indices = Vocabulary(usual, (), marks_among(usual or found.names)).respelled(found)
        width = len(levels) + 1  # the last stands for a blank
        pairs = pa.array(codes * width + indices % width).dictionary_encode()
        if len(pairs.dictionary) > MAX_GROUPS:
            raise UserError(
                f"{option('by')} makes {len(pairs.dictionary):,} groups; the limit is "
                f"{MAX_GROUPS:,}. Choose a column with fewer values."
            )
        texts = [*levels, None]
        parts = (divmod(pair, len(texts)) for pair in pairs.dictionary.to_pylist())
        keys = [(*keys[earlier], texts[level]) for earlier, level in parts]
        codes = pairs.indices.to_numpy().astype(np.int64)
    order = sorted(range(len(keys)), key=lambda n: list(map(_rank, keys[n])))
    return [keys[n] for n in order], np.argsort(order)[codes]


def _rank(level: str | None) -> tuple[int, float, str]:
    """Sort numbers by value, then words, and last the blank."""
    if level is None:
        return 2, 0, ""
    return (0, float(level), level) if NUMBER.fullmatch(level) else (1, 0, level)
