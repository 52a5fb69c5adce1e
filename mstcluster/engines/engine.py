"""An engine runs one function on every partition. This one does so here, on a single partition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, Generic, TypeVar

from mstcluster import watch

T = TypeVar("T", covariant=True)
R = TypeVar("R")


class Engine:
    """Runs functions on *handles*, which stand for partitions wherever the engine keeps them."""

    in_memory = True  # if so there is one partition, and a handle is the thing itself

    def defer(self, load: Callable[[], Any]) -> Any:
        """Return a handle to what `load` will return."""
        return load()

    def gather(self, step: str, function: Callable[..., R], calls: list[tuple]) -> list[R]:
        with watch.current().progress(step, None):
            return [function(*call) for call in calls]

    def keep(self, step: str, function: Callable[..., Any], calls: list[tuple]) -> list[Any]:
        return self.gather(step, function, calls)

    def close(self) -> None:
        """Let go of what `keep` has held."""


@dataclass(frozen=True)
class Partitioned(Generic[T]):
    """One `T` for each partition, wherever the engine keeps them.

    In a step, the function gets a partition's `T` and that partition's item of each other sequence.
    """

    engine: Engine
    handles: list[Any]

    @classmethod
    def of(cls, whole: R) -> "Partitioned[R]":
        return Partitioned(Engine(), [whole])

    def __len__(self) -> int:
        return len(self.handles)

    @property
    def whole(self) -> T:
        """Return the only partition, for the methods that need all rows in memory."""
        assert self.engine.in_memory
        return self.handles[0]

    def first_only(self) -> "Partitioned[T]":
        return Partitioned(self.engine, self.handles[:1])

    def gather(self, step: str, function: Callable[..., R], *others: "Others") -> list[R]:
        """Bring small results back."""
        return self.engine.gather(step, function, self._calls(others))

    def add_up(self, step: str, function: Callable[..., R], *others: "Others") -> R:
        return reduce(add, self.gather(step, function, *others))

    def keep(self, step: str, function: Callable[..., R], *others: "Others") -> "Partitioned[R]":
        """Hold large results for later steps. The function may use up its first argument."""
        return Partitioned(self.engine, self.engine.keep(step, function, self._calls(others)))

    def _calls(self, others: Sequence["Others"]) -> list[tuple]:
        lists = (other.handles if isinstance(other, Partitioned) else other for other in others)
        return list(zip(self.handles, *lists, strict=True))


Others = Partitioned[Any] | Sequence[Any]
