"""Clusters or seeds as tables that fit the terminal, however many there are."""

import numpy as np
from rich.cells import cell_len
from rich.console import Console

from mstcluster.arrays import Floats, Ints
from mstcluster.errors import printable
from mstcluster.features.preparation import each_value, value_names
from mstcluster.kernels.metrics import GEO, PRECOMPUTED
from mstcluster.report.terminal import grid, number, percent, plain, show
from mstcluster.workflows.centers import Centers

MOST_CLUSTERS, MOST_FEATURES, MOST_CENTERS = 100, 16, 20
NOTABLE = 0.5  # standard deviations from the mean
LONGEST_NAME = 28


def show_centers(console: Console, centers: Centers, noun: str) -> None:
    order, deviations = centers.numbers.argsort(), _deviations(centers)
    has_rows = centers.rows is not None
    table = grid(
        [noun, "rows", "share", *["at row"] * has_rows, "what sets it apart"], left=[3 + has_rows]
    )
    brief = len(order) > MOST_CENTERS  # then this table is the only one
    room = console.width - 30 - 9 * has_rows
    for n in order[:MOST_CLUSTERS]:
        share, row = (
            centers.sizes[n] / centers.sizes.sum(),
            [] if centers.rows is None else [str(centers.rows[n])],
        )
        traits = _traits(centers, n, deviations[n], room, brief)
        table.add_row(
            str(centers.numbers[n]), f"{centers.sizes[n]:,}", percent(share), *row, plain(traits)
        )
    show(console, table)
    if len(order) > MOST_CLUSTERS:
        console.print(f"and {len(order) - MOST_CLUSTERS:,} more, which the file lists")
    if centers.features and not brief:
        telling = np.argsort(-(centers.sizes @ deviations**2), kind="stable")
        _show_values(console, centers, order, telling)


def _deviations(centers: Centers) -> Floats:
    """How many standard deviations each center lies from the mean."""
    if centers.dataset.metric in (GEO, PRECOMPUTED):
        return np.zeros(centers.values.shape)
    moments = centers.dataset.moments
    return (centers.points - moments.mean) / np.where(
        moments.deviation > 0, moments.deviation, np.inf
    )


def _traits(centers: Centers, n: int, deviations: Floats, room: int, with_values: bool) -> str:
    values, features = centers.values[n], centers.dataset.preparation.features
    if centers.dataset.metric in (GEO, PRECOMPUTED):
        return f"around {values[0]:.3f}, {values[1]:.3f}" if centers.dataset.metric is GEO else ""
    is_level, names = (
        each_value(features, [bool(f.levels) for f in features]),
        value_names(centers.features),
    )
    strengths = np.where(is_level, deviations, np.abs(deviations))
    traits: list[str] = []
    for column in np.argsort(-strengths, kind="stable")[:3]:
        name = _short(names[column])
        if is_level[column]:
            trait = f"{values[column]:.0%} {name}"
        else:
            trait = f"{'high' if deviations[column] > 0 else 'low'} {name}"
            trait += f" ({number(values[column], 3)})" * with_values
        if strengths[column] >= NOTABLE and (
            not traits or cell_len(", ".join([*traits, trait])) <= room
        ):
            traits.append(trait)
    return ", ".join(traits) or "near the average"


def _show_values(console: Console, centers: Centers, order: Ints, telling: Ints) -> None:
    """Features down the side if the clusters fit across. Otherwise the most telling ones across."""
    names = value_names(centers.features)
    cells = {
        c: [_short(names[c]), *_column_text(centers.values[order, c])]
        for c in telling[:MOST_FEATURES]
    }
    heads = ["center", *map(str, centers.numbers[order])]
    lines = [heads, *(cells[c] for c in sorted(cells))]
    if _width(lines) > console.width:
        while True:
            lines = list(map(list, zip(heads, *(cells[c] for c in sorted(cells)), strict=True)))
            if _width(lines) <= console.width or len(cells) == 1:
                break
            cells.popitem()
    table = grid(lines[0], left=[0])
    for line in lines[1:]:
        table.add_row(*map(plain, line))
    show(console, table)
    if len(cells) < len(names):
        console.print(
            f"These {len(cells)} of the {len(names):,} features differ most; the file has all."
        )


def _column_text(values: Floats) -> list[str]:
    """Enough digits to tell the centers apart, as timestamps need."""
    spread = float(np.ptp(values))
    extra = int(np.log10(np.abs(values).max() / spread)) if spread else 0
    return [number(value, min(4 + max(extra - 1, 0), 12)) for value in values]


def _width(lines: list[list[str]]) -> int:
    return sum(max(map(cell_len, column)) + 2 for column in zip(*lines, strict=True))


def _short(name: str) -> str:
    name = printable(name)
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 11]}...{name[-8:]}"
