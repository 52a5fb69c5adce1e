"""The checks on the prepared points: `outliers`, `shift` and `shrink`."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.data.encoded import EXAMPLES
from mstcluster.describe.labelled import LabelledTable
from mstcluster.describe.outliers import blame, references
from mstcluster.features.feature import value_starts, values_of_kind
from mstcluster.model.baseline import spread_of
from mstcluster.model.checks import Check
from mstcluster.model.drift.allowance import Allowance
from mstcluster.model.model import GroupModel, Spread
from mstcluster.points.partition import Partition
from mstcluster.settings.results import Limits
from mstcluster.wording import number, percent

# These and the numbers in the functions were tuned as allowance.py says. Each pair is a limit for a
# file as large as the baseline, and one for a small slice of time.
MORE_OUTLIERS = 0.04, 0.17  # of the rows, beyond the baseline's share
SHIFT = 0.1, 0.35  # of the rows that would have to change cluster
SHRINK = 0.5, 0.75  # of a column's spread that may be lost


@dataclass(frozen=True)
class _Findings:
    outliers: int
    blame: Floats  # by feature: its share of the outliers' squared distances
    worst: list[tuple[float, int]]  # how far beyond its cut-off, and the row


def check_clusters(
    labelled: LabelledTable, model: GroupModel, allowance: Allowance, limits: Limits
) -> list[Check]:
    dataset, labels = labelled.prepared.dataset, labelled.labels
    findings = dataset.partitions.gather("Checking", partial(_inspect, model), labels)
    changes = labelled.sizes / dataset.size - model.shares
    today, grown = spread_of(dataset), int(changes.argmax())
    examples = dataset.partitions.add_up("Checking", partial(_first_rows, grown), labels)
    return [
        _outliers(findings, model, allowance, limits.max_outliers),
        _shift(changes, examples[:EXAMPLES], today, model, allowance, limits.max_shift),
        _shrink(today, model, allowance, limits.max_shrink),
    ]


def unjudged(limits: Limits) -> list[Check]:
    nothing = partial(Check, value=None, detail="No row has the values that a cluster needs.")
    return [
        nothing("outliers", limit=limits.max_outliers or MORE_OUTLIERS[0]),
        nothing("shift", limit=limits.max_shift or SHIFT[0]),
    ]


def _outliers(
    findings: list[_Findings], model: GroupModel, allowance: Allowance, limit: float | None
) -> Check:
    count = sum(found.outliers for found in findings)
    usual = max(model.outlier_share, 0.01)
    if limit is None:
        by_chance = allowance.share_beyond(usual)
        limit = max(usual + allowance.between(*MORE_OUTLIERS), 3 * usual, by_chance)
        limit = min(limit, (1 + usual) / 2)
    worst = sorted((pair for found in findings for pair in found.worst), reverse=True)[:EXAMPLES]
    columns = _leading(np.sum([found.blame for found in findings], axis=0), model)
    detail = (
        f"{count:,} of {allowance.rows:,} rows lie beyond their cluster's cut-off; "
        f"in the baseline {percent(model.outlier_share)} did."
    )
    rows = [row for _, row in worst]
    return Check("outliers", count / allowance.rows, limit, detail, columns, rows)


def _shift(
    changes: Floats,
    examples: list[int],
    today: Spread,
    model: GroupModel,
    allowance: Allowance,
    limit: float | None,
) -> Check:
    """Check the share of rows that would have to change cluster to restore the model's shares."""
    if limit is None:
        # More clusters have more borders to cross, by chance and by ordinary drift alike.
        borders = np.sqrt(model.shares * (1 - model.shares)).sum()
        by_chance = (0.1 * borders + 0.35) * allowance.chance
        limit = min(max(allowance.between(*SHIFT), min(0.06 * borders, 0.3), by_chance), 1.0)
    detail = " ".join(
        f"Cluster {model.numbers[n]} went from {model.shares[n]:.1%} "
        f"to {model.shares[n] + changes[n]:.1%} of the rows."
        for n in (changes.argmax(), changes.argmin())
    )
    columns = _leading(blame(today.mean[None], model.spread.mean[None], model.recipe)[0], model)
    return Check("shift", float(np.abs(changes).sum() / 2), float(limit), detail, columns, examples)


def _shrink(today: Spread, model: GroupModel, allowance: Allowance, limit: float | None) -> Check:
    """Check for lost spread. Grams that became kilograms make no outliers, but they show here."""
    before, recipe = model.spread, model.recipe
    judged = before.mean_gap > 0
    if not recipe.metric.is_geographic:
        judged &= ~values_of_kind(recipe.features, "category")
    usual = np.where(judged, before.mean_gap, 1)
    # A column whose spread rests on a few rows can lose it by chance.
    chance = allowance.chance * np.sqrt(np.maximum((before.deviation / usual) ** 2 - 1, 0.3))
    lost = np.where(judged, 1 - today.mean_gap / usual, 0)
    lost[lost < chance] = 0
    limit = allowance.between(*SHRINK) if limit is None else limit
    detail = f"The spread is now {number(1 - lost.max(), 2)} times the baseline's."
    columns = recipe.names
    if not recipe.metric.is_geographic:
        by_feature = np.add.reduceat(lost * (lost > limit), value_starts(recipe.features))
        columns = _leading(by_feature, model)
    return Check("shrink", float(lost.max()), limit, detail, columns)


def _leading(by_feature: Floats, model: GroupModel) -> list[str]:
    """Name the few features that carry most of some amount."""
    ranked = np.argsort(-by_feature, kind="stable")[:5]
    return [model.recipe.names[n] for n in ranked if by_feature[n] > by_feature.max() / 3]


def _first_rows(label: int, partition: Partition, labels: Ints) -> list[int]:
    return partition.rows_at(np.flatnonzero(labels == label)[:EXAMPLES]).tolist()


def _inspect(model: GroupModel, partition: Partition, labels: Ints) -> _Findings:
    recipe = model.recipe
    lengths = partition.real_lengths(model.centers, labels, recipe.metric)
    outliers = np.flatnonzero(lengths > model.cutoffs[labels])
    some = outliers[:: len(outliers) // 10_000 + 1]
    centers = references(model.centers, model.cutoffs, model.shares)[labels[some]]
    shares = blame(partition.real_points(some), centers, recipe).sum(axis=0)
    beyond = lengths[outliers] - model.cutoffs[labels[outliers]].clip(min=0)
    worst = np.argsort(-beyond)[:EXAMPLES]
    examples = zip(beyond[worst].tolist(), partition.rows_at(outliers[worst]).tolist(), strict=True)
    return _Findings(len(outliers), shares * len(outliers) / max(len(some), 1), list(examples))
