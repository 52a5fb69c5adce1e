"""Some of a table's rows, as a table. A column is parsed once, by the whole, and cut when used."""

from dataclasses import replace
from operator import itemgetter, methodcaller

import pyarrow as pa

from mstcluster.arrays import Ints
from mstcluster.tables.numbers import Numbers
from mstcluster.tables.table import Table


class Excerpt(Table):
    def __init__(self, whole: Table, rows: Ints | slice) -> None:
        indices = range(whole.rows)[rows] if isinstance(rows, slice) else rows
        super().__init__(whole.cells, whole.name, whole.locate, whole.reading, whole.dialect)
        self.locate = lambda row: whole.locate(int(indices[row]))
        self.whole, self.count, self.positions = whole, len(indices), whole.positions
        self.blank = None if whole.blank is None else whole.blank[rows]
        self.cut = itemgetter(rows) if isinstance(rows, slice) else methodcaller("take", rows)
        self.columns: dict[str, pa.ChunkedArray] = {}

    @property
    def rows(self) -> int:
        return self.count

    def column(self, name: str) -> pa.ChunkedArray:
        if name not in self.columns:
            self.columns[name] = self.cut(self.whole.column(name))
        return self.columns[name]

    def numbers(self, name: str) -> Numbers:
        """Return these rows of a column as numbers. The count of words is that of the whole."""
        if name not in self._parsed:
            found = self.whole.numbers(name)
            values = None if found.values is None else self.cut(found.values)
            self._parsed[name] = replace(found, values=values, digits=None)
        return self._parsed[name]
