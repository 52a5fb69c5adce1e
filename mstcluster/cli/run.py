"""One run of a command: its input, its staged outputs and its report. This loads the libraries."""

import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

import click
import pyarrow as pa

from mstcluster import watch
from mstcluster.cli import STARTED
from mstcluster.cli.given import Options, reading_from, uses_dask
from mstcluster.engines.engine import open_engine
from mstcluster.report.as_json import run_json
from mstcluster.report.terminal import TerminalWatch, console_on, show_facts
from mstcluster.resources import available_cores, use_threads
from mstcluster.tables.sources import Source, find_sources, split_suffix
from mstcluster.tables.staging import Destination, Outputs, is_standard_output, is_stream
from mstcluster.tables.write import format_of
from mstcluster.workflows.load import Job
from mstcluster.workflows.output import Target

CHECK_FAILED = 1


@dataclass
class Run:
    options: Options
    sources: list[Source]
    outputs: Outputs
    stack: ExitStack

    @cached_property
    def job(self) -> Job:
        name = "dask" if uses_dask(self.options) else "memory"
        engine = self.stack.enter_context(open_engine(name, self.options.get("scheduler")))
        return Job(engine, self.sources, reading_from(self.options))

    def table(self, name: str | None, renews: str | None = None) -> Target | None:
        return Target(self.outputs.reserve(name, renews=renews), format_of(name)) if name else None

    def file(self, name: str | None, renews: str | None = None) -> Destination | None:
        return self.outputs.reserve(name, renews=renews) if name else None

    def main_output(self, role: str) -> str:
        """-o, or `data.ROLE.csv` in the current folder. A stream has no name to build on."""
        if self.options["output"] or self.sources[0].is_stream:
            return self.options["output"] or "-"
        return f"{_stem(self.options['source'])}.{role}{self._input_suffix}"

    def rows_target(self) -> Target:
        name, is_folder = self.main_output("clustered"), uses_dask(self.options)
        if is_folder and not self.options["output"] and name != "-":
            name = name.removesuffix(self._input_suffix)
        form = format_of(name)
        if not form.suffix and not is_stream(name):
            form = replace(form, suffix=self._input_suffix)
        return Target(self.outputs.reserve(name, is_folder), form)

    def beside(self, target: Target, role: str) -> str | None:
        if target.destination.draft is None:
            return None
        stem = target.form.stem.removesuffix(".clustered")
        return str(
            PurePath(target.destination.name).with_name(f"{stem}.{role}{target.form.suffix}")
        )

    def plot(self, destination: Destination | None, drawing: str, result: object) -> None:
        if destination:
            # It would grumble about a read-only home.
            logging.getLogger("matplotlib").setLevel(logging.ERROR)
            from mstcluster.report import plots

            with destination.open() as file:
                plots.save(getattr(plots, drawing), result, file, destination.name[-3:].lower())

    def finish(self, report: ModuleType, *result: Any, passed: bool = True) -> None:
        """Put the outputs in place, unless a check failed, and print the report."""
        written = [d.name for d in self.outputs.destinations if d.draft and passed]
        if passed:
            with watch.stage("write"):
                self.outputs.publish()
        taken = any(destination.place is None for destination in self.outputs.destinations)
        stream = sys.stderr if taken else sys.stdout
        if self.options["as_json"]:
            print(
                run_json(report.document(*result), written, time.perf_counter() - STARTED),
                file=stream,
            )
        elif not (self.options["quiet"] and passed):
            console = console_on(stream)
            report.summary(console, *result)
            if self.outputs.destinations and (written or not passed):
                show_facts(
                    console, [("Wrote", ", ".join(written) or "nothing, because a check failed")]
                )
        stream.flush()
        if not passed:
            raise click.exceptions.Exit(CHECK_FAILED)

    @cached_property
    def _input_suffix(self) -> str:
        suffix = split_suffix(self.sources[0].name)[1]
        if suffix != ".csv" and self.sources[0].is_parquet():
            return ".parquet"
        return ".tsv" if suffix == ".tsv" else ".csv"


@contextmanager
def start(options: Options, *other_inputs: str | None) -> Iterator[Run]:
    threads = options["threads"] or available_cores()
    use_threads(threads)
    pa.set_cpu_count(threads)
    sources = find_sources(options["source"])
    names = [
        options["source"],
        *filter(None, other_inputs),
        *(source.location for source in sources),
    ]
    inputs = [Path("/dev/stdin" if name == "-" else name) for name in names if "://" not in name]
    with ExitStack() as stack:
        shown = watch.Watch() if _is_silent(options, sources[0]) else TerminalWatch()
        stack.enter_context(watch.watching(shown))
        yield Run(options, sources, stack.enter_context(Outputs(inputs)), stack)


def _is_silent(options: Options, source: Source) -> bool:
    """When a table takes standard output, the JSON has standard error to itself."""
    names = [options.get(key) for key in ("centers", "edges", "save_model")]
    names.append(options.get("output") or ("-" if source.is_stream else None))
    return options["quiet"] or (
        options["as_json"] and any(map(is_standard_output, filter(None, names)))
    )


def _stem(source: str) -> str:
    """The file's name, or for a glob the nearest folder's."""
    path = PurePath(source.partition("?")[0] if "://" in source else Path(source).absolute())
    while re.search(r"[*?[]", path.name) and not Path(path).exists():
        path = path.parent
    return split_suffix(path.name)[0] or "data"
