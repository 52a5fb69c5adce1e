"""What the reports of runs by group share."""

from collections.abc import Callable
from typing import Any, TypeVar

from mstcluster.data.groups import Groups, Key
from mstcluster.data.prepare import Prepared
from mstcluster.report.value import Cell, Grid
from mstcluster.wording import counted, shortened

T = TypeVar("T")

FEW_GROUPS = 6  # each is then shown in full
MOST_LISTED = 25


def records(
    groups: Groups[T], of: Callable[[T], dict[str, Any]]
) -> Callable[[], list[dict[str, Any]]]:
    """For the JSON, and worked out only for it."""
    return lambda: [
        {"key": dict(zip(groups.by, key, strict=True))} | of(member)
        for key, member in groups.members.items()
    ]


def counts(prepared: Prepared) -> dict[str, int]:
    return {"rows": prepared.source.survey.rows, "rows_used": prepared.dataset.size}


def largest(groups: Groups[T], rows: Callable[[T], int], most: int) -> list[Key]:
    """In the order of their keys."""
    chosen = set(sorted(groups.members, key=lambda key: -rows(groups.members[key]))[:most])
    return [key for key in groups.members if key in chosen]


def grid(
    groups: Groups[T],
    rows: Callable[[T], int],
    columns: dict[str, Callable[[T], Cell]],
    most: int = MOST_LISTED,
) -> Grid:
    keys, members = largest(groups, rows, most), groups.members
    lines = [
        [
            *(shortened(level or "(blank)") for level in key),
            f"{rows(members[key]):,}",
            *(cell(members[key]) for cell in columns.values()),
        ]
        for key in keys
    ]
    rest = f"These are the {most} largest of {counted(len(members), 'group')}; the JSON has all."
    headings = [*map(shortened, groups.by), "rows", *columns]
    return Grid(
        headings,
        lines,
        [*range(len(groups.by)), len(headings) - 1],
        rest if len(members) > most else "",
    )
