"""The cores and memory that this process may use, and the threads that use them."""

import contextvars
import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

CGROUP = Path("/sys/fs/cgroup")

_threads: contextvars.ContextVar[int] = contextvars.ContextVar("threads", default=1)


def available_cores() -> int:
    """The cores this process may run on, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    match _cgroup_numbers("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"):
        case [quota, period]:
            return min(cores, math.ceil(quota / period))
    return cores


def available_memory() -> int:
    """The bytes this process can still allocate, within a container's or a shell's limit."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    limits = _cgroup_numbers("memory.max", "memory/memory.limit_in_bytes")
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in limits)]
    if sys.platform == "linux" and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(cap - used.vms)
    return max(0, min(room))


def _cgroup_numbers(*names: str) -> list[int]:
    """The numbers in whichever of these files exist. No limit is spelled `max` or `-1`."""
    paths = [CGROUP / name for name in names]
    words = [word for path in paths if path.exists() for word in path.read_text().split()]
    return [int(word) for word in words if word.isdigit()]


def use_threads(count: int) -> None:
    _threads.set(count)


def thread_count() -> int:
    """The threads open to the caller: one inside a pool thread or a Dask task."""
    return _threads.get()


def spans(count: int, size: int) -> list[slice]:
    """`range(count)` in consecutive slices of at most `size`."""
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def in_threads(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`work` on every item, with the results in order, so the thread count cannot show in them."""
    if len(items) == 1 or thread_count() == 1:
        return [work(item) for item in items]
    return list(stream_in_threads(work, items, ahead=16))


def stream_in_threads(work: Callable[[T], R], items: Iterable[T], ahead: int = 2) -> Iterator[R]:
    """Like `in_threads`, holding at most `ahead` unread results for each thread."""
    threads = thread_count()
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            context = contextvars.copy_context()
            context.run(use_threads, 1)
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
