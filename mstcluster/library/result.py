"""What every result can do: show itself, give its facts, and write its files."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Generic, NoReturn, Protocol, Self, TextIO, TypeVar

import pyarrow as pa

from mstcluster import watch
from mstcluster.data.output import write_own_table
from mstcluster.data.survey import Input
from mstcluster.errors import Speller, as_keyword
from mstcluster.library.context import Context
from mstcluster.library.spelling import (
    as_flag,
    command_line,
    python_call,
    repeatable,
    without_folders,
)
from mstcluster.model.checks import Check
from mstcluster.report.as_json import plain_data
from mstcluster.report.value import CommandLine, Picture, Report
from mstcluster.settings.declare import Given
from mstcluster.tables.formats import picture_kind
from mstcluster.tables.staging import OutputPath, Outputs, staged

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

STAGES = ("read", "seed", "fit", "score", "write")
FILE_OPTIONS = {"model", "match", "init_file"}


class Run(Protocol):
    @property
    def source(self) -> Input: ...


J = TypeVar("J", bound=Run)


class Result(Generic[J]):
    def __init__(self, context: Context, run: J) -> None:
        self._context, self._run, self._source = context, run, run.source
        self._seconds = context.record.elapsed()

    def __repr__(self) -> str:
        return self.summary().rstrip()

    def _repr_html_(self) -> str:
        from mstcluster.report.page import as_fragment

        return as_fragment(self._report, as_keyword)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "A result holds its input, so it cannot be pickled. "
            "Pickle its model, its tables or its to_dict() instead."
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def passed(self) -> bool:
        """Whether every check and gate passed, if there were any."""
        return all(check.passed for check in self._checks)

    def close(self) -> None:
        """Release Dask's scratch folder or connection now. In memory there is nothing to do."""
        self._context.close()

    def summary(self, stream: TextIO | None = None, speller: Speller = as_keyword) -> str:
        """Return the text that the command prints, in the width and colours of `stream`."""
        from mstcluster.report.terminal import as_text

        return as_text(self._report, speller, stream)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that the command prints as JSON."""
        with self._context.working():
            facts = plain_data(self._report.data, as_flag)
            record = self._context.record
        seconds = {stage: record.seconds[stage] for stage in STAGES} | {"total": self._seconds}
        run = {"files": [], "warnings": record.warnings, "seconds": seconds}
        return facts | plain_data(run, as_flag)

    @cached_property
    def _report(self) -> Report:
        with self._context.working():
            return self._make_report()

    @cached_property
    def _checks(self) -> list[Check]:
        return []

    def _make_report(self) -> Report:
        raise NotImplementedError

    def _command(self, lead: str, command: str, given: Given) -> CommandLine:
        listing = self._context.listing

        def line(shown: Callable[[Any], Any]) -> str:
            files = {name: shown(given[name]) for name in given.keys() & FILE_OPTIONS}
            if not listing:
                return python_call(command, given | files)
            return command_line(command, shown(listing.given), given | files)

        text = line(lambda path: path)
        lead += ", with URL set to the input:" if '"$URL"' in text else ":"
        return CommandLine(lead, text, line(without_folders))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._context.working(), watch.stage("write"):
            yield

    def _save_table(self, make: Callable[[], pa.Table], path: OutputPath) -> None:
        with staged(path, self._context.listing, Outputs.reserve_table) as target:
            cells = self._made(make)
            with self._writing():
                write_own_table(cells, target, self._source)

    def _frame(self, make: Callable[[], pa.Table]) -> pd.DataFrame:
        return self._made(make).to_pandas(use_threads=False)

    def _made(self, make: Callable[[], pa.Table]) -> pa.Table:
        with self._context.working():
            return make()

    def _draw(self, figure: Figure) -> None:
        raise NotImplementedError

    def _save_plot(self, path: OutputPath) -> None:
        from mstcluster.report.plots import picture

        with staged(path, self._context.listing) as destination, self._writing():
            content = picture(self._draw, picture_kind(destination.name))
            with destination.open() as file:
                file.write(content)

    def _picture(self, description: str, draw: Callable[[Figure], None] | None = None) -> Picture:
        from mstcluster.report.plots import picture

        return Picture(picture(draw or self._draw, "svg", for_page=True), description)

    def _picture_and_report(self, description: str) -> Report:
        return Report(blocks=[self._picture(description)]) + self._report

    def _save_page(self, make: Callable[[], Report], path: OutputPath) -> None:
        from mstcluster.report.page import as_page

        given = repeatable(self._context.given)
        with staged(path, self._context.listing) as destination, self._context.working():
            repeat = self._command("To repeat this", self._context.command, given)
            page = make() + Report(blocks=[repeat])
            name = self._source.survey.name
            page = replace(page, title=page.title.replace(name, PurePath(name).name))
            text = as_page(page, as_flag if self._context.listing else as_keyword)
            with destination.open() as file:
                file.write(text.encode())
