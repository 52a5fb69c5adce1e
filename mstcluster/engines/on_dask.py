"""Partitions on Dask: its local thread scheduler, or a running dask.distributed cluster.

A task reads its own piece of the input, so tables never travel and never pile up. A cluster keeps
results on its workers, which spill and recompute them. The local scheduler has no such store, so
they go to a private scratch folder.
"""

import contextvars
import copy
import logging
import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import dask
from dask.callbacks import Callback

from mstcluster import watch
from mstcluster.engines.engine import Parts
from mstcluster.errors import UserError
from mstcluster.resources import thread_count
from mstcluster.settings import Reading
from mstcluster.tables.pieces import pieces_of
from mstcluster.tables.sources import Source

R = TypeVar("R")

CONNECT_SECONDS = 5
WORKER_SECONDS = 30


@dataclass(frozen=True)
class _Stored:
    """A handle to something on disk, which the task that needs it loads."""

    load: Callable[[], Any]


class _DaskEngine:
    in_memory = False

    def read(self, sources: list[Source], reading: Reading) -> Parts:
        return [_Stored(piece) for source in sources for piece in pieces_of(source, reading)]

    def gather(self, step: str, function: Callable[..., R], *collections: Parts) -> list[R]:
        results = self._compute(
            step, partial(_counted, function), list(zip(*collections, strict=True))
        )
        watch.count_distances(sum(distances for _, distances in results))
        return [result for result, _ in results]

    def _compute(self, step: str, task: Callable[..., R], calls: list[tuple]) -> list[R]:
        raise NotImplementedError


class LocalEngine(_DaskEngine):
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch

    def keep(self, step: str, function: Callable[..., Any], *collections: Parts) -> Parts:
        return self.gather(step, lambda *parts: self._store(function(*parts)), *collections)

    def _store(self, result: Any) -> _Stored:
        path = self.scratch / uuid4().hex
        with path.open("wb") as file:
            pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
        stored = _Stored(partial(_unpickled, path))
        weakref.finalize(stored, path.unlink, missing_ok=True)
        return stored

    def _compute(self, step: str, task: Callable[..., R], calls: list[tuple]) -> list[R]:
        tasks = [dask.delayed(partial(task, *call), name=uuid4().hex)() for call in calls]
        with (
            watch.current().progress(step, len(tasks)) as advance,
            Callback(posttask=lambda *_: advance()),
            ThreadPoolExecutor(thread_count()) as pool,  # so that no task outlives a failure
        ):
            return list(dask.compute(*tasks, scheduler=pool))


class ClusterEngine(_DaskEngine):
    def __init__(self, client: Any) -> None:
        self.client = client

    def keep(self, step: str, function: Callable[..., Any], *collections: Parts) -> Parts:
        calls = list(zip(*collections, strict=True))
        return self._submit(step, partial(_on_a_copy, function), calls)

    def _compute(self, step: str, task: Callable[..., R], calls: list[tuple]) -> list[R]:
        return self.client.gather(self._submit(step, task, calls))

    def _submit(self, step: str, task: Callable[..., Any], calls: list[tuple]) -> Parts:
        from distributed import as_completed

        futures = [self.client.submit(task, *call, key=f"{step}-{uuid4().hex}") for call in calls]
        for future in watch.track(as_completed(futures, loop=self.client.loop), step, len(futures)):
            if future.status == "error":
                self.client.cancel([other for other in futures if other is not future])
                future.result()
        return futures


@contextmanager
def start_local() -> Iterator[LocalEngine]:
    parent = dask.config.get("temporary-directory", None)
    with tempfile.TemporaryDirectory(prefix="mstcluster-", dir=parent) as scratch:
        yield LocalEngine(Path(scratch))


@contextmanager
def connect(address: str) -> Iterator[ClusterEngine]:
    from distributed import Client

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler answers at {address}. Start `dask scheduler` there."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise UserError(
                f"The scheduler has no workers. Start `dask worker {address}`."
            ) from error
        yield ClusterEngine(client)


def _counted(function: Callable[..., R], *parts: Any) -> tuple[R, int]:
    """A task starts from a clean context: one thread, and a watch of its own."""

    def run() -> tuple[R, int]:
        with watch.watching(watch.Watch()):
            loaded = (part.load() if isinstance(part, _Stored) else part for part in parts)
            return function(*loaded), watch.distances_counted()

    return contextvars.Context().run(run)


def _on_a_copy(function: Callable[..., R], first: Any, *rest: Any) -> R:
    """A worker's results must stay as they are, since a retry may need them again."""
    return _counted(function, copy.deepcopy(first), *rest)[0]


def _unpickled(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)
