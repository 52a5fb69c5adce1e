"""The files and folders that must not outlive the run, so that a signal handler can find them."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_makers: dict[Path, int] = {}  # a forked child leaves its parent's drafts alone
_first_steps: list[Callable[[], None]] = []


def note(path: Path) -> None:
    _makers[path] = os.getpid()


def discard(path: Path) -> None:
    if _makers.get(path) != os.getpid():
        return
    with suppress(OSError):
        if path.is_dir():  # once it is renamed, no task that is still running can add to it
            shutil.rmtree(path.rename(path.with_name(f"{path.name}~")), ignore_errors=True)
        else:
            path.unlink()
    _makers.pop(path, None)


@contextmanager
def before_discarding(step: Callable[[], None]) -> Iterator[None]:
    """If a signal ends the run inside this block, `step` runs before the drafts are removed."""
    _first_steps.append(step)
    try:
        yield
    finally:
        _first_steps.remove(step)


def discard_all() -> None:
    for step in _first_steps:
        with suppress(OSError):
            step()
    for path in list(_makers):
        discard(path)
