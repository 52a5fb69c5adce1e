"""What every result can do: show itself, give its facts, and write its files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TextIO, TypeVar

import pyarrow as pa

from mstcluster import watch
from mstcluster.data.output import write_own_table
from mstcluster.data.prepare import Prepared
from mstcluster.errors import Speller, as_keyword
from mstcluster.library.context import Context
from mstcluster.library.spelling import as_flag, command_line, python_call
from mstcluster.report.as_json import plain_data
from mstcluster.report.value import Command, Report
from mstcluster.settings.declare import Given
from mstcluster.tables.formats import picture_kind
from mstcluster.tables.staging import Place, staged_file, staged_table

if TYPE_CHECKING:
    import pandas as pd

STAGES = ("read", "seed", "fit", "score", "write")


class Outcome(Protocol):
    @property
    def prepared(self) -> Prepared: ...


J = TypeVar("J", bound=Outcome)


class Result(Generic[J]):
    def __init__(self, context: Context, outcome: J) -> None:
        self._context, self._outcome = context, outcome
        self._seconds = context.record.elapsed()

    def __repr__(self) -> str:
        return self.summary().rstrip()

    def _repr_html_(self) -> str:
        from mstcluster.report.page import as_fragment

        return as_fragment(self._report, as_keyword)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release Dask's scratch folder or connection now. In memory there is nothing to do."""
        self._context.close()

    def summary(self, stream: TextIO | None = None, speller: Speller = as_keyword) -> str:
        """The text that the command prints, in the width and colours of `stream`."""
        from mstcluster.report.terminal import as_text

        return as_text(self._report, speller, stream)

    def to_dict(self) -> dict[str, Any]:
        """The object that the command prints as JSON."""
        facts, record = self._report.data, self._context.record
        seconds = {stage: record.seconds[stage] for stage in STAGES} | {"total": self._seconds}
        run = {"files": [], "warnings": record.warnings, "seconds": seconds}
        return plain_data(facts | run, as_flag)

    @cached_property
    def _report(self) -> Report:
        with self._context.working():
            return self._make_report()

    def _make_report(self) -> Report:
        raise NotImplementedError

    def _command(self, lead: str, job: str, given: Given) -> Command:
        listing = self._context.listing
        line = command_line(job, listing.given, given) if listing else python_call(job, given)
        return Command(
            f"{lead}, with URL set to the input:" if '"$URL"' in line else f"{lead}:", line
        )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._context.working(), watch.stage("write"):
            yield

    def _save_table(self, cells: pa.Table, path: Place) -> None:
        with staged_table(path, self._context.listing) as target, self._writing():
            write_own_table(cells, target, self._outcome.prepared.source)

    def _save_plot(self, drawing: str, path: Place) -> None:
        from mstcluster.report import plots

        with staged_file(path, self._context.listing) as destination, self._writing():
            kind = picture_kind(destination.name)
            with destination.open() as file:
                plots.save(getattr(plots, drawing), self._outcome, file, kind)


def as_frame(cells: pa.Table) -> pd.DataFrame:
    return cells.to_pandas(use_threads=False)
