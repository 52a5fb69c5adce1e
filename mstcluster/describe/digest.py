"""The medians of every cluster at once, from values that may come in several partitions."""

from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.points.quantiles import values_at_ranks

BUCKETS = 250  # of a cluster in one partition, which bounds a median's error in rank


class Digest(NamedTuple):
    """Weighted values, in order of their slot and then of size."""

    slots: Ints
    values: Floats
    weights: Floats

    @classmethod
    def of(cls, slots: Ints, values: Floats, weights: Floats) -> "Digest":
        known = ~np.isnan(values) & (weights > 0)
        if not known.all():
            slots, values, weights = slots[known], values[known], weights[known]
        counts = np.bincount(slots)
        ordered = np.arange(len(counts)).repeat(counts)
        small = slots.astype(np.min_scalar_type(len(counts)))
        if (weights == weights[:1]).all():  # then values can be sorted alone, which is far faster
            values = values[small.argsort(kind="stable")]
            for part in np.split(values, np.cumsum(counts)):
                part.sort()
            return cls(ordered, values, weights)
        order = values.argsort()
        order = order[small[order].argsort(kind="stable")]
        return cls(ordered, values[order], weights[order])

    def thinned(self) -> "Digest":
        """Shorten the digest: in a slot of many values, keep one for each equal step of weight."""
        if not len(self.slots):
            return self
        totals, counts = sum_by(self.slots, self.weights), np.bincount(self.slots)
        before = np.cumsum(self.weights) - self.weights - (np.cumsum(totals) - totals)[self.slots]
        steps = np.floor(before / totals[self.slots] * BUCKETS)
        is_heavy = self.weights * BUCKETS > totals[self.slots]
        is_new = (np.diff(self.slots, prepend=-1) != 0) | (np.diff(steps, prepend=-1) != 0)
        starts = np.flatnonzero(is_new | is_heavy | (counts[self.slots] <= BUCKETS))
        middles = (starts + np.append(starts[1:], len(steps))) // 2
        weights = np.add.reduceat(self.weights, starts)
        return Digest(self.slots[middles], self.values[middles], weights)

    def all_medians(self, count: int) -> Floats:
        """Return the median of each slot but the last, and then that of all slots together."""
        together = Digest.of(np.zeros_like(self.slots), self.values, self.weights)
        return np.append(self.medians(count)[:-1], together.medians(1))

    def medians(self, count: int) -> Floats:
        """Return each slot's median, or NaN if it is empty. Between two values it is their mean."""
        ends, found = self.slots.searchsorted(np.arange(count + 1)), np.full(count, np.nan)
        for slot in np.flatnonzero(np.diff(ends)):
            own = slice(ends[slot], ends[slot + 1])
            below = np.cumsum(self.weights[own])
            found[slot] = values_at_ranks(self.values[own], below, below[-1] / 2)
        return found
