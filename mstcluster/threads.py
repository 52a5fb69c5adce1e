"""Work split over threads, in blocks that the data alone decide."""

import contextvars
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from mstcluster.resources import available_cores

T = TypeVar("T")
R = TypeVar("R")

FEW_ROWS = 2000

_threads: contextvars.ContextVar[int] = contextvars.ContextVar("threads", default=1)


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Work inside is split over this many threads, or over every available core."""
    token = _threads.set(count or available_cores())
    try:
        with _single_blas:
            yield
    finally:
        _threads.reset(token)


def thread_count() -> int:
    """Count the threads open to the caller: one inside a pool thread or a Dask task."""
    return _threads.get()


def spans(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into consecutive slices of at most `size`.

    Callers write `size` as a budget over the cost of a row. `(1 << 17) // columns` is a megabyte,
    which stays in the cache. Larger budgets bound the time of one call, which Ctrl-C waits for.
    """
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def in_threads(work: Callable[[T], R], items: Sequence[T], rows: int = FEW_ROWS) -> list[R]:
    """Apply `work` to every item. The results keep their order, so threads leave no trace.

    Work on few `rows` is mostly Python's, which threads only slow.
    """
    if len(items) == 1 or rows < FEW_ROWS:
        return list(map(work, items))
    return list(stream_in_threads(work, items, ahead=16))


def stream_in_threads(work: Callable[[T], R], items: Iterable[T], ahead: int = 2) -> Iterator[R]:
    """Yield what `in_threads` would, holding at most `ahead` unread results for each thread."""
    threads = thread_count()
    if threads == 1:
        yield from map(work, items)
        return
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            context = contextvars.copy_context()
            context.run(_threads.set, 1)
            running.append(_pool(threads).submit(context.run, work, item))
            if len(running) > ahead * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads)


class _SingleBlas:
    """Holds BLAS to one thread while any job runs. Its own would contend, and reorder sums."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.jobs = 0

    def __enter__(self) -> None:
        with self.lock:
            if not self.jobs:
                self.limiter = _libraries("blas").limit(limits=1)
            self.jobs += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.jobs -= 1
            if not self.jobs:
                self.limiter.restore_original_limits()


def openmp_limit() -> int | None:
    """Return the threads that threadpoolctl or OMP_NUM_THREADS leave to scikit-learn's own code."""
    libraries = _libraries("openmp").lib_controllers
    return min((library.num_threads for library in libraries), default=None)


@cache
def _libraries(api: str) -> Any:
    import numpy  # noqa: F401  (the controller sees only libraries that are loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api=api)


_single_blas = _SingleBlas()


def _forget_threads() -> None:
    """Drop the pools and the lock in a forked child, which has none of their threads."""
    _pool.cache_clear()
    _single_blas.lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
