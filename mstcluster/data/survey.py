"""The first pass: how many rows each table has, whether they agree, and what their columns hold."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate
from typing import Any

import pyarrow as pa

from mstcluster import watch
from mstcluster.engines.engine import Engine, Partitioned
from mstcluster.errors import UserError, option
from mstcluster.features.contents import Profile, profile_column
from mstcluster.settings.inputs import Reading
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.frames import table_from
from mstcluster.tables.listing import Listing, find_files
from mstcluster.tables.pieces import pieces_of
from mstcluster.tables.read import concatenate, read_table, require_same_columns
from mstcluster.tables.table import Table
from mstcluster.threads import in_threads
from mstcluster.wording import quoted

# From a table's names to the columns worth profiling, and whether each is a category.
Interest = Callable[[list[str]], dict[str, bool]]


@dataclass(frozen=True)
class Survey:
    name: str
    rows: int
    schema: pa.Schema
    names: list[str]
    dialect: Dialect | None
    notes: list[str]
    profiles: dict[str, Profile]


@dataclass(frozen=True)
class Origin:
    """Where the rows come from, and where they are to be worked on."""

    data: Any  # a listing of files, or the caller's frame or array
    reading: Reading
    engine: Engine
    reserved: dict[str, str]  # names that no column may have, and the option that changes each


@dataclass(frozen=True)
class Input:
    tables: Partitioned[Table]
    first_rows: list[int]
    survey: Survey
    listing: Listing | None


def open_input(origin: Origin, interest: Interest) -> Input:
    tables = _tables(origin)
    surveys = tables.gather("Reading", partial(_survey, interest))
    whole = reduce(_combined, surveys)
    if not whole.rows:
        raise UserError(f"{whole.name} has a header but no rows. Give a table with some rows.")
    require_free_names(whole, origin.reserved)
    first_rows = [0, *accumulate(survey.rows for survey in surveys[:-1])]
    return Input(
        tables, first_rows, whole, origin.data if isinstance(origin.data, Listing) else None
    )


def require_free_names(survey: Survey, reserved: dict[str, str]) -> None:
    for name, renaming in reserved.items():
        if name in survey.names:
            raise UserError(
                f"The input already has a column {quoted(name)}. "
                f"Rename ours with {option(renaming)}."
            )


def small_table(data: Any, reading: Reading) -> Table:
    if isinstance(data, str | os.PathLike):
        return concatenate(
            [read_table(file, reading) for file in find_files(os.fsdecode(data)).files]
        )
    return table_from(data, reading)


def profile_all(source: Input) -> dict[str, Profile]:
    every = partial(_survey, lambda names: dict.fromkeys(names, False))
    return reduce(_combined, source.tables.gather("Finding types", every)).profiles


def _tables(origin: Origin) -> Partitioned[Table]:
    if not isinstance(origin.data, Listing):
        return Partitioned.of(table_from(origin.data, origin.reading))
    engine, sources, reading = origin.engine, origin.data.files, origin.reading
    if not engine.in_memory:
        pieces = [piece for source in sources for piece in pieces_of(source, reading)]
        return Partitioned(engine, list(map(engine.defer, pieces)))
    with watch.current().progress("Reading", None):
        return Partitioned.of(
            concatenate(in_threads(partial(read_table, reading=reading), sources))
        )


def _survey(interest: Interest, table: Table) -> Survey:
    wanted = interest(list(table.positions))
    profiles = in_threads(lambda name: profile_column(table, name, wanted[name]), list(wanted))
    return Survey(
        table.name,
        table.rows,
        table.cells.schema,
        list(table.positions),
        table.dialect and table.output_dialect(),
        table.notes,
        dict(zip(wanted, profiles, strict=True)),
    )


def _combined(first: Survey, other: Survey) -> Survey:
    schema = require_same_columns((first.name, first.schema), (other.name, other.schema))
    profiles = {name: profile + other.profiles[name] for name, profile in first.profiles.items()}
    return replace(first, rows=first.rows + other.rows, schema=schema, profiles=profiles)
