"""How deep code reports progress, warnings, time and effort without printing anything.

A front end installs a `Watch` for the length of a run, as one installs a log handler.
"""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from mstcluster.threads import thread_count

T = TypeVar("T")

# A rough speed for one core, and a pair's fixed cost in columns. They only decide a warning.
TERMS_A_SECOND = 2e10
PAIR_OVERHEAD = 4


class Watch:
    """Keeps the record of a run. A subclass also shows it as it happens."""

    def __init__(self) -> None:
        self.started = time.perf_counter()
        self.warnings: list[str] = []
        self.notices: set[str] = set()
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.distances: Counter[int] = Counter()  # by thread, so that counting needs no lock
        self.compile_seconds = 0.0

    def elapsed(self) -> float:
        return time.perf_counter() - self.started

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            self.show_warning(message)

    def notify(self, message: str) -> None:
        if message not in self.notices:
            self.notices.add(message)
            self.show_notice(message)

    def show_warning(self, message: str) -> None:
        """Tell the user now of something in the data or the result."""

    def show_notice(self, message: str) -> None:
        """Tell the user now why there is a wait."""

    @contextmanager
    def progress(self, step: str, total: int | None) -> Iterator[Callable[[], None]]:
        """Give the block a function to call as each unit of a long step is done."""
        yield lambda: None


_current: ContextVar[Watch | None] = ContextVar("watch", default=None)


def installed() -> Watch | None:
    return _current.get()


def current() -> Watch:
    return _current.get() or Watch()


@contextmanager
def watching(watch: Watch) -> Iterator[Watch]:
    token = _current.set(watch)
    try:
        yield watch
    finally:
        _current.reset(token)


def warn(message: str) -> None:
    current().warn(message)


def track(items: Iterable[T], step: str, total: int | None = None) -> Iterator[T]:
    with current().progress(step, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance()


def count_distances(count: int) -> None:
    current().distances[threading.get_ident()] += count


def distances_counted() -> int:
    return current().distances.total()


def clock() -> float:
    """Return the seconds on a clock that stops while kernels compile or load."""
    return time.perf_counter() - current().compile_seconds


@contextmanager
def stage(name: str) -> Iterator[None]:
    started = clock()
    yield
    current().seconds[name] += clock() - started


def warn_if_slow(job: str, pairs: float, columns: int, faster: str) -> None:
    """Say so before a job that measures this many pairs of rows, if it will take long."""
    minutes = pairs * (columns + PAIR_OVERHEAD) / TERMS_A_SECOND / thread_count() / 60
    if minutes >= 5:
        wait = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
        warn(f"{job} takes quadratic time: perhaps {wait} here. {faster}")
