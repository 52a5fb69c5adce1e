"""How far today's rows have drifted from those that a model was fitted to.

A default limit is a fixed allowance, widened for small files by what chance alone would give.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.data.encoded import EXAMPLES
from mstcluster.data.prepare import Prepared
from mstcluster.features.feature import value_starts, values_of_kind
from mstcluster.kernels.distances import paired_keys
from mstcluster.model.baseline import INSIDE, spread_of
from mstcluster.model.checks import Check
from mstcluster.model.model import Fitted, Spread
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.points.partition import Partition
from mstcluster.settings.results import Limits

OUTLIERS, SHIFT, MORE_MISSING, SHRINK = 0.05, 0.1, 0.05, 0.5
CHANCE = 4  # standard errors


@dataclass(frozen=True)
class _Findings:
    outliers: int
    blame: Floats  # by coordinate: its share of the outliers' squared distances
    worst: list[tuple[float, int]]  # how far beyond its cut-off, and the row
    grown: list[int]  # rows of the cluster that grew most


def find_drift(
    prepared: Prepared, model: Fitted, labels: Labels, sizes: Ints, limits: Limits
) -> list[Check]:
    dataset, missing = prepared.dataset, _missing(prepared, model, limits.max_missing)
    if not dataset.size:
        nothing = partial(Check, value=None, detail="No row has all of its values.")
        return [
            nothing("outliers", limit=limits.max_outliers or OUTLIERS),
            nothing("shift", limit=limits.max_shift or SHIFT),
            missing,
        ]
    changes = sizes / dataset.size - model.shares
    inspect = partial(_inspect, model, int(changes.argmax()))
    findings = dataset.partitions.gather("Checking", inspect, labels)
    today = spread_of(dataset)
    noise = math.sqrt(1 / dataset.size + 1 / model.rows)
    checks = [
        _outliers(findings, dataset, model, noise, limits.max_outliers),
        _shift(findings, changes, today, model, noise, limits.max_shift),
        missing,
        _shrink(today, model, noise, limits.max_shrink),
    ]
    return [replace(c, detail="", columns=[], rows=[]) if c.passed else c for c in checks]


def _outliers(
    findings: list[_Findings], dataset: Dataset, model: Fitted, noise: float, limit: float | None
) -> Check:
    count = sum(found.outliers for found in findings)
    if limit is None:
        limit = min(max(OUTLIERS, 1 - INSIDE + CHANCE * math.sqrt(1 - INSIDE) * noise), 0.5)
    worst = sorted((pair for found in findings for pair in found.worst), reverse=True)[:EXAMPLES]
    columns = _leading(np.sum([found.blame for found in findings], axis=0), model)
    detail = f"{count:,} of {dataset.size:,} rows lie beyond their cluster's cut-off."
    return Check(
        "outliers",
        count / dataset.size,
        limit,
        False,
        detail,
        columns,
        [row for _, row in worst],
    )


def _shift(
    findings: list[_Findings],
    changes: Floats,
    today: Spread,
    model: Fitted,
    noise: float,
    limit: float | None,
) -> Check:
    """The share of the rows that would have to change cluster to restore the model's shares."""
    if limit is None:
        # What chance gives on average: half the sum of half-normal means.
        usual = 0.4 * np.sqrt(model.shares * (1 - model.shares)).sum()
        limit = min(max(SHIFT, (usual + CHANCE * 0.35) * noise), 1.0)
    detail = " ".join(
        f"Cluster {model.numbers[n]} went from {model.shares[n]:.1%} "
        f"to {model.shares[n] + changes[n]:.1%}."
        for n in (changes.argmax(), changes.argmin())
    )
    columns = _leading((today.mean - model.spread.mean) ** 2, model)
    rows = [row for found in findings for row in found.grown][:EXAMPLES]
    return Check(
        "shift", float(np.abs(changes).sum() / 2), float(limit), False, detail, columns, rows
    )


def _missing(prepared: Prepared, model: Fitted, limit: float | None) -> Check:
    gaps, rows, usual = prepared.gaps, prepared.source.survey.rows, model.missing_share
    if limit is None:
        chance = CHANCE * math.sqrt(usual * (1 - usual) * (1 / rows + 1 / model.rows))
        limit = min(usual + max(MORE_MISSING, chance), 1.0)
    columns = [
        name
        for count, name in sorted(zip(-gaps.by_feature, model.preparation.names, strict=True))
        if count
    ]
    detail = f"{gaps.rows:,} of {rows:,} rows have a missing value; the baseline had {usual:.1%}."
    return Check(
        "missing", gaps.rows / rows, limit, False, detail, columns[:5], list(gaps.examples)
    )


def _shrink(today: Spread, model: Fitted, noise: float, limit: float | None) -> Check:
    """Values that became smaller, as grams do in kilograms, make no outliers but lose spread."""
    before, recipe = model.spread, model.preparation
    judged = before.mean_gap > 0
    if not recipe.metric.is_geographic:
        judged &= ~values_of_kind(recipe.features, "category")
    gaps = np.where(judged, before.mean_gap, 1)
    # A column whose spread rests on a few rows can lose it by chance.
    chance = CHANCE * noise * np.sqrt(np.maximum((before.deviation / gaps) ** 2 - 1, 0.3))
    lost = np.where(judged, 1 - today.mean_gap / gaps, 0)
    lost[lost < chance] = 0
    limit = SHRINK if limit is None else limit
    detail = f"The spread has fallen to {1 - lost.max():.2g} times the baseline's."
    return Check(
        "shrink", float(lost.max()), limit, False, detail, _leading(lost * (lost > limit), model)
    )


def _leading(by_coordinate: Floats, model: Fitted) -> list[str]:
    """The few columns that carry most of some amount."""
    recipe = model.preparation
    if recipe.metric.is_geographic:
        return recipe.names
    amounts = np.add.reduceat(by_coordinate, value_starts(recipe.features))
    return [
        recipe.names[n]
        for n in np.argsort(-amounts, kind="stable")[:5]
        if amounts[n] > amounts.max() / 3
    ]


def _inspect(model: Fitted, grown: int, partition: Partition, labels: Ints) -> _Findings:
    metric = model.preparation.metric
    beyond = (
        metric.lengths(paired_keys(partition.points, model.centers, labels, metric))
        - model.cutoffs[labels]
    )
    outliers = np.flatnonzero(beyond > 0)
    some = outliers[:: len(outliers) // 10_000 + 1]
    squares = np.nan_to_num(partition.points[some] - model.centers[labels[some]]) ** 2
    blame = (
        (squares / squares.sum(axis=1, keepdims=True)).sum(axis=0)
        * len(outliers)
        / max(len(some), 1)
    )
    worst = outliers[np.argsort(-beyond[outliers])[:EXAMPLES]]
    return _Findings(
        len(outliers),
        blame,
        list(zip(beyond[worst].tolist(), partition.rows_at(worst).tolist(), strict=True)),
        partition.rows_at(np.flatnonzero(labels == grown)[:EXAMPLES]).tolist(),
    )
