"""The start of every command: from sources and options to prepared rows."""

from dataclasses import dataclass

import pyarrow as pa

from mstcluster import watch
from mstcluster.data.dataset import Dataset, fit_dataset
from mstcluster.data.survey import Input, open_input
from mstcluster.engines.engine import Engine
from mstcluster.errors import UserError, quoted
from mstcluster.features.choose import candidates, choose_features, match_request
from mstcluster.settings import Columns, Features, Reading
from mstcluster.tables.sources import Source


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
    pa.default_memory_pool().release_unused()  # the fit is when memory peaks
    return Loaded(dataset, choice.left_out, request.weights, request.truth)


def require_free_names(source: Input, added: Columns) -> None:
    for name, option in ((added.label, "--label-column"), (added.distance, "--distance-column")):
        if name in source.survey.names:
            raise UserError(
                f"The input already has a column {quoted(name)}. Rename ours with {option}."
            )
