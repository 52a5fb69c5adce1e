"""A value held against a limit, as `check` and the gates of `cluster` report it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Check:
    name: str
    value: float | None  # None if it cannot be computed, which fails
    limit: float
    is_minimum: bool = False
    detail: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        if self.value is None:
            return False
        return self.value >= self.limit if self.is_minimum else self.value <= self.limit
