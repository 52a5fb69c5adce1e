"""What the reports of runs by group share."""

from collections.abc import Callable
from itertools import starmap
from typing import Any, Protocol, TypeVar

from mstcluster.data.groups import Groups, Key
from mstcluster.data.prepare import Prepared
from mstcluster.describe.labelled import LabelledTable
from mstcluster.report.value import Cell, Grid
from mstcluster.wording import counted, listed, shortened

FEW_GROUPS = 6  # each is then shown in full
MOST_LISTED = 25


class Member(Protocol):
    @property
    def prepared(self) -> Prepared: ...


T = TypeVar("T", bound=Member)


def records(groups: Groups[T], of: Callable[[T], dict[str, Any]]) -> dict[str, Any]:
    """Return the JSON's `by` and `groups`. The records are made only if the JSON is asked for."""

    def record(key: Key, member: T) -> dict[str, Any]:
        prepared = member.prepared
        counts = {"rows": prepared.source.survey.rows, "rows_used": prepared.dataset.size}
        return {"key": dict(zip(groups.by, key, strict=True))} | counts | of(member)

    return {"by": groups.by, "groups": lambda: list(starmap(record, groups.members.items()))}


def largest(groups: Groups[T], most: int) -> list[Key]:
    """Return the keys of the groups with the most rows, in their usual order."""
    by_size = sorted(groups.members, key=lambda key: -groups.members[key].prepared.dataset.size)
    chosen = set(by_size[:most])
    return [key for key in groups.members if key in chosen]


def grid(
    groups: Groups[T], columns: dict[str, Callable[[T], Cell]], most: int = MOST_LISTED
) -> Grid:
    members, rows = groups.members, []
    for key in largest(groups, most):
        levels = [shortened(level or "(blank)") for level in key]
        cells = [cell(members[key]) for cell in columns.values()]
        rows.append([*levels, f"{members[key].prepared.dataset.size:,}", *cells])
    rest = f"These are the {most} largest of {counted(len(members), 'group')}; the JSON has all."
    headings = [*map(shortened, groups.by), "rows", *columns]
    text_columns = [*range(len(groups.by)), len(headings) - 1]
    return Grid(headings, rows, text_columns, rest if len(members) > most else "")


def sizes(labelled: LabelledTable) -> str:
    return listed([f"{size:,}" for size in labelled.sizes[labelled.order]], 6)
