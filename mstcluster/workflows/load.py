"""The start of every command: from sources and options to prepared rows."""

from dataclasses import dataclass

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.data.dataset import Dataset, fit_dataset
from mstcluster.data.survey import Input, open_input
from mstcluster.engines.engine import Engine
from mstcluster.errors import UserError, quoted
from mstcluster.features.choose import candidates, choose_features, match_request
from mstcluster.features.encode import encode
from mstcluster.features.preparation import Feature, Preparation
from mstcluster.settings import Columns, Features, Reading
from mstcluster.tables.read import read_table
from mstcluster.tables.sources import Source, find_sources
from mstcluster.tables.table import Table


@dataclass(frozen=True)
class Job:
    engine: Engine
    sources: list[Source]
    reading: Reading


@dataclass(frozen=True)
class Loaded:
    dataset: Dataset
    left_out: dict[str, str]
    weights: str | None = None
    truth: str | None = None


def load(job: Job, settings: Features, salt: int, added: Columns | None = None) -> Loaded:
    def interest(names: list[str]) -> dict[str, bool]:
        request = match_request(settings, names)
        return {name: name in request.categorical for name in candidates(request, names)}

    with watch.stage("read"):
        source = open_input(job.engine, job.sources, job.reading, interest)
        if added:
            require_free_names(source, added)
        survey = source.survey
        request = match_request(settings, survey.names)
        unnamed = {
            name
            for name, typed in zip(survey.names, survey.schema.names, strict=True)
            if not typed.strip()
        }
        choice = choose_features(survey.profiles, survey.names, request, settings.metric, unnamed)
        dataset = fit_dataset(source, choice.features, request.weights, settings, salt)
    return Loaded(dataset, choice.left_out, request.weights, request.truth)


def require_free_names(source: Input, added: Columns) -> None:
    for name, option in ((added.label, "--label-column"), (added.distance, "--distance-column")):
        if name in source.survey.names:
            raise UserError(
                f"The input already has a column {quoted(name)}. Rename ours with {option}."
            )


def read_centers(path: str, dataset: Dataset, decimal: str | None) -> Floats:
    """Starting centers from any table that has the features, as points."""
    preparation = dataset.preparation
    table = read_table(find_sources(path)[0], Reading(decimal=decimal))
    values, gaps = encode(table, _as_written(preparation, table))
    if gaps.any() or not table.rows:
        raise UserError(f"--init-file {path} is empty or has missing values. Give whole centers.")
    return preparation.from_units(values)


def center_values(dataset: Dataset, centers: Floats, rows: Ints | None) -> Floats:
    """Centers in the user's units. One that is a row has that row's very values."""
    values = dataset.preparation.to_units(centers)
    if rows is None:
        return values
    features, source = dataset.preparation.features, dataset.source

    def fetch(table: Table, first_row: int) -> tuple[Ints, Floats]:
        here = np.flatnonzero((rows >= first_row) & (rows < first_row + table.rows))
        return here, encode(table, features)[0][rows[here] - first_row] if len(here) else values[:0]

    for here, exact in dataset.engine.gather(
        "Fetching centers", fetch, source.tables, source.first_rows
    ):
        values[here] = np.where(np.isnan(exact), values[here], exact)
    return values


def _as_written(preparation: Preparation, table: Table) -> tuple[Feature, ...]:
    """A centers file gives a category as the shares of its levels, each in a column."""
    features: list[Feature] = []
    for feature in preparation.features:
        by_level = feature.levels and feature.value_names[0] in table.positions
        features += map(Feature, feature.value_names) if by_level else [feature]
    return tuple(features)
