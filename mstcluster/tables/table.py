"""A table as it was read: every cell unchanged, and each column as numbers on request."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from mstcluster.errors import UserError, option
from mstcluster.settings.declare import options_of
from mstcluster.settings.inputs import Reading
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.numbers import Numbers, evident_mark, parse_numbers
from mstcluster.tables.text import contains_any, is_text, spread_out


@dataclass
class Table:
    cells: pa.Table  # from a text file, all strings
    name: str
    locate: Callable[[int], str]  # a row's place in its file, for messages
    reading: Reading
    dialect: Dialect | None = None  # None for Parquet
    notes: list[str] = field(default_factory=list)  # what was read past
    is_array: bool = False  # then every column is a feature
    _parsed: dict[str, Numbers] = field(default_factory=dict, init=False)

    @cached_property
    def positions(self) -> dict[str, int]:
        """The columns by the names that options and reports use."""
        positions: dict[str, int] = {}
        for position, typed in enumerate(self.cells.column_names):
            name = typed.strip() or f"column{position + 1}"
            positions[name if name not in positions else f"{name}.{position + 1}"] = position
        return positions

    @property
    def rows(self) -> int:
        return self.cells.num_rows

    def column(self, name: str) -> pa.ChunkedArray:
        return self.cells.column(self.positions[name])

    def cell(self, name: str, row: int) -> str:
        return str(self.column(name)[row].as_py())

    def numbers(self, name: str) -> Numbers:
        if name not in self._parsed:
            self._parsed[name] = self._read_numbers(self.column(name))
        return self._parsed[name]

    def output_dialect(self) -> Dialect:
        """The file's own dialect, with the decimal mark that its numbers use."""
        if self.dialect is None:
            return Dialect()
        return replace(self.dialect, decimal=self.reading.decimal or self._usual_mark or ".")

    def _read_numbers(self, column: pa.ChunkedArray) -> Numbers:
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        if pa.types.is_decimal(kind):
            return Numbers(column.cast(pa.string()).cast(pa.float64()))  # correctly rounded
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_null(kind):
            return Numbers(column.cast(kind))
        if not is_text(kind):
            return Numbers(None, words=len(column))
        cells = column.cast(pa.string())
        mark = self.reading.decimal or self._mark_of(cells)
        return replace(
            parse_numbers(cells, mark or ".", self.reading.missing_words), ambiguous=not mark
        )

    def _mark_of(self, cells: pa.ChunkedArray) -> str | None:
        """A column's own cells decide, then the other columns, then the separator."""
        delimiter = self.dialect.delimiter if self.dialect else None
        has_comma = contains_any(cells, ",")
        points_are_plain = self._usual_mark == "." or (not self._usual_mark and delimiter != ";")
        if not has_comma and (points_are_plain or not contains_any(cells, ".")):
            return "."
        mark = evident_mark(spread_out(cells, 400)) or evident_mark(cells) or self._usual_mark
        return mark or ("." if delimiter == "," else None)

    @cached_property
    def _usual_mark(self) -> str | None:
        texts = [column for column in self.cells.columns if pa.types.is_string(column.type)]
        chosen = np.unique(np.linspace(0, len(texts) - 1, min(len(texts), 40)).astype(int))
        probes = [spread_out(texts[n], 400) for n in chosen]
        if self.dialect and self.dialect.delimiter != ";":
            probes *= any(contains_any(probe, ",") for probe in probes)
        marks = set(map(evident_mark, probes)) - {None}
        return marks.pop() if len(marks) == 1 else None


def refuse_text_options(reading: Reading, name: str) -> None:
    for entry in options_of(Reading):
        is_set = getattr(reading, entry.name) != getattr(Reading, entry.name)
        if is_set and entry.name not in ("decimal", "na"):
            raise UserError(
                f"{option(entry.name)} is for text files, and {name} is none. Remove it."
            )
