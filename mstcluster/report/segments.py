"""Clusters as people read them: their sizes, what sets each apart, and their means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.describe.description import Description
from mstcluster.describe.traits import FEW_CLUSTERS, Line, Traits
from mstcluster.errors import option
from mstcluster.evidence.stability import in_words
from mstcluster.features.times import as_dates
from mstcluster.report.colors import color_of
from mstcluster.report.value import Bar, Block, Cell, Grid, Matrix, Phrases, Toned
from mstcluster.wording import number, percent, shortened

MOST_CLUSTERS, MOST_ACROSS = 100, 20
MOST_FEATURES, MOST_OTHERS, MOST_LEVELS = 12, 6, 3  # lines of means
TELLING = 0.1  # the root mean square effect from which a column that is no feature is shown


@dataclass(frozen=True)
class Segments:
    """The sequences are in the order of the fit."""

    description: Description
    names: list[str | None] | None = None
    stability: Floats | None = None
    whereabouts: Sequence[str] = ()  # where each is, or which row stands for it
    more: Mapping[str, Sequence[str]] = field(default_factory=dict)  # further columns of the table

    @property
    def order(self) -> list[int]:
        return self.description.numbers.argsort().tolist()

    @property
    def loads(self) -> Floats:
        """Rows, or weight if the rows have any."""
        return self.description.profile.weights

    @property
    def is_weighted(self) -> bool:
        return not np.array_equal(self.loads, self.description.sizes)

    def title(self, n: int) -> str:
        name = self.names and self.names[n]
        return (
            f"{self.description.numbers[n]} {shortened(name)}"
            if name
            else str(self.description.numbers[n])
        )

    def records(self) -> list[dict[str, Any]]:
        traits = self.description.traits
        return [
            {
                "name": self.names and self.names[n],
                "weight": self.loads[n] if self.is_weighted else self.description.sizes[n],
                "traits": [_record(line, n) for line in traits[n].lines],
                "stability": None if self.stability is None else self.stability[n],
            }
            for n in self.order
        ]

    def grid(self, most: int = MOST_CLUSTERS) -> Grid:
        found, order, loads = self.description, self.order, self.loads
        shares = loads / (loads.sum() or 1)
        columns: dict[str, Sequence[Cell]] = {
            "cluster": list(map(self.title, range(len(order)))),
            "rows": [f"{size:,}" for size in found.sizes],
            **({"weight": list(map(number, loads))} if self.is_weighted else {}),
            "share": [
                Bar(percent(share), share / (shares.max() or 1), color_of(n))
                for share, n in zip(shares, found.numbers, strict=True)
            ],
            **self.more,
            **(
                {}
                if self.stability is None
                else {"stability": list(map(stability_cell, self.stability))}
            ),
            "what sets it apart": list(map(self._phrases, range(len(order)))),
        }
        rows = [[cells[n] for cells in columns.values()] for n in order[:most]]
        rest = f"and {len(order) - most:,} more clusters" if len(order) > most else ""
        texts = ("stability", "what sets it apart", *(["cluster"] if self.names else []))
        return Grid(
            list(columns), rows, [n for n, name in enumerate(columns) if name in texts], rest
        )

    def means(self) -> list[Block]:
        """With many clusters, only the truth's lines would be read."""
        lines = telling_lines(self.description)
        truth = self.description.prepared.truth
        order = self.order
        if self.description.prepared.recipe.metric.is_geographic:
            lines = [line for line in lines if not line.column.is_feature]
        if len(order) > MOST_ACROSS:
            lines = [
                line for line in lines if line.column.name == truth and len(order) <= MOST_CLUSTERS
            ]
        every = {id(line): index for index, line in enumerate(self.description.lines)}
        shown = {
            every[id(line)]: [shortened(line.name, 36), *map(line.text, [*order, -1])]
            for line in lines
        }
        numbers = map(str, self.description.numbers[order])
        headings = ["weighted mean" if self.is_weighted else "mean", *numbers, "all"]
        features = {x.column.name for x in self.description.lines if x.column.is_feature}
        total = len(shown) + (
            len(features - {x.column.name for x in lines}) if len(features) > 2 else 0
        )
        return (
            [Matrix(headings, shown, total, f"{option('profile')} has every column.")]
            if shown
            else []
        )

    def _phrases(self, n: int) -> Phrases:
        traits, index = self.description.traits[n], list(self.whereabouts[n : n + 1])
        lines = [
            line
            for line in traits.lines
            if self.description.sizes[n] and line.values[n] == line.values[n]
        ]
        if self.description.prepared.recipe.metric.is_geographic:
            lines = [
                line for line in lines if not line.column.is_feature and line.effects[n] > TELLING
            ]
        needed = max(traits.needed, 1 + (len(self.order) <= FEW_CLUSTERS))
        return Phrases([*index, *(phrase(line, n, traits) for line in lines)], needed + len(index))


def phrase(line: Line, n: int, traits: Traits) -> str:
    value, overall = (line.text(index, traits.more_digits) for index in (n, -1))
    name = shortened(line.name, 36)
    return (
        f"{value} {name} against {overall}"
        if line.is_share
        else f"{name} {value} against {overall}"
    )


def stability_cell(value: float) -> Toned:
    word = in_words(value)
    return Toned(
        word if value != value else f"{value:.2f} {word}", "bad" if word == "unstable" else ""
    )


def telling_lines(
    description: Description, features: int = MOST_FEATURES, others: int = MOST_OTHERS
) -> list[Line]:
    """The truth first, then those that differ most among the clusters."""
    shares = description.sizes / max(description.sizes.sum(), 1)
    truth = description.prepared.truth
    strengths = {id(line): float(np.sqrt(shares @ line.effects**2)) for line in description.lines}
    room = {True: features, False: others}
    taken = dict.fromkeys((x.column.name for x in description.lines), 0)
    chosen = []
    for line in sorted(
        description.lines, key=lambda x: (x.column.name != truth, -round(strengths[id(x)], 9))
    ):
        column = line.column
        most_levels = (
            1
            if len(column.shares) == 2
            else 2 * MOST_LEVELS
            if column.name == truth
            else MOST_LEVELS
        )
        is_wanted = column.is_feature or column.name == truth or strengths[id(line)] >= TELLING
        if (
            is_wanted
            and room[column.is_feature]
            and taken[column.name] < most_levels
            and not _is_usual_half(line)
        ):
            room[column.is_feature] -= 1
            taken[column.name] += 1
            chosen.append(line)
    return chosen


def _is_usual_half(line: Line) -> bool:
    """Of two levels, the rarer says it all."""
    shares = line.column.shares
    return len(shares) == 2 and line.level not in (
        None,
        min(shares, key=lambda level: shares[level][-1]),
    )


def _record(line: Line, n: int) -> dict[str, Any]:
    """The last digits would show the order of a sum."""
    values = np.array([float(f"{value:.{line.digits + 7}g}") for value in line.values[[n, -1]]])
    value, overall = as_dates(values) if line.column.kind == "date" else values
    return {"column": line.column.name, "level": line.level, "value": value, "overall": overall}
