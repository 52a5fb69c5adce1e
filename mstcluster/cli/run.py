"""One run of a command: its input, its staged outputs and its printed report."""

import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

import mstcluster
from mstcluster import watch
from mstcluster.cli import CHECK_FAILED, PIPE_CLOSED, STARTED
from mstcluster.cli.files import reserve_all
from mstcluster.cli.options import Values
from mstcluster.errors import UserError
from mstcluster.jobs.rules import plan_for
from mstcluster.library.spelling import as_flag
from mstcluster.report.progress import TerminalWatch
from mstcluster.report.value import Facts, Report
from mstcluster.settings.commands import CHECK, accept, options_for
from mstcluster.settings.declare import Command
from mstcluster.tables.formats import format_of
from mstcluster.tables.listing import Listing, find_files
from mstcluster.tables.staging import Destination, Outputs, is_standard_output

if TYPE_CHECKING:
    from mstcluster.library.result import Result


def run_command(command: Command, values: Values) -> None:
    """Reserve the outputs, call the library's function of that name, and save its result."""
    listing, model = find_files(values["source"]), values.get("model")
    uses_dask = str(values["engine"]).lower() == "dask" or bool(values.get("scheduler"))
    _set_up_libraries(values, listing, uses_dask)
    record = watch.Watch() if _is_silent(command, values, listing) else TerminalWatch(as_flag)
    record.started = STARTED
    inputs = filter(None, [model, values.get("match"), values.get("init_file")])
    with watch.watching(record), Outputs(listing, *inputs) as outputs:
        owner = mstcluster if model is None else mstcluster.load_model(model)
        files = reserve_all(outputs, command, values, listing, uses_dask)
        keywords = _keywords(command, values, files)
        if not (model or values.get("match")):  # refuse a usage error before the slow imports
            plan_for(command.name, accept(command.name, keywords))
        with getattr(owner, command.name)(listing, **keywords) as result:
            publishes = result.passed or command is CHECK  # whose page shows what failed
            for output in reversed(command.outputs):
                if publishes and output.name in files:
                    attrgetter(output.saver)(result)(files[output.name])
            _finish(result, values, listing, outputs, publishes)


def _keywords(command: Command, values: Values, files: dict[str, Destination]) -> Values:
    keywords = {name: values.get(name) for name in options_for(command.name)}
    if "label_column" in keywords:  # naming it has the library check early that it is free
        keywords["label_column"] = keywords["label_column"] or "cluster"
    if "edges" in keywords:
        keywords["edges"] = "edges" in files
    if model := files.get("save_model"):
        renews = values["match"] and model.location == Path(values["match"]).resolve()
        keywords |= {"model": True, "renew": bool(renews)}
    return keywords


def _finish(
    result: "Result", values: Values, listing: Listing, outputs: Outputs, publishes: bool
) -> None:
    """Put the outputs in place and print the summary. If printing fails, they are taken back."""
    stream = sys.stderr if any(d.location is None for d in outputs.destinations) else sys.stdout
    with watch.stage("write"):
        outputs.sync()
    with _failing_to_print(), listing.unchanged():  # rich already touches the stream
        text = _summary(result, values, outputs, publishes, stream)
    with outputs.publishing() if publishes else nullcontext(), _failing_to_print():
        was_read = _print(text, stream)
    if not result.passed:
        raise click.exceptions.Exit(CHECK_FAILED)
    if not was_read:
        raise click.exceptions.Exit(PIPE_CLOSED)


def _summary(
    result: "Result", values: Values, outputs: Outputs, publishes: bool, stream: TextIO
) -> str:
    written = [d.name for d in outputs.destinations if d.draft and publishes]
    if values["json"]:
        facts = result.to_dict()
        facts["files"] = written
        facts["seconds"]["total"] = watch.current().elapsed()
        return json.dumps(facts, indent=2, allow_nan=False) + "\n"
    if values["quiet"] and result.passed:
        return ""
    from mstcluster.report.terminal import as_text

    text = result.summary(stream, as_flag)
    if outputs.destinations and (written or not result.passed):
        wrote = Facts([("Wrote", ", ".join(written) or "nothing, because a check failed")])
        text += as_text(Report(blocks=[wrote]), as_flag, stream)
    return text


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


def _is_silent(command: Command, values: Values, listing: Listing) -> bool:
    """Hide progress and warnings under -q, and where the JSON needs standard error to itself."""
    names = [values[output.name] for output in command.outputs if values[output.name]]
    if listing.files[0].is_stream and not values.get("output"):
        names.append("-")
    return values["quiet"] or (values["json"] and any(map(is_standard_output, names)))


def _set_up_libraries(values: Values, listing: Listing, uses_dask: bool) -> None:
    for chatty in ("distributed", "matplotlib"):
        logging.getLogger(chatty).setLevel(logging.CRITICAL)
    if str(values["threads"]).isdecimal():
        os.environ["OMP_NUM_THREADS"] = values["threads"]  # Arrow sizes its own pool by this
    owns_process = click.get_current_context().obj
    if owns_process and not (uses_dask or _may_need_pandas(listing)):
        sys.meta_path.insert(0, _NoPandas())


class _NoPandas:
    """Hides pandas, which Arrow would import only to ask whether a value is one of its own."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def _may_need_pandas(listing: Listing) -> bool:
    """Tell whether the input may have times in nanoseconds, which Arrow needs pandas to print."""
    first, *others = listing.files
    if first.is_stream or first.system or format_of(first.name).packing:
        return True
    if not first.is_parquet() or others:
        return first.is_parquet()
    from mstcluster.tables.parquet_reader import has_nanoseconds

    return has_nanoseconds(first)
