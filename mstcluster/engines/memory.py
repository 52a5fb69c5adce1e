"""The whole input as one partition in this process."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from mstcluster import watch
from mstcluster.engines.engine import Parts
from mstcluster.resources import in_threads
from mstcluster.settings import Reading
from mstcluster.tables.contents import require_memory
from mstcluster.tables.read import concatenate, read_table
from mstcluster.tables.sources import Source

R = TypeVar("R")


class MemoryEngine:
    in_memory = True

    def read(self, sources: list[Source], reading: Reading) -> Parts:
        if len(sources) > 1:  # refuse at once, not after reading most of the parts
            require_memory(
                sum(Path(s.location).stat().st_size for s in sources if not s.is_remote),
                "The input",
            )
        with watch.current().progress("Reading", None):
            return [concatenate(in_threads(partial(read_table, reading=reading), sources))]

    def gather(self, step: str, function: Callable[..., R], *collections: Parts) -> list[R]:
        with watch.current().progress(step, None):
            return list(map(function, *collections))

    def keep(self, step: str, function: Callable[..., Any], *collections: Parts) -> Parts:
        return self.gather(step, function, *collections)
