"""Putting finished drafts in the places of older files, in a way that can be undone."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mstcluster import drafts


@contextmanager
def replacing() -> Iterator[Callable[[Path, Path], None]]:
    """Give a function that moves a draft into place. If the block fails, every move is undone."""
    undoing, retired = ExitStack(), list[Path]()

    def replace(draft: Path, location: Path) -> None:
        with _uninterrupted():
            if location.exists():
                retired.append(draft.with_suffix(".old"))
                _retire(location, retired[-1])
                undoing.callback(_reinstate, retired[-1], location)
            draft.replace(location)
            undoing.callback(location.rename, draft)

    with drafts.before_discarding(undoing.close), undoing:
        yield replace
        with _uninterrupted():
            undoing.pop_all()
            for path in retired:
                drafts.note(path)
                drafts.discard(path)


def _retire(location: Path, retired: Path) -> None:
    """Keep the old file under a second name, so that readers never find its place empty.

    It has to move if it is a folder, if its disk has no links, and on Windows, which could not
    remove the second name of a file that is open.
    """
    if sys.platform != "win32" and location.is_file():
        with suppress(OSError):
            retired.hardlink_to(location)
    if not retired.exists():
        location.rename(retired)


def _reinstate(retired: Path, location: Path) -> None:
    if location.exists() and location.samefile(retired):
        retired.unlink()
    else:
        retired.replace(location)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold signals back until a rename and the note of how to undo it are both made."""
    is_main = threading.current_thread() is threading.main_thread()
    names = ("SIGINT", "SIGTERM", "SIGHUP") if is_main else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    waiting: list[int] = []
    handlers = {n: signal.signal(n, lambda number, _: waiting.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in waiting:
            signal.raise_signal(number)
