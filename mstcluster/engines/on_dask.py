"""Partitions on Dask: its local thread scheduler, or a running dask.distributed cluster.

A task reads its own piece of the input, so tables never travel and never pile up. A cluster keeps
results on its workers, which spill and recompute them. The local scheduler has no such store, so
they go to a private scratch folder.
"""

import contextvars
import copy
import pickle
import tempfile
import time
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import dask

from mstcluster import __version__, drafts, watch
from mstcluster.engines.engine import Engine
from mstcluster.errors import UserError
from mstcluster.threads import thread_count

R = TypeVar("R")

CONNECT_SECONDS = 5
WORKER_SECONDS = 30


@dataclass(frozen=True)
class _Stored:
    """A handle to something on disk, which the task that needs it loads."""

    load: Callable[[], Any]


class _DaskEngine(Engine):
    in_memory = False

    def defer(self, load: Callable[[], Any]) -> _Stored:
        return _Stored(load)

    def gather(self, step: str, function: Callable[..., R], calls: list[tuple]) -> list[R]:
        results = self._compute(step, partial(_counted, __version__, function), calls)
        watch.count_distances(sum(distances for _, distances in results))
        return [result for result, _ in results]

    def _compute(self, step: str, task: Callable[..., R], calls: list[tuple]) -> list[R]:
        raise NotImplementedError


class LocalEngine(_DaskEngine):
    def __init__(self) -> None:
        parent = dask.config.get("temporary-directory", None)
        self.scratch = Path(tempfile.mkdtemp(prefix="mstcluster-", dir=parent))
        drafts.note(self.scratch)
        weakref.finalize(self, drafts.discard, self.scratch)

    def close(self) -> None:
        drafts.discard(self.scratch)

    def keep(self, step: str, function: Callable[..., Any], calls: list[tuple]) -> list[Any]:
        return self.gather(step, lambda *items: self._store(function(*items)), calls)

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
            ThreadPoolExecutor(thread_count()) as pool,  # so that no task outlives a failure
        ):
            after_each = None, None, None, lambda *_: advance(), None
            return list(dask.compute(*tasks, scheduler=pool, callbacks=[after_each]))


class ClusterEngine(_DaskEngine):
    def __init__(self, address: str) -> None:
        from distributed import Client

        self.address = address
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise UserError(
                f"No Dask scheduler answers at {address}. Start `dask scheduler` there."
            ) from None

    def close(self) -> None:
        self.client.close()

    def keep(self, step: str, function: Callable[..., Any], calls: list[tuple]) -> list[Any]:
        return self._submit(step, partial(_on_a_copy, __version__, function), calls)

    def _compute(self, step: str, task: Callable[..., R], calls: list[tuple]) -> list[R]:
        futures = self._submit(step, task, calls)
        # Unlike `gather`, this can give up if the results are lost with the last worker.
        return [self._patiently(future.result) for future in futures]

    def _submit(self, step: str, task: Callable[..., Any], calls: list[tuple]) -> list[Any]:
        from distributed import wait

        futures = [self.client.submit(task, *call, key=f"{step}-{uuid4().hex}") for call in calls]
        for future in watch.track(futures, step):
            with self.client.as_current():
                self._patiently(partial(wait, future))
            if future.status == "error":
                self.client.cancel([other for other in futures if other is not future])
                future.result()
        return futures

    def _patiently(self, wait: Callable[..., R]) -> R:
        """Wait for as long as there is a worker, or one may still come."""
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < WORKER_SECONDS:
            with suppress(TimeoutError):
                return wait(timeout=1)
            if self.client.nthreads():
                last_seen = time.monotonic()
        raise UserError(f"The scheduler has no workers. Start `dask worker {self.address}`.")


def _counted(version: str, function: Callable[..., R], *items: Any) -> tuple[R, int]:
    """Run a task on one thread, with a watch of its own. Also return the distances it measured."""
    if version != __version__:
        raise UserError(
            f"A worker has mstcluster {__version__}, and this is {version}. Install the same one."
        )

    def run() -> tuple[R, int]:
        with watch.watching(watch.Watch()):
            loaded = (item.load() if isinstance(item, _Stored) else item for item in items)
            return function(*loaded), watch.distances_counted()

    return contextvars.Context().run(run)


def _on_a_copy(version: str, function: Callable[..., R], first: Any, *rest: Any) -> R:
    """Run a task on a copy of its first argument, since a retry may need that again unchanged."""
    return _counted(version, function, copy.deepcopy(first), *rest)[0]


def _unpickled(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)
