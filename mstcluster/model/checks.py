"""A value held against a limit, as `check` and the gates of `cluster` report it."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from mstcluster.data.groups import Groups, Key
from mstcluster.describe.labelled import LabelledTable
from mstcluster.settings.results import Gates
from mstcluster.wording import counted


@dataclass(frozen=True)
class Check:
    name: str
    value: float | None  # None if it cannot be computed, which fails
    limit: float
    detail: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    is_minimum: bool = False
    is_share: bool = True

    @property
    def passed(self) -> bool:
        if self.value is None:
            return False
        return self.value >= self.limit if self.is_minimum else self.value <= self.limit

    def explained_if_failed(self) -> "Check":
        return replace(self, detail="", columns=[], rows=[]) if self.passed else self


def apply_gates(
    gates: Gates, labelled: LabelledTable, silhouette: Callable[[], float | None]
) -> list[Check]:
    checks, sizes = [], labelled.sizes
    if (least := gates.min_silhouette) is not None:
        checks.append(Check("silhouette", silhouette(), least, is_minimum=True, is_share=False))
    if (least := gates.min_size) is not None:
        smallest = sizes.min() / sizes.sum() if least < 1 else int(sizes.min())
        detail = f"Cluster {labelled.numbers[sizes.argmin()]} is the smallest."
        checks.append(Check("size", smallest, least, detail, is_minimum=True, is_share=least < 1))
    return checks


def worst_checks(groups: Groups[list[Check]]) -> list[Check]:
    """Return each check once, as it went in the group where it went worst."""
    by_name: dict[str, list[tuple[Key, Check]]] = defaultdict(list)
    for key, checks in groups.members.items():
        for check in checks:
            by_name[check.name].append((key, check))
    found = []
    for results in by_name.values():
        key, worst = max(results, key=lambda pair: _badness(pair[1]))
        others = sum(not check.passed for _, check in results) - 1
        more = f" It fails in {counted(others, 'other group')} too." if others > 0 else ""
        detail = worst.detail or ("" if worst.passed or not groups.by else "It is past its limit.")
        found.append(replace(worst, detail=groups.about(key, detail) + more))
    return found


def _badness(check: Check) -> float:
    if check.value is None:
        return math.inf
    return (check.value - check.limit) / (abs(check.limit) + 1e-9) * (-1 if check.is_minimum else 1)
