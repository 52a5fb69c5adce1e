"""The first pass: how many rows each table has, whether they agree, and what their columns hold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate

import pyarrow as pa

from mstcluster.engines.engine import Engine, Parts
from mstcluster.errors import UserError
from mstcluster.features.profile import Profile, profile_column
from mstcluster.resources import in_threads
from mstcluster.settings import Reading
from mstcluster.tables.dialect import Dialect
from mstcluster.tables.read import require_same_columns
from mstcluster.tables.sources import Source
from mstcluster.tables.table import Table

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
class Input:
    engine: Engine
    tables: Parts
    first_rows: list[int]
    survey: Survey
    files: int


def open_input(
    engine: Engine, sources: list[Source], reading: Reading, interest: Interest
) -> Input:
    tables = engine.read(sources, reading)
    surveys = engine.gather("Reading", partial(_survey, interest), tables)
    whole = reduce(_combined, surveys)
    if not whole.rows:
        raise UserError(f"{whole.name} has a header but no rows. Give a table with some rows.")
    return Input(
        engine,
        tables,
        [0, *accumulate(survey.rows for survey in surveys[:-1])],
        whole,
        len(sources),
    )


def profile_all(source: Input) -> dict[str, Profile]:
    every = partial(_survey, lambda names: dict.fromkeys(names, False))
    return reduce(_combined, source.engine.gather("Finding types", every, source.tables)).profiles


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
