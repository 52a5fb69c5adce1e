"""A value held against a limit, as `check` and the gates of `cluster` report it."""

from dataclasses import dataclass, field

from mstcluster.settings import Gates
from mstcluster.workflows.cluster import Clustering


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


def apply_gates(clustering: Clustering, gates: Gates) -> list[Check]:
    checks, sizes = [], clustering.tally.sizes
    if gates.min_silhouette is not None:
        checks.append(Check("silhouette", clustering.silhouette.value, gates.min_silhouette, True))
    if gates.min_size is not None:
        smallest = sizes.min() / sizes.sum() if gates.min_size < 1 else int(sizes.min())
        detail = f"Cluster {clustering.centers.numbers[sizes.argmin()]} is the smallest."
        checks.append(Check("size", smallest, gates.min_size, True, detail))
    return checks
