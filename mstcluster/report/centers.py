"""Clusters or seeds as tables that stay readable, however many there are."""

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.describe.centers import Centers
from mstcluster.features.feature import value_names, values_of_kind
from mstcluster.points.dataset import Dataset
from mstcluster.report.value import Block, Cell, Grid, Matrix, Phrases, Report
from mstcluster.wording import number, percent, printable

MOST_CLUSTERS, MOST_FEATURES, MOST_CENTERS = 100, 16, 20
NOTABLE = 0.5  # standard deviations from the mean
LONGEST_NAME = 28


def centers_section(centers: Centers, dataset: Dataset, noun: str) -> Report:
    order, deviations = centers.numbers.argsort(), _deviations(centers, dataset)
    brief = len(order) > MOST_CENTERS  # then this table is the only one
    loads = centers.sizes if centers.weights is None else centers.weights
    weighed = [] if centers.weights is None else ["weight"]
    headings = [noun, "rows", *weighed, "share", *([] if centers.rows is None else ["at row"])]
    rows: list[list[Cell]] = [
        [
            str(centers.numbers[n]),
            f"{centers.sizes[n]:,}",
            *(number(loads[n]) for _ in weighed),
            percent(loads[n] / loads.sum()),
            *([] if centers.rows is None else [str(centers.rows[n])]),
            _traits(centers, n, deviations[n], brief),
        ]
        for n in order[:MOST_CLUSTERS]
    ]
    more = f"and {len(order) - len(rows):,} more, which the file lists"
    blocks: list[Block] = [
        Grid(
            [*headings, "what sets it apart"],
            rows,
            [len(headings)],
            more if len(order) > len(rows) else "",
        )
    ]
    if centers.features and not brief:
        names = value_names(centers.features)
        telling = np.argsort(-(centers.sizes @ deviations**2), kind="stable")[:MOST_FEATURES]
        lines = {c: [_short(names[c]), *_column_text(centers.values[order, c])] for c in telling}
        blocks.append(Matrix(["center", *map(str, centers.numbers[order])], lines, len(names)))
    return Report({f"{noun}s": centers.records()}, blocks)


def _deviations(centers: Centers, dataset: Dataset) -> Floats:
    """How many standard deviations each center lies from the mean."""
    if dataset.metric.has_fixed_units:
        return np.zeros(centers.values.shape)
    moments = dataset.moments
    return (centers.points - moments.mean) / np.where(
        moments.deviation > 0, moments.deviation, np.inf
    )


def _traits(centers: Centers, n: int, deviations: Floats, with_values: bool) -> Phrases:
    values, features, metric = centers.values[n], centers.features, centers.preparation.metric
    if metric.has_fixed_units:
        return Phrases([f"around {values[0]:.3f}, {values[1]:.3f}"] if metric.is_geographic else [])
    is_level, names = (
        values_of_kind(features, "category"),
        value_names(features),
    )
    strengths = np.where(is_level, deviations, np.abs(deviations))
    traits: list[str] = []
    for column in np.argsort(-strengths, kind="stable")[:3]:
        name = _short(names[column])
        if is_level[column]:
            trait = f"{values[column]:.0%} {name}"
        else:
            trait = f"{'high' if deviations[column] > 0 else 'low'} {name}"
            trait += f" ({number(values[column], 3)})" if with_values else ""
        if strengths[column] >= NOTABLE:
            traits.append(trait)
    return Phrases(traits or ["near the average"])


def _column_text(values: Floats) -> list[str]:
    """Enough digits to tell the centers apart, as timestamps need."""
    spread = float(np.ptp(values))
    extra = int(np.log10(np.abs(values).max() / spread)) if spread else 0
    return [number(value, min(4 + max(extra - 1, 0), 12)) for value in values]


def _short(name: str) -> str:
    name = printable(name)
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 11]}...{name[-8:]}"
