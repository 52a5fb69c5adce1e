"""What sets each cluster apart: the means and shares that differ most from those of all rows."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.describe.profile import ColumnProfile, Profile
from mstcluster.features.amounts import MOST_DIGITS, amount, digits_for, share

# Our own choices. NOTABLE lies between the usual marks of a small effect, 0.2, and a medium one.
MOST_TRAITS = 3
FEW_CLUSTERS = 10  # each then has room for a second line
YEARS = re.compile("(?i)year|yr")
NOTABLE = 0.35  # in standard deviations, or for a share in Cohen's h
CHANCE = 2.0  # standard errors, which a column that is no feature must clear first


@dataclass(frozen=True, eq=False)
class Line:
    """A column's mean, or one level's share, in each cluster and last in all rows."""

    column: ColumnProfile
    level: str | None
    values: Floats
    effects: Floats  # how far each cluster stands out, and which way

    @property
    def name(self) -> str:
        return self.column.name if self.level is None else f"{self.column.name}={self.level}"

    @property
    def is_share(self) -> bool:
        return self.level is not None or self.column.is_flag

    @cached_property
    def digits(self) -> int:
        return digits_for(self.values)

    def text(self, index: int, more_digits: int = 0) -> str:
        if self.is_share:
            return share(self.values[index], more_digits)
        value, digits = self.values[index], self.digits + more_digits
        size = max(abs(value), abs(self.values[-1]))
        if self.column.kind != "number" or not 1e-4 < size < 1e12:
            return amount(value, self.column.kind, digits)
        decimals = max(digits - 1 - math.floor(math.log10(size)), 0)  # so that the points line up
        grouping = "" if 1500 < size < 2200 and YEARS.search(self.column.name) else ","
        return f"{round(value, decimals) + 0:{grouping}.{decimals}f}" if value else "0"


@dataclass(frozen=True)
class Traits:
    lines: list[Line]
    needed: int = 1  # of the lines, to tell this cluster from every other
    more_digits: int = 0


def lines_of(profile: Profile, sizes: Ints, leanings: dict[str, Floats]) -> list[Line]:
    """Make the lines of a profile. `leanings` rank the features by their logged, capped values."""
    lines, columns = [], [column for column in profile.columns if column.is_telling]
    tries = sum(len(column.shares) or 1 for column in columns if not column.is_feature)
    errors = max(CHANCE, math.sqrt(2 * math.log(tries + 1)))  # the best of many is high by luck
    for column in columns:
        present = np.nan_to_num(1 - column.missing[:-1])  # a few rows do not speak for a cluster
        chance = errors / np.sqrt(np.maximum(sizes * present, 1))
        by_level: dict[str | None, Floats] = dict(column.shares.items())
        if column.mean is not None and (column.is_flag or not by_level):
            by_level = {None: column.mean} if column.deviation > 0 else {}
        for level, values in by_level.items():
            with np.errstate(all="ignore"):
                if level is not None or column.is_flag:
                    angles = 2 * np.arcsin(np.sqrt(values.clip(0, 1)))
                    effects = np.nan_to_num(angles[:-1] - angles[-1])
                else:
                    effects = np.nan_to_num((values[:-1] - values[-1]) / column.deviation)
            if column.name in leanings and level is None and not column.is_flag:
                effects = leanings[column.name] * (leanings[column.name] * effects > 0)
            elif not column.is_feature:
                effects = np.sign(effects) * (np.abs(effects) - chance).clip(min=0)
            if column.kind == "vector":  # one value of an embedding says little to anyone
                effects = effects / 100
            lines.append(Line(column, level, values, effects * present))
    return lines


def traits_of(lines: list[Line], k: int) -> list[Traits]:
    """Choose each cluster's traits, so that no two read alike unless their means are the same."""
    if not lines or k == 1:
        return [Traits([])] * k
    effects = np.array([line.effects for line in lines])
    is_level = np.array([line.level is not None for line in lines])
    strengths = np.where(is_level[:, None], effects, np.abs(effects))
    traits = [_strongest(lines, strengths[:, cluster]) for cluster in range(k)]

    def differences(read: Callable[[Line, int], object]) -> Iterator[tuple[int, Floats]]:
        """Yield each cluster that reads like some others, and its effects against theirs."""
        readings = defaultdict(list)
        for n, found in enumerate(traits):
            shown = found.lines[: found.needed]
            readings[frozenset((line.name, read(line, n)) for line in shown)].append(n)
        for clusters in (alike for alike in readings.values() if len(alike) > 1):
            shared = effects[:, clusters].mean(axis=1)
            yield from ((n, effects[:, n] - shared) for n in clusters)

    # Among a few clusters, 94% and 95% read alike too, if something else really differs.
    for n, offsets in differences(lambda line, n: round(line.effects[n] / (2 * NOTABLE))):
        if k <= FEW_CLUSTERS and np.abs(offsets).max() >= NOTABLE:
            traits[n] = _told_apart(traits[n], lines, offsets)
    for _ in range(MOST_TRAITS + MOST_DIGITS):
        alike = list(differences(lambda line, n: line.text(n, traits[n].more_digits)))
        for n, offsets in alike:
            traits[n] = _told_apart(traits[n], lines, offsets)
        if not alike:
            break
    return traits


def _strongest(lines: list[Line], strengths: Floats) -> Traits:
    """Choose the strongest lines, one for a column, led by a feature's. There is always one."""
    ranked = np.argsort(-strengths.round(9), kind="stable")
    lead = next((n for n in ranked if lines[n].column.is_feature), ranked[0])
    chosen = {lines[lead].column.name: lines[lead]} if strengths[lead] >= NOTABLE else {}
    for index in ranked:
        if len(chosen) == MOST_TRAITS or (chosen and strengths[index] < NOTABLE):
            break
        chosen.setdefault(lines[index].column.name, lines[index])
    return Traits(list(chosen.values()))


def _told_apart(traits: Traits, lines: list[Line], differences: Floats) -> Traits:
    shown, rest = traits.lines[: traits.needed], traits.lines[traits.needed :]
    best = lines[int(np.abs(differences).argmax())]
    if any(line is best for line in shown) or traits.needed > MOST_TRAITS:
        return replace(traits, more_digits=traits.more_digits + 1)
    others = [line for line in rest if line.column is not best.column]
    return Traits([*shown, best, *others], traits.needed + 1, traits.more_digits)
