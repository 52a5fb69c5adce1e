"""What a job runs in: its input, engine, threads and record. A result keeps it for later work."""

import os
import sys
import warnings
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from mstcluster import watch
from mstcluster.data.survey import Origin
from mstcluster.engines.engine import Engine
from mstcluster.errors import ClusterWarning, UserError, as_keyword, option, spell
from mstcluster.jobs.rules import plan_for
from mstcluster.settings.declare import Given
from mstcluster.settings.inputs import Running
from mstcluster.tables.listing import Listing, find_files
from mstcluster.threads import using_threads

PACKAGE = str(Path(__file__).parents[1]) + os.sep


class PythonWatch(watch.Watch):
    def show_warning(self, message: str) -> None:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_code.co_filename.startswith(PACKAGE):
            frame, level = frame.f_back, level + 1
        warnings.warn(spell(message, as_keyword), ClusterWarning, stacklevel=level)


class Context:
    def __init__(
        self, command: str, data: Any, given: Given, inherited: Given | None = None
    ) -> None:
        self.command, self.given, self.plan = command, given, plan_for(command, given, inherited)
        if isinstance(data, str | os.PathLike):
            data = find_files(os.fsdecode(data))
        self.data = data
        self.listing = data if isinstance(data, Listing) else None
        self.index = getattr(data, "index", None) if hasattr(data, "iloc") else None
        self.record = watch.installed() or PythonWatch()
        self.engine = _open_engine(self.plan.running, self.listing)
        self.close = weakref.finalize(self, self.engine.close)

    @contextmanager
    def starting(self) -> Iterator[Origin]:
        """Run the job inside. If it fails, close the engine, since no result will do so later."""
        added, is_asked = self.plan.added, "label_column" in self.given
        reserved = added.columns(bool(added.names)) if is_asked else {}
        data, self.data = self.data, None
        try:
            with self.working(reading=True):
                yield Origin(data, self.plan.reading, self.engine, reserved)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def working(self, reading: bool = False) -> Iterator[None]:
        """Do any work inside with this run's threads and record, and fail if a file changes."""
        reads_files = reading or not self.engine.in_memory
        with (
            watch.watching(self.record),
            using_threads(self.plan.running.threads),
            self.listing.unchanged() if self.listing and reads_files else nullcontext(),
        ):
            yield


def _open_engine(running: Running, listing: Listing | None) -> Engine:
    dask = option("engine", "dask")
    if not running.uses_dask:
        return Engine()
    if not listing:
        raise UserError(f"{dask} reads files. Give a path, or leave the option out.")
    try:
        from mstcluster.engines import on_dask
    except ImportError as error:
        raise UserError(
            f"{dask} needs Dask. Install mstcluster with its extra: mstcluster[dask]."
        ) from error
    return on_dask.ClusterEngine(running.scheduler) if running.scheduler else on_dask.LocalEngine()
