"""Clusters as people read them: their sizes, what sets each apart, and their means."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.describe.labelled import LabelledTable
from mstcluster.describe.profile import OVERALL
from mstcluster.describe.traits import FEW_CLUSTERS, Line
from mstcluster.errors import option
from mstcluster.evidence.stability import Grade
from mstcluster.features.times import as_dates
from mstcluster.report.colors import color_of
from mstcluster.report.value import Bar, Block, Cell, Grid, Matrix, Phrases, Toned
from mstcluster.wording import number, percent, shortened

MOST_CLUSTERS, MOST_ACROSS = 100, 20
MOST_FEATURES, MOST_OTHERS, MOST_LEVELS = 12, 6, 3  # lines of means
TELLING = 0.1  # the root mean square effect from which a column that is no feature is shown


def title_of(labelled: LabelledTable, n: int, limit: int = 28) -> str:
    name = labelled.name_of(n)
    return f"{labelled.numbers[n]} {shortened(name, limit)}" if name else str(labelled.numbers[n])


def is_weighted(labelled: LabelledTable) -> bool:
    return not np.array_equal(labelled.profile.weights, labelled.sizes)


def whereabouts(labelled: LabelledTable, n: int) -> list[str]:
    """Return one phrase that names the row or the place at a cluster's center, or none."""
    if labelled.center_names:
        return [f"around {shortened(labelled.center_names[n], 40)}"]
    if labelled.prepared.recipe.metric.is_geographic and not labelled.baseline:
        return ["around {:.3f}, {:.3f}".format(*labelled.center_values[n])]
    return []


def cluster_records(labelled: LabelledTable, stability: Floats | None) -> list[dict[str, Any]]:
    weights = labelled.profile.weights if is_weighted(labelled) else labelled.sizes
    return [
        {
            "name": labelled.name_of(n),
            "weight": weights[n],
            "traits": [_trait_record(line, n) for line in labelled.traits[n].lines],
            "stability": None if stability is None else stability[n],
        }
        for n in labelled.order
    ]


def clusters_grid(labelled: LabelledTable, stability: Floats | None = None) -> Grid:
    """Lay out a row for each cluster, from its size to what sets it apart."""
    sizes, weights, shown = labelled.sizes, labelled.profile.weights, labelled.order[:MOST_CLUSTERS]
    shares = weights / (weights.sum() or 1)
    lengths = shares / (shares.max() or 1)
    columns: dict[str, Callable[[int], Cell]] = {"cluster": partial(title_of, labelled)}
    columns["rows"] = lambda n: f"{sizes[n]:,}"
    if is_weighted(labelled):
        columns["weight"] = lambda n: number(weights[n])
    columns["share"] = lambda n: Bar(percent(shares[n]), lengths[n], color_of(labelled.numbers[n]))
    if baseline := labelled.baseline:
        if baseline.weights:  # the model's shares are of rows
            columns["of rows"] = lambda n: percent(sizes[n] / max(sizes.sum(), 1))
        columns["in the model"] = lambda n: percent(baseline.shares[n])
    if (rows := labelled.center_rows) is not None and not labelled.center_names:
        columns["at row"] = lambda n: str(rows[n])
    if (loads := labelled.weights) is not None and labelled.has_size_limits:
        columns["off equal"] = lambda n: f"{round(loads[n] / loads.mean() - 1, 3) + 0:+.1%}"
    if stability is not None:
        columns["stability"] = lambda n: _stability_cell(stability[n])
    columns["what sets it apart"] = partial(_phrases, labelled)
    texts = ("stability", "what sets it apart", *(["cluster"] if labelled.names else []))
    cells = [[cell(n) for cell in columns.values()] for n in shown]
    text_columns = [index for index, heading in enumerate(columns) if heading in texts]
    return Grid(list(columns), cells, text_columns, and_more(labelled, "clusters"))


def and_more(labelled: LabelledTable, noun: str) -> str:
    """Word the footnote of a grid that lists only the first clusters."""
    return f"and {labelled.k - MOST_CLUSTERS:,} more {noun}" if labelled.k > MOST_CLUSTERS else ""


def means_matrix(labelled: LabelledTable) -> list[Block]:
    """Lay out the telling means, if there are any. Among many clusters, only the truth's stay."""
    lines, order, truth = telling_lines(labelled), labelled.order, labelled.prepared.truth
    if labelled.prepared.recipe.metric.is_geographic:
        lines = [line for line in lines if not line.column.is_feature]
    if labelled.k > MOST_ACROSS:
        lines = [x for x in lines if x.column.name == truth and labelled.k <= MOST_CLUSTERS]
    shown = {
        labelled.lines.index(line): [shortened(line.name, 36), *map(line.text, [*order, OVERALL])]
        for line in lines
    }
    corner = "weighted mean" if is_weighted(labelled) else "mean"
    headings = [corner, *map(str, labelled.numbers[order]), "all"]
    features = {line.column.name for line in labelled.lines if line.column.is_feature}
    unshown = features - {line.column.name for line in lines} if len(features) > 2 else ()
    rest = f"{option('profile')} has every column."
    return [Matrix(headings, shown, len(shown) + len(unshown), rest)] if shown else []


def telling_lines(
    labelled: LabelledTable, features: int = MOST_FEATURES, others: int = MOST_OTHERS
) -> list[Line]:
    """Choose lines to show: the truth's first, then those that differ most among the clusters."""
    shares, truth = labelled.sizes / max(labelled.sizes.sum(), 1), labelled.prepared.truth
    strengths = {line: float(np.sqrt(shares @ line.effects**2)) for line in labelled.lines}
    room, taken, chosen = {True: features, False: others}, Counter[str](), []
    for line in sorted(strengths, key=lambda x: (x.column.name != truth, -round(strengths[x], 9))):
        column, is_truth = line.column, line.column.name == truth
        is_wanted = column.is_feature or is_truth or strengths[line] >= TELLING
        has_room = taken[column.name] < (2 * MOST_LEVELS if is_truth else MOST_LEVELS)
        if len(levels := column.shares) == 2:  # the rarer says it all
            has_room = line.level in (None, min(levels, key=lambda level: levels[level][OVERALL]))
        if is_wanted and has_room and room[column.is_feature]:
            room[column.is_feature] -= 1
            taken[column.name] += 1
            chosen.append(line)
    return chosen


def _phrases(labelled: LabelledTable, n: int) -> Phrases:
    traits, phrases = labelled.traits[n], whereabouts(labelled, n)
    needed = max(traits.needed, 2 if labelled.k <= FEW_CLUSTERS else 1) + len(phrases)
    lines = [line for line in traits.lines if labelled.sizes[n] and not np.isnan(line.values[n])]
    if labelled.prepared.recipe.metric.is_geographic:
        lines = [line for line in lines if not line.column.is_feature and line.effects[n] > TELLING]
    for line in lines:
        value, overall = line.text(n, traits.more_digits), line.text(OVERALL, traits.more_digits)
        name = shortened(line.name, 36)
        lead = f"{value} {name}" if line.is_share else f"{name} {value}"
        phrases.append(f"{lead} against {overall}")
    return Phrases(phrases, needed)


def _stability_cell(value: float) -> Toned:
    grade = Grade.of(value)
    text = grade.value if grade is Grade.UNKNOWN else f"{value:.2f} {grade}"
    return Toned(text, "bad" if grade is Grade.UNSTABLE else "")


def _trait_record(line: Line, n: int) -> dict[str, Any]:
    """Make a trait's JSON record, without the last digits, which would show the order of a sum."""
    digits = line.digits + 7
    values = np.array([float(f"{value:.{digits}g}") for value in line.values[[n, OVERALL]]])
    value, overall = as_dates(values) if line.column.kind == "date" else values
    return {"column": line.column.name, "level": line.level, "value": value, "overall": overall}
