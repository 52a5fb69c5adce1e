"""The decorators that compile kernels. This file and `cache.py` alone use numba's private parts."""

import time
from collections.abc import Callable
from typing import Any, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.extending import register_jitable
from numpy.typing import NDArray

from mstcluster import watch
from mstcluster.errors import UserError
from mstcluster.kernels.cache import KernelCache

F = TypeVar("F", bound=Callable)

# Kernels never allocate, so they need no reference counts, which are slow to compile and to run.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Kernel(CPUDispatcher):
    def __init__(self, function: Callable) -> None:
        super().__init__(function, targetoptions={"nopython": True, "nogil": True, **_OPTIONS})
        self._cache = KernelCache(function)

    def _compilation_chain_init_hook(self) -> None:
        """Skip numba's search for its installed extensions, none of which is used."""

    def compile(self, signature: tuple) -> Any:
        """Check the types and compile. numba calls this for each new combination of types."""
        if numba.config.DISABLE_JIT:
            raise UserError("The kernels cannot run uncompiled. Unset NUMBA_DISABLE_JIT.")
        hints = get_type_hints(self.py_func)
        for name, found in zip(hints, signature, strict=False):
            _require_type(f"{name} of {self.py_func.__name__}", hints[name], found)
        with global_compiler_lock:
            started = time.perf_counter()
            try:
                return super().compile(signature)
            finally:
                watch.current().compile_seconds += time.perf_counter() - started


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and must not allocate."""
    return cast(F, _Kernel(function))


def helper(function: F) -> F:
    """Compile a function into the kernels that call it."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def _require_type(name: str, declared: Any, found: types.Type) -> None:
    """Refuse an array of another order or type, which a kernel would misread as raw memory."""
    if isinstance(found, types.BaseNamedTuple):
        for (field, hint), member in zip(get_type_hints(declared).items(), found, strict=True):
            _require_type(f"{field} in {name}", hint, member)
    elif isinstance(found, types.Array):
        element = np.dtype(found.dtype.name).type
        if found.layout != "C" or declared != NDArray[element]:  # type: ignore[valid-type]
            raise TypeError(f"{name} must be a C-ordered {declared}, not {found}")
