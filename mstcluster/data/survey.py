"""The first pass: how many rows each table has, whether they agree, and what their columns hold."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial, reduce
from itertools import accumulate, pairwise
from operator import add
from typing import Any

import pyarrow as pa

from mstcluster import watch
from mstcluster.engines.engine import Engine, Partitioned
from mstcluster.errors import UserError, option
from mstcluster.features.contents import Contents, Look, contents_of
from mstcluster.points.partition import RowNumbers
from mstcluster.reasons import Reason
from mstcluster.settings.inputs import Reading
from mstcluster.settings.results import AddedColumn
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.frames import table_from
from mstcluster.tables.listing import Listing, find_files
from mstcluster.tables.parts import common_dialect, common_schema
from mstcluster.tables.read import read_files
from mstcluster.tables.table import Table
from mstcluster.threads import in_threads
from mstcluster.wording import quoted

# From a table's names to the columns worth a look, and what to look for in each.
Interest = Callable[[list[str]], dict[str, Look]]


@dataclass(frozen=True)
class Survey:
    name: str
    rows: int
    blank_rows: int
    schema: pa.Schema
    names: list[str]
    dialect: Dialect | None
    codec: str | None
    notes: list[str]
    indexes: dict[str, Reason]
    is_array: bool
    contents: dict[str, Contents]

    @cached_property
    def typed(self) -> dict[str, str]:
        """Map each column's name to that name as the file has it."""
        return dict(zip(self.names, self.schema.names, strict=True))


@dataclass(frozen=True)
class Origin:
    """Where the rows come from, and where they are to be worked on."""

    data: Any  # a listing of files, or the caller's frame or array
    reading: Reading
    engine: Engine
    reserved: dict[AddedColumn, str]  # the names of ours, which no column of the input may have


@dataclass(frozen=True)
class Input:
    tables: Partitioned[Table]
    rows: list[RowNumbers]  # of each table
    survey: Survey
    listing: Listing | None
    # Of every column of the whole input. Only a description needs them, so they wait for the call.
    all_contents: Callable[[], dict[str, Contents]]


def open_input(origin: Origin, interest: Interest) -> Input:
    tables = _tables(origin)
    surveys = tables.gather("Reading", partial(_survey, interest))
    whole = _combined(surveys)
    if not whole.rows:
        raise UserError(f"There are no rows in {whole.name}. Give a table with some rows.")
    require_free_names(whole, origin.reserved)
    ends = pairwise(accumulate((survey.rows for survey in surveys), initial=0))
    listing = origin.data if isinstance(origin.data, Listing) else None
    rows = [RowNumbers(range(*pair)) for pair in ends]
    return Input(tables, rows, whole, listing, cache(partial(_all_contents, tables, whole)))


def surveyed_again(source: Input, interest: Interest) -> Input:
    surveys = source.tables.gather("Reading", partial(_survey, interest))
    return replace(source, survey=_combined(surveys))


def require_free_names(survey: Survey, reserved: dict[AddedColumn, str]) -> None:
    for column, name in reserved.items():
        if name in survey.names:
            raise UserError(
                f"The input already has a column {quoted(name)}. "
                f"Rename ours with {option(column.option)}."
            )


def small_table(data: Any, reading: Reading) -> Table:
    if isinstance(data, str | os.PathLike):
        return read_files(find_files(os.fsdecode(data)).files, reading)
    return table_from(data, reading)


def _all_contents(tables: Partitioned[Table], survey: Survey) -> dict[str, Contents]:
    rest: dict[str, Look] = {n: "numbers" for n in survey.names if n not in survey.contents}
    if not rest:
        return survey.contents
    found = _combined(tables.gather("Reading", partial(_survey, lambda _: rest)))
    return survey.contents | found.contents


def _tables(origin: Origin) -> Partitioned[Table]:
    data, engine, reading = origin.data, origin.engine, origin.reading
    if not isinstance(data, Listing):
        return Partitioned.of(table_from(data, reading))
    if engine.in_memory:
        with watch.current().progress("Reading", None):
            return Partitioned.of(read_files(data.files, reading))
    from mstcluster.tables.pieces import pieces_of

    return Partitioned(engine, list(map(engine.defer, pieces_of(data.files, reading))))


def _survey(interest: Interest, table: Table) -> Survey:
    wanted = interest(list(table.positions))
    look = partial(contents_of, table)
    found = in_threads(lambda name: look(name, wanted[name]), list(wanted), table.rows)
    return Survey(
        name=table.name,
        rows=table.rows,
        blank_rows=table.blank_rows,
        schema=table.cells.schema,
        names=list(table.positions),
        dialect=table.dialect and table.output_dialect(),
        codec=table.codec,
        notes=table.notes,
        indexes=table.indexes,
        is_array=table.is_array,
        contents=dict(zip(wanted, found, strict=True)),
    )


def _combined(surveys: list[Survey]) -> Survey:
    first, several = surveys[0], len({survey.name for survey in surveys}) > 1
    notes = (f"{n} in {s.name}" if several else n for s in surveys for n in s.notes)
    return replace(
        first,
        schema=common_schema([(survey.name, survey.schema) for survey in surveys]),
        rows=sum(survey.rows for survey in surveys),
        blank_rows=sum(survey.blank_rows for survey in surveys),
        dialect=common_dialect([(survey.name, survey.dialect) for survey in surveys]),
        notes=list(dict.fromkeys(notes)),
        contents={
            name: reduce(add, (survey.contents[name] for survey in surveys))
            for name in first.contents
        },
    )
