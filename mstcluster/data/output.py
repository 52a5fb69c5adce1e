"""The tables that commands write: the input with its labels, and tables of our own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import or_
from pathlib import Path
from uuid import uuid4

import numpy as np
import pyarrow as pa

from mstcluster.arrays import Ints
from mstcluster.data.survey import Input
from mstcluster.engines.engine import Partitioned
from mstcluster.errors import UserError
from mstcluster.tables.column_types import Holds, find_types, typed
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.parts import conform
from mstcluster.tables.staging import MARKER, Destination
from mstcluster.tables.table import Table
from mstcluster.tables.write import adapted, without_formulas, write_table


@dataclass(frozen=True)
class Additions:
    """The columns to add to a table, for those of its rows that have a cluster."""

    cells: pa.Table
    indices: Ints | None  # of these rows in the table; None if they are all, in order

    def for_all(self, row_count: int) -> pa.Table:
        if self.indices is None:
            return self.cells
        picks = np.full(row_count, -1)
        picks[self.indices] = np.arange(len(self.indices))
        return self.cells.take(pa.array(picks, mask=picks < 0))


def write_own_table(cells: pa.Table, target: Destination, source: Input) -> None:
    """Write a table that we made, with the input's separator, decimal mark and encoding."""
    with target.open() as file:
        cells = cells if target.form.is_parquet else without_formulas(cells)
        write_table(cells, file, target.form, replace(_dialect(target, source), header=True))


def added_table(source: Input, additions: Partitioned[Additions]) -> pa.Table:
    """Return the added columns alone, for every row of the input."""
    row_counts = list(map(len, source.rows))
    return pa.concat_tables(additions.gather("Labelling", Additions.for_all, row_counts))


def write_rows(target: Destination, source: Input, additions: Partitioned[Additions]) -> None:
    """Write the input with its added columns: as one file, or on Dask as a folder of parts."""
    form, is_text = target.form, source.survey.dialect is not None
    types = _types(source) if form.is_parquet and is_text else {}
    extend = partial(_extended, source.survey.schema, types)
    dialect, folder = _dialect(target, source), target.draft
    if source.tables.engine.in_memory:
        cells = extend(source.tables.whole, additions.whole)
        with target.open() as file:
            write_table(cells, file, form, dialect, source.survey.codec)
        return
    assert folder is not None
    paths = [folder / f"part-{n:05}{form.suffix}{form.packing}" for n in range(len(source.tables))]
    write = partial(write_table, form=form, dialect=dialect, codec=source.survey.codec)
    source.tables.gather("Writing", partial(_write_part, extend, write), additions, paths)
    for leftover in set(folder.iterdir()) - {*paths, folder / MARKER}:  # of a worker that died
        leftover.unlink()


def _dialect(target: Destination, source: Input) -> Dialect:
    return adapted(source.survey.dialect or Dialect(), target.form, source.survey.name)


def _extended(
    schema: pa.Schema, types: dict[str, Holds], table: Table, additions: Additions
) -> pa.Table:
    cells = conform(table, schema)
    if types:
        converted = [typed(table, name, holds) for name, holds in types.items()]
        columns = [cells[n] if column is None else column for n, column in enumerate(converted)]
        cells = pa.table(columns, names=list(types))
    added = additions.for_all(table.rows)
    for name, column in zip(added.column_names, added.columns, strict=True):
        cells = cells.append_column(name, column)
    return cells


def _types(source: Input) -> dict[str, Holds]:
    by_partition = source.tables.gather("Finding types", find_types)
    return {
        name: reduce(or_, (types[name] for types in by_partition)) for name in source.survey.names
    }


def _write_part(
    extend: Callable[..., pa.Table],
    write: Callable[..., None],
    table: Table,
    additions: Additions,
    path: Path,
) -> None:
    """Write one part. A retry may overlap the first try, so each has its own draft."""
    if not path.parent.is_dir():
        raise UserError("The workers cannot see the output folder. Write to a shared disk.")
    draft = path.with_name(f".{uuid4().hex}")
    with draft.open("wb") as file:
        write(extend(table, additions), file)
    draft.replace(path)
