"""Compiled kernels on disk. An entry that is missing, stale or damaged is compiled again."""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from mstcluster import drafts, watch
from mstcluster.kernels.lanes import WIDTH

CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(NullCache):
    """Replaces numba's cache, which trusts its files and misses changes to helpers."""

    def __init__(self, function: Callable) -> None:
        self.name = f"{function.__module__}.{function.__name__}"

    def load_overload(self, signature: tuple, context: Any) -> CompileResult | None:
        """Give numba a stored kernel, or else None, upon which it compiles one."""
        with suppress(OSError):
            stored = self._path(signature, context).read_bytes()
            checksum, payload = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(payload).digest():
                return CompileResult._rebuild(context, *pickle.loads(payload))
        watch.current().notify(
            "Compiling for this machine; later runs skip this step."
            if _folder()
            else "Compiling; set MSTCLUSTER_CACHE_DIR to a writable folder to do it only once."
        )
        return None

    def save_overload(self, signature: tuple, compiled: CompileResult) -> None:
        with suppress(OSError):  # a full disk only costs the next run its time
            path = self._path(signature, compiled.target_context)
            payload = dumps(compiled._reduce())
            draft = path.with_suffix(f".{os.urandom(4).hex()}")
            drafts.note(draft)
            try:
                draft.write_bytes(hashlib.sha256(payload).digest() + payload)
                draft.replace(path)
            finally:
                drafts.discard(draft)

    def _path(self, signature: tuple, context: Any) -> Path:
        if not (folder := _folder()):
            raise FileNotFoundError  # which both callers take as an empty cache
        versions = sys.version, numba.__version__, llvmlite.__version__
        key = repr((list(map(str, signature)), versions, context.codegen().magic_tuple()))
        return folder / f"{self.name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.kernel"


@cache
def _folder() -> Path | None:
    """Return a private folder named after the kernels' sources and vector width, if writable."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if path.parent.name == "kernels" or b"kernels.jit" in source:  # so it defines a kernel
            digest.update(source)
    try:
        home = os.environ.get("MSTCLUSTER_CACHE_DIR") or Path(
            os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "mstcluster"
        )
        folder = Path(home, f"{digest.hexdigest()[:16]}-{WIDTH}")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return None
    return folder
