"""Each feature's distribution, as exact shares at a few values. Those come from the sample."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.data.encoded import EXAMPLES
from mstcluster.data.fetch import values_at
from mstcluster.data.prepare import Prepared
from mstcluster.features.encode import block_of, find_columns, read_feature
from mstcluster.features.feature import Feature, FeatureSet
from mstcluster.features.levels import NEW
from mstcluster.points.dataset import FIRST_DRAW
from mstcluster.points.partition import RowNumbers
from mstcluster.tables.table import Table
from mstcluster.threads import in_threads

# These keep a model small: it lists at most 80 values of a feature.
STEPS = 40  # even ones through each feature
COMMON, MOST_COMMON = 0.003, 40  # the share from which a value is listed, and how many are
NEW_LEVEL = float(NEW)
DECIMALS = 9  # that are kept; more would lengthen a model, and show the order of a sum


@dataclass(frozen=True)
class Distribution:
    """One feature's values in the input's units. A category's are the indices of its levels."""

    count: int  # of the cells that have a value
    low: float
    high: float
    mean: float
    is_whole: bool
    values: Floats  # rising
    below: Floats  # the share under each
    equal: Floats

    def below_at(self, values: Floats) -> Floats:
        """Return the share below each of these values, which must be among the listed ones."""
        return self.below[self.values.searchsorted(values)]

    def equal_at(self, values: Floats) -> Floats:
        """Return the share equal to each of these values, or zero for one that is not listed."""
        indices = self.values.searchsorted(values).clip(max=len(self.values) - 1)
        return self.equal[indices] * (self.values[indices] == values)

    def quantile(self, shares: Floats | float) -> Floats:
        """Return the listed values that come nearest to these quantiles."""
        indices = (self.below + self.equal).searchsorted(shares)
        return self.values[indices.clip(max=len(self.values) - 1)]


def distributions_of(prepared: Prepared, probes: dict[str, Floats]) -> dict[str, Distribution]:
    """Measure each feature but vectors and empty ones. `probes` are more values to list."""
    features = tuple(feature for feature in prepared.recipe.features if not feature.size)
    landmarks = _landmarks(prepared, features)
    values = [np.union1d(landmarks[f.name], probes.get(f.name, ())) for f in features]
    pieces = prepared.source.tables.gather("Summing up", partial(_count, features, values))
    found = {}
    for index, (feature, listed) in enumerate(zip(features, values, strict=True)):
        tallies = [piece[index] for piece in pieces]
        ranks, ends, totals = (np.array(part) for part in zip(*tallies, strict=True))
        count, total, fractions = totals.sum(axis=0)
        if count:
            below, through = ranks.sum(axis=0)
            low, high, is_whole = float(ends[:, 0].min()), float(ends[:, 1].max()), not fractions
            under, equal = (np.array([below, through - below]) / count).round(DECIMALS)
            mean = float(np.clip(float(f"{total / count * 2.0**64:.{DECIMALS}g}"), low, high))
            found[feature.name] = Distribution(
                int(count), low, high, mean, is_whole, listed, under, equal
            )
    return found


def rows_where(
    prepared: Prepared, feature: Feature, low: float, high: float, inside: bool
) -> list[int]:
    """Return the first few rows whose value lies inside the closed interval, or outside it."""

    def find(table: Table, rows: RowNumbers) -> list[int]:
        values = _values(table, feature)
        hits = (values >= low) & (values <= high) if inside else (values < low) | (values > high)
        return rows.at(np.flatnonzero(hits)[:EXAMPLES]).tolist()

    source = prepared.source
    return source.tables.add_up("Finding examples", find, source.rows)[:EXAMPLES]


def _landmarks(prepared: Prepared, features: FeatureSet) -> dict[str, Floats]:
    """Choose the values to list for each feature: even steps through it, and its common values."""
    found = {f.name: np.arange(NEW_LEVEL, f.width) for f in features if f.kind == "category"}
    numeric = tuple(feature for feature in features if feature.name not in found)
    sample = prepared.dataset.sample_with_gaps(FIRST_DRAW)
    columns = values_at(prepared.source, numeric, sample.rows).T if numeric else ()
    for feature, column in zip(numeric, columns, strict=True):
        known = ~np.isnan(column)
        values, copies = np.unique(column[known], return_inverse=True)
        if not len(values):
            found[feature.name] = np.zeros(1)
            continue
        counts = sum_by(copies, sample.row_counts[known])
        steps = np.cumsum(counts).searchsorted((np.arange(STEPS) + 0.5) / STEPS * counts.sum())
        common = np.argsort(-counts, kind="stable")[:MOST_COMMON]
        common = common[counts[common] >= max(COMMON * counts.sum(), 2)]
        found[feature.name] = values[np.union1d(steps, common)]
        if feature.kind == "ordinal":
            found[feature.name] = np.append(NEW_LEVEL, found[feature.name])
    return found


def _count(
    features: FeatureSet, values: list[Floats], table: Table
) -> list[tuple[Ints, tuple, tuple]]:
    def tally(n: int) -> tuple[Ints, tuple, tuple]:
        column = np.sort(_values(table, features[n]))
        column = column[: column.searchsorted(np.nan)]
        ranks = np.array([column.searchsorted(values[n], side) for side in ("left", "right")])
        ends = (column[0], column[-1]) if len(column) else (np.inf, -np.inf)
        has_fractions = (np.floor(column) != column).any()
        return ranks, ends, (len(column), (column * 2.0**-64).sum(), has_fractions)

    return in_threads(tally, range(len(features)), table.rows)


def _values(table: Table, feature: Feature) -> Floats:
    [name] = find_columns(table, (feature,))
    return block_of(read_feature(table, name, feature), Feature(name))[0]
