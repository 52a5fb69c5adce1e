"""The weighted sample, which is the same whatever the order or partition of the rows.

Identical rows are collapsed into one. A row's importance is half its share of the weight and half
its share of the squared distance from the mean, so small far groups survive. Its *priority* is
that importance over a uniform draw made from a hash of its values. The sample is the rows of
highest priority, each weighted by the inverse of its chance (Duffield, Lund and Thorup, 2007).
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from mstcluster.arrays import Floats, Hashes, Ints, sum_by
from mstcluster.engines.engine import Partitioned
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.distinct import first_copies, hash_rows
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.points.moments import Moments
from mstcluster.points.partition import Partition
from mstcluster.threads import in_threads, spans

UNSEEN = 0.8  # of the floor: the most priority that a row can have where it was not nominated


@dataclass(frozen=True)
class Sample:
    """Distinct rows that stand for the whole input, each with the weight of those it stands for."""

    points: Floats
    rows: Ints  # of the input: each point's first copy
    copies: Ints  # that have weight
    own_weights: Floats  # of the copies together
    importance: Floats
    hashes: Hashes
    threshold: float = 0.0  # the highest priority that was left out

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_complete(self) -> bool:
        return self.threshold == 0

    @cached_property
    def inflation(self) -> Floats:
        """Return how many rows like itself each sampled row stands for."""
        return np.maximum(1, self.threshold / self.importance)

    @cached_property
    def weights(self) -> Floats:
        return self.own_weights * self.inflation

    @property
    def row_counts(self) -> Floats:
        """Return how many rows of the input each one stands for, whatever their weights."""
        return self.copies * self.inflation

    @property
    def unit_weights(self) -> Floats:
        """Return the weight of one copy of each row. A weight above one counts as repeated rows."""
        return np.minimum(1, self.own_weights / self.copies)

    def take(self, chosen: Ints) -> "Sample":
        names = "points", "rows", "copies", "own_weights", "importance", "hashes"
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    def indices_of(self, rows: Ints) -> Ints:
        """Return the indices of these rows of the input, which must all be in the sample."""
        by_row = self.rows.argsort()
        return by_row[self.rows.searchsorted(rows, sorter=by_row)]

    def thinned(self, size: int) -> "Sample":
        if size >= len(self):
            return self
        chosen, threshold = _highest(self.importance / _uniform(self.hashes), size)
        return replace(self.take(chosen), threshold=threshold)

    def in_canonical_order(self) -> "Sample":
        return self.take(self.hashes.argsort())


@dataclass(frozen=True)
class SamplingRule:
    """How a row's importance follows from its distance to the mean of the whole input."""

    moments: Moments
    distances: Literal["plain", "scaled"] | None  # from the mean; "scaled" is in deviations
    salt: int

    def importance(self, points: Floats) -> Floats:
        """Return the importance that each point would have at a weight of one."""
        moments, even = self.moments, 1 / self.moments.weight
        varies = moments.deviation > 0
        if not self.distances or not varies.any():
            return np.full(len(points), even)
        center, total = moments.mean[None], float(moments.present @ varies)
        if self.distances == "scaled":
            points = (points - center) / np.where(varies, moments.deviation, 1)
            center = np.zeros_like(center)
        else:
            total = moments.total_sse
        rdists = paired_rdists(points, center, np.zeros(len(points), np.int64), EUCLIDEAN)
        rdists *= 0.5 / total
        rdists += 0.5 * even
        return rdists


def draw(partitions: Partitioned[Partition], rule: SamplingRule, size: int) -> Sample:
    """Draw at most `size` distinct rows, in the order of the input."""
    if len(partitions) == 1:
        return partitions.gather("Sampling", partial(_draw_alone, rule, size))[0]
    floor = 1 / (1.2 * size + 100)  # about this many rows have a priority above it
    while True:
        nominees, are_all = _nominees(partitions, rule, size, floor)
        tallies = partitions.gather("Sampling", partial(_tally, rule, nominees))
        hashes, rows, copies, weights, unit_importance = _merged(tallies)
        importance = weights * unit_importance
        chosen, threshold = _highest(importance / _uniform(hashes), size)
        if threshold >= floor or are_all:
            break
        floor = threshold or floor / 16
    points = np.concatenate(partitions.gather("Sampling", partial(_points_at, rows[chosen])))
    everyone = Sample(np.empty(len(rows)), rows, copies, weights, importance, hashes, threshold)
    return replace(everyone.take(chosen), points=points)


def _collapse(rule: SamplingRule, partition: Partition) -> tuple[Hashes, Ints, Floats]:
    """Return each point's hash, first copy and priority. Later copies have a priority of zero."""
    hashes = hash_rows(partition.points, rule.salt)
    firsts = first_copies(partition.points, hashes)
    priorities = sum_by(firsts, partition.weights, len(firsts))

    def weigh(span: slice) -> None:
        priorities[span] *= rule.importance(partition.points[span])
        priorities[span] /= _uniform(hashes[span])

    in_threads(weigh, spans(len(firsts), (1 << 19) // max(partition.points.shape[1], 8)))
    return hashes, firsts, priorities


def _draw_alone(rule: SamplingRule, size: int, partition: Partition) -> Sample:
    hashes, firsts, priorities = _collapse(rule, partition)
    indices, threshold = _highest(priorities, size)
    is_chosen = np.zeros(len(firsts), np.bool_)
    is_chosen[indices] = True
    copies = np.flatnonzero(is_chosen[firsts])
    owners = indices.searchsorted(firsts[copies])
    points = partition.points[indices]
    weights = sum_by(owners, partition.weights[copies])
    importance = weights * rule.importance(points)
    rows = partition.rows_at(indices)
    counts = np.bincount(owners[partition.weights[copies] > 0])
    return Sample(points, rows, counts, weights, importance, hashes[indices], threshold)


def _nominees(
    partitions: Partitioned[Partition], rule: SamplingRule, size: int, floor: float
) -> tuple[Hashes, bool]:
    """Find every row whose priority may reach the floor, and tell whether those are all the rows.

    Each partition names about `size` rows. Few of them can reach it, however many the partitions.
    """
    named = partitions.gather("Sampling", partial(_nominate, rule, size, UNSEEN * floor))
    hashes, priorities, everything = zip(*named, strict=True)
    distinct, owners = np.unique(np.concatenate(hashes), return_inverse=True)
    if all(everything):
        return distinct, True
    seen = sum_by(owners, np.concatenate(priorities), len(distinct))
    return distinct[seen >= (1 - UNSEEN) * floor * (1 - 1e-9)], False


def _nominate(
    rule: SamplingRule, size: int, floor: float, partition: Partition
) -> tuple[Hashes, Floats, bool]:
    """Name the rows whose priority here reaches this partition's share of the floor."""
    hashes, _, priorities = _collapse(rule, partition)
    share = partition.weights.sum() / rule.moments.weight
    present = priorities > 0
    named = present if present.sum() <= size else priorities >= floor * share * (1 - 1e-9)
    return hashes[named], priorities[named], bool(named.sum() == present.sum())


class _Counts(NamedTuple):
    """The copies and the weight that some partitions have of each nominated row."""

    hashes: Hashes
    rows: Ints
    copies: Ints
    weights: Floats
    unit_importance: Floats


def _tally(rule: SamplingRule, nominees: Hashes, partition: Partition) -> _Counts:
    hashes = hash_rows(partition.points, rule.salt)
    is_near = np.zeros(1 << 20, np.bool_)  # rules out most rows at a glance
    is_near[nominees >> np.uint64(44)] = True
    indices = np.flatnonzero(is_near[hashes >> np.uint64(44)])
    near = hashes[indices]
    indices = indices[nominees.take(nominees.searchsorted(near), mode="clip") == near]
    importance = rule.importance(partition.points[indices])
    rows, weights = partition.rows_at(indices), partition.weights[indices]
    copies = (weights > 0).astype(np.int64)
    return _merged([_Counts(hashes[indices], rows, copies, weights, importance)], 0)


def _merged(tallies: list[_Counts], least_weight: float = 5e-324) -> _Counts:
    """Merge counts into one entry for each hash, in the order of the input."""
    every = _Counts(*map(np.concatenate, zip(*tallies, strict=True)))
    _, first, groups = np.unique(every.hashes, return_index=True, return_inverse=True)
    copies = sum_by(groups, every.copies.astype(np.float64))
    weights = sum_by(groups, every.weights)
    kept = np.flatnonzero(weights >= least_weight)
    kept = kept[first[kept].argsort()]
    first, counts = first[kept], copies[kept].astype(np.int64)
    importance = every.unit_importance[first]
    return _Counts(every.hashes[first], every.rows[first], counts, weights[kept], importance)


def _points_at(rows: Ints, partition: Partition) -> Floats:
    return partition.points[partition.indices_of(rows)]


def _uniform(hashes: Hashes) -> Floats:
    draws = (hashes >> np.uint64(11)).view(np.int64).astype(np.float64)
    draws += 0.5
    draws *= 2.0**-53
    return draws


def _highest(priorities: Floats, size: int) -> tuple[Ints, float]:
    """Return the indices of the `size` highest positive priorities, and the highest of the rest."""
    # The threshold of a part is a lower bound, which spares a copy of the whole.
    bound = _highest(priorities[::16], size)[1] if len(priorities) > 32 * size else 0.0
    leaders = priorities[priorities >= bound] if bound else priorities
    rest = len(leaders) - size - 1
    threshold = float(np.partition(leaders, rest)[rest]) if rest >= 0 else 0.0
    return np.flatnonzero(priorities > threshold), threshold
