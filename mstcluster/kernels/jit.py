"""The decorators that compile kernels, and the folder where compiled kernels are kept."""

import hashlib
import os
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from mstcluster import watch

F = TypeVar("F", bound=Callable)


def _cache_folder() -> Path | None:
    """A private, writable folder named after the kernels' sources.

    numba notices a change only in the file of the kernel it loads, not in a helper's file.
    """
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if path.parent.name == "kernels" or b"kernels.jit" in source:
            digest.update(source)
    try:
        home = os.environ.get("MSTCLUSTER_CACHE_DIR") or Path(
            os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "mstcluster"
        )
        folder = Path(home, digest.hexdigest()[:16])
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return None
    return folder


CACHE_FOLDER = _cache_folder()
if CACHE_FOLDER:
    numba.config.CACHE_DIR = str(CACHE_FOLDER)

# Kernels never allocate, so they need no reference counts, which are slow to compile and to run.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _QuickCache(FunctionCache):
    """Before it loads a kernel, numba imports all that it can compile, SciPy included.

    That is a third of a small run, and kernels that never allocate call none of it.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh = lambda: None  # the compiler lock is held, so nothing else sees this
        try:
            return super().load_overload(signature, context)
        finally:
            del context.refresh


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and must not allocate."""
    dispatcher = numba.njit(nogil=True, cache=bool(CACHE_FOLDER), **_OPTIONS)(function)
    if CACHE_FOLDER:
        dispatcher._cache = _QuickCache(function)
    return cast(F, dispatcher)


def helper(function: F) -> F:
    """Compile a function into the kernels that call it."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


class _CompileClock(event.Listener):
    """Adds up the time during which any thread compiles or loads a kernel."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.depth = 0
        self.started = 0.0

    def on_start(self, _: event.Event) -> None:
        with self.lock:
            if self.depth == 0:
                self.started = time.perf_counter()
            self.depth += 1

    def on_end(self, _: event.Event) -> None:
        with self.lock:
            self.depth -= 1
            if self.depth == 0:
                watch.current().compile_seconds += time.perf_counter() - self.started


class _CompileNotice(event.Listener):
    """Explains the wait, once."""

    shown = False

    def on_start(self, _: event.Event) -> None:
        if not self.shown:
            self.shown = True
            watch.current().show(
                "Compiling for this machine; later runs skip this step."
                if CACHE_FOLDER
                else "Compiling; set MSTCLUSTER_CACHE_DIR to a writable folder to do it only once."
            )

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compiler_lock", _CompileClock())
event.register("numba:compile", _CompileNotice())
