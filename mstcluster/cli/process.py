"""The process around a command: signals, standard streams, library settings and the exit.

This runs before any slow import, so that even the earliest Ctrl-C is quiet.
"""

import gc
import os
import signal
import sys
from contextlib import suppress

from mstcluster.cli import CANNOT_RUN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

SHOW_CURSOR = b"\x1b[?25h"


def run() -> "NoReturn":
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    code = CANNOT_RUN
    try:
        _secure_streams()
        _tune_libraries()
        from mstcluster.cli.main import main

        code = main(owns_process=True)
    except BaseException:  # Python would exit with 1, which here means a failed check
        sys.excepthook(*sys.exc_info())
    finally:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        _leave(code)


def _secure_streams() -> None:
    """Reopen any closed standard stream, so that no file of ours takes its number.

    A closed standard output is opened for reading, so that writing to it still fails.
    """
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_WRONLY if name == "stderr" else os.O_RDONLY), number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r"))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


def _tune_libraries() -> None:
    from mstcluster.resources import address_space_limit

    gc.set_threshold(700_000)  # imports make many objects and no garbage
    # Work is split over our own threads. These would only take time and memory to start.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[name] = "1"
    if address_space_limit():  # Arrow's own allocator reserves a gigabyte that it may never use
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def _stop(number: int, _: object) -> "NoReturn":
    """Exit on a signal at once. An exception could be swallowed, or wait for other threads."""
    if "rich.progress" in sys.modules and os.isatty(2):
        os.write(2, SHOW_CURSOR)
    _leave(128 + number)


def _leave(code: int) -> "NoReturn":
    """Remove the drafts and exit, without the time that unloading the libraries would take."""
    with suppress(Exception):
        sys.modules["mstcluster.drafts"].discard_all()
    os._exit(code)
