"""A table as it was read: every cell unchanged, and each column as numbers on request."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.arrays import Flags
from mstcluster.errors import UserError, option
from mstcluster.reasons import Reason
from mstcluster.settings.declare import options_of
from mstcluster.settings.inputs import Reading
from mstcluster.tables.arrow_types import as_strings, is_text, value_type
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.numbers import Numbers, evident_mark, has_only_words, parse_numbers
from mstcluster.tables.text import contains_any, spread_out


@dataclass
class Table:
    cells: pa.Table  # from a text file, all strings
    name: str
    locate: Callable[[int], str]  # a row's place in its file, for messages
    reading: Reading
    dialect: Dialect | None = None  # of a text file
    notes: list[str] = field(default_factory=list)  # what was read past
    blank: Flags | None = None  # the rows of a text file that have no cell at all
    codec: str | None = None  # of a Parquet file
    indexes: dict[str, Reason] = field(default_factory=dict)  # columns that index or file the rows
    is_array: bool = False  # then every column is a feature
    _parsed: dict[str, Numbers] = field(default_factory=dict, init=False)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Map the names that options and reports use to the columns' positions."""
        return {name: position for position, name in enumerate(unique_names(self.cells.schema))}

    @property
    def rows(self) -> int:
        return self.cells.num_rows

    @cached_property
    def blank_rows(self) -> int:
        return 0 if self.blank is None else int(self.blank.sum())

    def column(self, name: str) -> pa.ChunkedArray:
        return self.cells.column(self.positions[name])

    def cell(self, name: str, row: int) -> str:
        value = self.column(name)[row].as_py()
        return "" if value is None else str(value)

    def numbers_as_written(self, name: str) -> Numbers:
        if name not in self._parsed:
            self._parsed[name] = self._read_numbers(self.column(name))
        return self._parsed[name]

    def numbers(self, name: str) -> Numbers:
        """Read a column as numbers, with null for those that the user called missing."""
        numbers, codes = self.numbers_as_written(name), self.reading.missing_numbers
        if not codes or numbers.values is None or pa.types.is_null(numbers.values.type):
            return numbers
        values = numbers.values
        kind = values.type if pa.types.is_floating(values.type) else pa.float64()
        rounded = pa.array(codes).cast(kind, safe=False).cast(pa.float64())
        missing = pc.is_in(values.cast(pa.float64(), safe=False), rounded)
        digits = None if numbers.digits is None else pc.if_else(missing, None, numbers.digits)
        return replace(numbers, values=pc.if_else(missing, None, values), digits=digits)

    def output_dialect(self) -> Dialect:
        """Return the file's own dialect, with the decimal mark that its numbers use."""
        if self.dialect is None:
            return Dialect()
        return replace(self.dialect, decimal=self.reading.decimal or self._usual_mark or ".")

    def _read_numbers(self, column: pa.ChunkedArray) -> Numbers:
        kind = value_type(column.type)
        if pa.types.is_decimal(kind):
            return Numbers(column.cast(pa.string()).cast(pa.float64()))  # correctly rounded
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_null(kind):
            return Numbers(column.cast(pa.float32() if pa.types.is_float16(kind) else kind))
        if not is_text(kind):
            return Numbers(None, words=len(column))
        cells, na = as_strings(column), self.reading.missing_words
        if has_only_words(cells, na):
            return Numbers(None, words=len(cells))
        mark = self.reading.decimal or self._mark_of(cells)
        return replace(parse_numbers(cells, mark or ".", na), ambiguous=not mark)

    def _mark_of(self, cells: pa.ChunkedArray) -> str | None:
        """Find a column's decimal mark by its cells, the other columns, or the separator."""
        delimiter = self.dialect.delimiter if self.dialect else None
        has_comma = contains_any(cells, ",")
        points_are_plain = self._usual_mark == "." or (not self._usual_mark and delimiter != ";")
        if not has_comma and (points_are_plain or not contains_any(cells, ".")):
            return "."
        mark = evident_mark(spread_out(cells, 400)) or evident_mark(cells) or self._usual_mark
        return mark or ("." if delimiter == "," else None)

    @cached_property
    def _usual_mark(self) -> str | None:
        texts = [n for n, kind in enumerate(self.cells.schema.types) if is_text(kind)]
        chosen = np.unique(np.linspace(0, len(texts) - 1, min(len(texts), 40)).astype(int))
        probes = [spread_out(self.cells[texts[n]], 400).cast(pa.string()) for n in chosen]
        may_be_european = not self.dialect or self.dialect.delimiter == ";"
        if not may_be_european and not any(contains_any(probe, ",") for probe in probes):
            return None
        marks = {evident_mark(probe) for probe in probes if contains_any(probe, ".,")} - {None}
        return marks.pop() if len(marks) == 1 else None


def unique_names(schema: pa.Schema) -> list[str]:
    """Return the names trimmed, and made up where one is blank or repeated."""
    names: dict[str, None] = {}
    for position, typed in enumerate(schema.names, 1):
        name = typed.strip() or f"column{position}"
        while name in names:
            name = f"{name}.{position}"
        names[name] = None
    return list(names)


def refuse_text_options(reading: Reading, name: str) -> None:
    for entry in options_of(Reading):
        is_set = getattr(reading, entry.name) != getattr(Reading, entry.name)
        if is_set and entry.name not in ("decimal", "na"):
            raise UserError(f"{name} is no text file, so {option(entry.name)} is idle. Remove it.")
