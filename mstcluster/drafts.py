"""The files and folders that must not outlive the run, so that a signal handler can find them."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

_makers: dict[Path, int] = {}  # a forked child leaves its parent's drafts alone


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


def discard_all() -> None:
    for path in list(_makers):
        discard(path)
