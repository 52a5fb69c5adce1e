"""A value held against a limit, as `check` and the gates of `cluster` report it."""

from dataclasses import dataclass, field

from mstcluster.describe.centers import Centers
from mstcluster.settings.results import Gates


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


def apply_gates(gates: Gates, centers: Centers, silhouette: float | None) -> list[Check]:
    checks, sizes = [], centers.sizes
    if gates.min_silhouette is not None:
        checks.append(Check("silhouette", silhouette, gates.min_silhouette, True))
    if gates.min_size is not None:
        smallest = sizes.min() / sizes.sum() if gates.min_size < 1 else int(sizes.min())
        detail = f"Cluster {centers.numbers[sizes.argmin()]} is the smallest."
        checks.append(Check("size", smallest, gates.min_size, True, detail))
    return checks
