"""The checks on each feature's values: `range`, `spike` and `distribution`."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.data.fetch import texts_at
from mstcluster.data.prepare import Prepared
from mstcluster.errors import option
from mstcluster.features.amounts import amount
from mstcluster.features.feature import Feature, value_starts
from mstcluster.features.names import Names
from mstcluster.features.recipe import undo_logs
from mstcluster.model.checks import Check
from mstcluster.model.distributions import (
    COMMON,
    DECIMALS,
    MOST_COMMON,
    NEW_LEVEL,
    Distribution,
    rows_where,
)
from mstcluster.model.drift.allowance import Allowance
from mstcluster.model.model import GroupModel
from mstcluster.settings.results import Limits
from mstcluster.wording import counted, listed, percent, quoted

# These and the numbers in the functions were tuned as allowance.py says. Each pair is a limit for a
# file as large as the baseline, and one for a small slice of time.
FAR_SHARE = 0.001, 0.005  # of a column that may lie far outside its former range
RARE_GAIN = 0.01, 0.04  # that one value's share may gain, beside TIMES its former share
ANY_GAIN = 0.15, 0.35  # that it may gain at most
MOVED = 0.25, 0.5  # of a column that may have moved
TIMES = 3
FALSE_ALARMS = 1e-3  # of `range`, whatever the distribution
GUESSED_DEVIATIONS = 20  # about how far out a value is far, where the range is a guess


@dataclass(frozen=True)
class ComparedColumn:
    feature: Feature
    then: Distribution
    now: Distribution
    allowance: Allowance

    def text(self, value: float) -> str:
        levels = self.feature.levels
        if not levels:
            return amount(value, self.feature.kind, 6)
        index = int(value) - (self.feature.kind == "ordinal")
        return "a new level" if index < 0 else quoted(levels[index])


class Finding(NamedTuple):
    value: float
    limit: float
    detail: str
    examples: tuple[float, float, bool]  # an interval, and whether they are inside it


def columns_of(
    prepared: Prepared, then: dict[str, Distribution], now: dict[str, Distribution], groups: int
) -> list[ComparedColumn]:
    judged = [f for f in prepared.recipe.features if f.name in then.keys() & now.keys()]
    columns = []
    for feature in judged:
        before, after = then[feature.name], now[feature.name]
        allowance = Allowance(after.count, before.count, groups * len(judged))
        columns.append(ComparedColumn(feature, before, after, allowance))
    return columns


def probes(then: Distribution) -> Floats:
    return np.append(then.values, _fences(then))


def check(name: str, columns: list[ComparedColumn], prepared: Prepared, limits: Limits) -> Check:
    """Make one check on every column, and report the one that does worst against its limit."""
    given = getattr(limits, f"max_{name}")
    findings = [(MEASURES[name](column, given), column.feature) for column in columns]
    findings.sort(key=lambda pair: -(pair[0].value - pair[0].limit) / (pair[0].limit + 1e-9))
    if not findings:
        return Check(name, 0.0, given or 0.0)
    (value, limit, _, examples), feature = findings[0]
    failed = [(f, column) for f, column in findings if round(f.value, DECIMALS - 1) > f.limit]
    rows = rows_where(prepared, feature, *examples) if failed else []
    details = [found.detail for found, _ in failed[:3]]
    if rows and feature.levels and examples == (NEW_LEVEL, NEW_LEVEL, True):
        [column] = Names(prepared.source.survey.names).spellings_of(feature.name)
        levels = dict.fromkeys(map(quoted, texts_at(prepared.source, column, np.array(rows))))
        details[0] += f" The first such rows have {listed(list(levels))}."
    if failed and feature.kind == "date":
        fix = f"fit a new model with {option('exclude', feature.name)}"
        details[0] += f" If time alone did that, {fix}."
    names = [feature.name for _, feature in failed]
    return Check(name, round(value, DECIMALS - 1), min(limit, 1.0), " ".join(details), names, rows)


def guessed_from_spread(model: GroupModel) -> dict[str, Distribution]:
    """Guess a generous range around each mean, for a model that has no distributions."""
    recipe, spread = model.recipe, model.spread
    if not recipe.metric.is_columnwise:
        return {}
    points = spread.mean + np.outer([-1, 0, 1], spread.deviation) * np.sqrt(3)
    values = undo_logs(points * recipe.factor + recipe.shift, recipe.features)
    guesses = {}
    for feature, start in zip(recipe.features, value_starts(recipe.features), strict=True):
        low, mean, high = values[:, start]
        if feature.kind == "number":
            guesses[feature.name] = Distribution(
                model.rows,
                low,
                high,
                mean,
                is_whole=False,
                values=np.array([mean]),
                below=np.full(1, 0.5),
                equal=np.zeros(1),
            )
    return guesses


def _fences(then: Distribution) -> tuple[float, float]:
    """Return the bounds of the far values: the baseline's range, widened by its width each way."""
    width = then.high - then.low or abs(then.high)
    width *= 1 if then.equal.any() else GUESSED_DEVIATIONS / 4
    return then.low - width, then.high + width


def _range(column: ComparedColumn, limit: float | None) -> Finding:
    then, now, allowance = column.then, column.now, column.allowance
    low, high = fences = _fences(then)
    if column.feature.levels:
        return Finding(0.0, limit or FAR_SHARE[0], "", (low, high, False))
    under, within = now.below_at(np.array(fences))
    share = round(under + 1 - within - now.equal_at(np.array(high)), 12)
    if limit is None:
        # The count of new rows beyond a baseline's extreme is geometric; far ones are a third.
        odds = 1 + 3 * then.count / now.count
        by_chance = math.floor(math.log(allowance.tests / FALSE_ALARMS) / math.log(odds))
        limit = max(allowance.between(*FAR_SHARE), (by_chance + 0.5) / now.count)
    text, far = column.text, counted(round(share * now.count), "far value")
    detail = (
        f"{quoted(column.feature.name)} has {far} and now runs from {text(now.low)} to "
        f"{text(now.high)}; the baseline ran from "
        f"{'' if then.equal.any() else 'about '}{text(then.low)} to {text(then.high)}."
    )
    return Finding(float(share), limit, detail, (low, high, False))


def _spike(column: ComparedColumn, limit: float | None) -> Finding:
    then, now = column.then, column.now
    before = then.equal_at(now.values)
    gains = now.equal - before
    limits = _spike_limits(column, before) if limit is None else np.full(len(before), limit)
    worst = int((gains / (limits + 1e-9)).argmax())
    value = now.values[worst]
    was = percent(before[worst]) if before[worst] else "rare or absent"
    name, gain = quoted(column.feature.name), max(float(gains[worst]), 0.0)
    detail = f"{percent(now.equal[worst])} of {name} is {column.text(value)}, "
    detail += f"which in the baseline was {was}."
    return Finding(gain, float(limits[worst]), detail, (value, value, True))


def _spike_limits(column: ComparedColumn, before: Floats) -> Floats:
    """Limit each value's gain: to how common others were, or less if the baseline ruled it out."""
    then, now, allowance = column.then, column.now, column.allowance
    unlisted = np.sort(then.equal)[-MOST_COMMON] if len(then.equal) >= MOST_COMMON else 0.0
    each_value = replace(allowance, tests=allowance.tests * min(len(now.values), 10))
    by_chance = np.array([each_value.share_beyond(share or unlisted) for share in before]) - before
    usual = np.where(before < COMMON, np.sort(then.equal)[-2:][0], TIMES * before)
    ordinary = np.minimum(allowance.between(*RARE_GAIN) + usual, allowance.between(*ANY_GAIN))
    # The column's mean, or a value of a sign or a size that it never had, such as a new level.
    is_alien = np.isclose(now.values, now.mean, 1e-4, 0) | (then.is_whole & (now.values % 1 != 0))
    is_alien |= (now.values < min(10 * then.low, 0)) | (now.values > max(10 * then.high, 0))
    for_alien = max(RARE_GAIN[0], 2.5 / now.count, 0 if then.is_whole else 2 * unlisted)
    if column.feature.levels:  # as many rows bring new levels as had one to themselves
        lone = then.equal[then.equal * then.count < 1.5].sum()
        for_alien = max(for_alien, each_value.share_beyond(lone))
    return np.where(is_alien & (before == 0), for_alien, np.maximum(ordinary, by_chance))


def _distribution(column: ComparedColumn, limit: float | None) -> Finding:
    """Measure the Kolmogorov-Smirnov distance of numbers, or a category's total variation."""
    then = column.then
    now = column.now
    allowance = column.allowance
    name = quoted(column.feature.name)
    gains, usual = now.equal_at(then.values) - then.equal, 0.0
    if column.feature.kind == "category":
        worst, moved = int(gains.argmax()), np.abs(gains).sum() / 2
        value, examples = then.values[worst], (then.values[worst], then.values[worst], True)
        usual = 0.1 * np.sqrt(then.equal * (1 - then.equal)).sum()
        detail = (
            f"In {name}, {column.text(value)} went from {percent(then.equal[worst])} to "
            f"{percent(then.equal[worst] + gains[worst])}."
        )
    else:
        under = now.below_at(then.values) - then.below
        changes = np.append(under, under + gains)
        before = np.append(then.below, then.below + then.equal)
        worst = int(np.abs(changes).argmax())
        value, moved = then.values[worst % len(under)], abs(changes[worst])
        edge = np.nextafter(value, -np.inf) if worst < len(under) else value
        examples = -np.inf, edge, bool(changes[worst] > 0)
        detail = (
            f"{percent(before[worst] + changes[worst])} of {name} is "
            f"{'below' if worst < len(under) else 'at most'} "
            f"{column.text(value)}, against {percent(before[worst])} in the baseline; the median "
            "went from about "
            f"{column.text(float(then.quantile(0.5)))} to {column.text(float(now.quantile(0.5)))}."
        )
    if limit is None:
        limit = max(allowance.between(*MOVED), (usual + 0.5) * allowance.chance)
    return Finding(float(moved), limit, detail, examples)


MEASURES: dict[str, Callable[[ComparedColumn, float | None], Finding]] = {
    "range": _range,
    "spike": _spike,
    "distribution": _distribution,
}
