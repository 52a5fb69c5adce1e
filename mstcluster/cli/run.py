"""One run of a command: its input, its staged outputs and its printed report."""

import json
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, TextIO

import click

from mstcluster import watch
from mstcluster.cli import STARTED
from mstcluster.cli.options import Values
from mstcluster.cli.process import CHECK_FAILED, PIPE_CLOSED, do_without_pandas
from mstcluster.errors import UserError, without_secrets
from mstcluster.library.spelling import as_flag
from mstcluster.report.progress import TerminalWatch
from mstcluster.report.value import Facts, Report
from mstcluster.settings.jobs import options_for
from mstcluster.tables.formats import format_of, picture_kind
from mstcluster.tables.listing import Listing, find_files
from mstcluster.tables.staging import (
    Destination,
    Outputs,
    input_suffix,
    is_standard_output,
    is_stream,
)

if TYPE_CHECKING:
    from mstcluster.library.result import Result

NAMES_OF_OUTPUTS = ("output", "centers", "edges", "save_model", "profile", "report")


@dataclass
class Invocation:
    values: Values
    listing: Listing
    outputs: Outputs

    def keywords(self, job: str) -> Values:
        """The values of the job's own options. Naming an added column has it checked early."""
        keywords = {name: self.values.get(name) for name in options_for(job)}
        if "label_column" in keywords:
            keywords["label_column"] = keywords["label_column"] or "cluster"
        return keywords

    def file(self, key: str, renews: str | None = None) -> Destination | None:
        name = self.values[key]
        return self.outputs.reserve(name, renews=renews) if name else None

    def table(self, name: str | None, renews: str | None = None) -> Destination | None:
        return self.outputs.reserve_table(name, renews) if name else None

    def plot(self) -> Destination | None:
        if self.values["plot"]:
            picture_kind(self.values["plot"])
        return self.file("plot")

    def page(self) -> Destination | None:
        name = self.values["report"]
        if name and PurePath(name).suffix.lower() not in (".html", ".htm") and not is_stream(name):
            raise UserError(f"The report '{name}' would be a web page. End its name in .html.")
        return self.file("report")

    def main_output(self, role: str, is_folder: bool = False) -> str:
        """-o, or `data.ROLE.csv` in the current folder. A stream has no name to build on."""
        if self.values["output"] or self.listing.files[0].is_stream:
            return self.values["output"] or "-"
        suffix = "" if is_folder else input_suffix(self.listing)
        return f"{_stem(self.listing.given)}.{role}{suffix}"

    def rows(self) -> Destination:
        is_folder = _uses_dask(self.values)
        name = self.main_output("clustered", is_folder)
        return self.outputs.reserve_rows(name, self.listing, is_folder)

    def beside(self, rows: Destination, role: str) -> str | None:
        if rows.draft is None:
            return None
        stem = rows.form.stem.removesuffix(".clustered")
        return str(PurePath(rows.name).with_name(f"{stem}.{role}{rows.form.suffix}"))

    def finish(self, result: "Result", passed: bool = True, is_gate: bool = True) -> None:
        """Put the outputs in place, unless a gate failed. They stay once the report is printed."""
        destinations, publishes = self.outputs.destinations, passed or not is_gate
        stream = sys.stderr if any(d.location is None for d in destinations) else sys.stdout
        with watch.stage("write"):
            self.outputs.sync()
        with _failing_to_print(), self.listing.unchanged():  # rich already touches the stream
            text = self._report(result, passed, publishes, stream)
        with self.outputs.publishing() if publishes else nullcontext(), _failing_to_print():
            was_read = _print(text, stream)
        if not passed:
            raise click.exceptions.Exit(CHECK_FAILED)
        if not was_read:
            raise click.exceptions.Exit(PIPE_CLOSED)

    def _report(self, result: "Result", passed: bool, publishes: bool, stream: TextIO) -> str:
        written = [d.name for d in self.outputs.destinations if d.draft and publishes]
        if self.values["json"]:
            facts = result.to_dict()
            facts["files"] = written
            facts["seconds"]["total"] = watch.current().elapsed()
            return json.dumps(facts, indent=2, allow_nan=False) + "\n"
        if self.values["quiet"] and passed:
            return ""
        from mstcluster.report.terminal import as_text

        text = result.summary(stream, as_flag)
        if self.outputs.destinations and (written or not passed):
            wrote = Facts([("Wrote", ", ".join(written) or "nothing, because a check failed")])
            text += as_text(Report(blocks=[wrote]), as_flag, stream)
        return text


@contextmanager
def start(values: Values, *other_inputs: str | None) -> Iterator[Invocation]:
    for chatty in ("distributed", "matplotlib"):
        logging.getLogger(chatty).setLevel(logging.CRITICAL)
    if str(values["threads"]).isdecimal():
        os.environ["OMP_NUM_THREADS"] = values["threads"]  # Arrow sizes its own pool by this
    listing = find_files(values["source"])
    if not (_uses_dask(values) or _may_need_pandas(listing)):
        do_without_pandas()
    record = watch.Watch() if _is_silent(values, listing) else TerminalWatch(as_flag)
    record.started = STARTED
    with watch.watching(record), Outputs(listing, *filter(None, other_inputs)) as outputs:
        yield Invocation(values, listing, outputs)


def save_each(*outputs: tuple[Destination | None, Callable[[Destination], None]]) -> None:
    """Those that were asked for."""
    for destination, save in outputs:
        if destination:
            save(destination)


def _print(text: str, stream: TextIO) -> bool:
    """Return False if the reader, such as `head`, has seen enough. That costs no files."""
    try:
        if text:
            stream.write(text)
        stream.flush()
    except BrokenPipeError:
        return False
    return True


@contextmanager
def _failing_to_print() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Cannot print the report: {error.strerror}. Nothing was replaced."
        ) from error


def _may_need_pandas(listing: Listing) -> bool:
    """Arrow needs it to spell out a time in nanoseconds, which only Parquet can hold."""
    first, *others = listing.files
    if first.is_stream or first.system or format_of(first.name).packing:
        return True
    if not first.is_parquet() or others:
        return first.is_parquet()
    from mstcluster.tables.parquet_reader import has_nanoseconds

    return has_nanoseconds(first)


def _uses_dask(values: Values) -> bool:
    return str(values["engine"]).lower() == "dask" or bool(values.get("scheduler"))


def _is_silent(values: Values, listing: Listing) -> bool:
    """When a table takes standard output, the JSON has standard error to itself."""
    names = [values[key] for key in NAMES_OF_OUTPUTS if values.get(key)]
    if listing.files[0].is_stream and not values.get("output"):
        names.append("-")
    return values["quiet"] or (values["json"] and any(map(is_standard_output, names)))


def _stem(source: str) -> str:
    """The file's name, or for a glob the nearest folder's."""
    is_url = "://" in source
    path = PurePath(without_secrets(source).split("::")[0] if is_url else Path(source).absolute())
    while re.search(r"[*?[]", path.name) and not Path(path).exists():
        path = path.parent
    return format_of(path.name).stem.strip(":") or "data"
