"""What an engine does: run one function on every partition.

A collection is a list with a handle for each partition. Only the engine that made a handle knows
what it is. In a step, the function gets what the handles at one position stand for.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from mstcluster.errors import UserError
from mstcluster.settings import Reading
from mstcluster.tables.sources import Source

R = TypeVar("R")

Parts = list[Any]


class Engine(Protocol):
    in_memory: bool  # if so there is one partition, and a handle is the thing itself

    def read(self, sources: list[Source], reading: Reading) -> Parts:
        """The input as tables."""

    def gather(self, step: str, function: Callable[..., R], *collections: Parts) -> list[R]:
        """Bring small results back."""

    def keep(self, step: str, function: Callable[..., Any], *collections: Parts) -> Parts:
        """Hold large results for later steps. The function may use up its first argument."""


@contextmanager
def open_engine(name: str, scheduler: str | None) -> Iterator[Engine]:
    if name == "memory":
        from mstcluster.engines.memory import MemoryEngine

        yield MemoryEngine()
        return
    try:
        from mstcluster.engines import on_dask
    except ImportError as error:
        raise UserError(
            "--engine dask needs Dask. Install mstcluster with its extra: mstcluster[dask]."
        ) from error
    with on_dask.connect(scheduler) if scheduler else on_dask.start_local() as engine:
        yield engine
