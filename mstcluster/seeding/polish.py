"""Polishing on the sample: add centers where the error is, merge back to K, keep what is better.

Lloyd alone cannot carry a center across a gap. Adding and merging can, and costs only a few more
runs on the sample.
"""

import math
from dataclasses import dataclass

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.kernels.assignment import Assignment
from mstcluster.kernels.distances import paired_keys
from mstcluster.kernels.groups import group_means
from mstcluster.kernels.lloyd import lloyd
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.totals import extractors_for
from mstcluster.tree.ward import merge_order, merged_groups

MOST_ROUNDS = 40
PATIENCE = 5  # rounds that may miss
CHEAP_ROUND = 200_000  # rows times columns times K
WORTHWHILE = 1e-3  # a round that gains less than this share of the SSE counts as a miss


@dataclass(frozen=True)
class Settled:
    centers: Floats
    weights: Floats
    labels: Ints
    sse: float


class Polisher:
    def __init__(self, points: Floats, weights: Floats, metric: Metric) -> None:
        self.points, self.weights, self.metric = points, weights, metric
        reach = np.maximum(self.points.max(axis=0), -self.points.min(axis=0))
        self.extractors = extractors_for(len(points), reach, weights.min(), weights.max(), points)
        self.rng = np.random.default_rng(0)

    def settle(self, centers: Floats, tol: float = 1e-4, max_iter: int = 100) -> Settled:
        centers = self.metric.project(centers)
        rows = Assignment(self.points, self.weights, self.extractors, centers)
        found = lloyd(rows, centers, self.metric, max_iter, tol)
        return Settled(found.centers, found.totals.weights, rows.labels, found.totals.sse)

    def polish(self, centers: Floats) -> Settled:
        """Each miss makes the next round add fewer centers."""
        best, k, misses = self.settle(centers), len(centers), 0
        most_extra = min(k, 3 + k // 5, len(self.points) - k)
        patience = PATIENCE * (3 if self.points.size * k < CHEAP_ROUND else 1)
        for _ in watch.track(iter(range(MOST_ROUNDS)), "Polishing"):
            if misses == patience or k == 1 or most_extra == 0 or best.sse <= 0:
                break
            extra = math.ceil(most_extra * (1 - misses % PATIENCE / PATIENCE))
            # Once settled pieces only merge back as they were, rough ones may shift a border.
            grown = self.settle(self.with_more(best, extra), 2e-3, 100 if misses < PATIENCE else 1)
            groups = merged_groups(
                len(grown.centers), merge_order(grown.centers, grown.weights, k), k
            )
            trial = self.settle(group_means(grown.centers, grown.weights, groups)[0], 3e-4)
            misses += trial.sse > best.sse * (1 - WORTHWHILE)
            best = min(best, trial, key=lambda settled: settled.sse)
        return best

    def with_more(self, settled: Settled, extra: int) -> Floats:
        """One more center in each of the worst clusters, at a row drawn by its error."""
        errors = (
            paired_keys(self.points, settled.centers, settled.labels, self.metric) * self.weights
        )
        by_cluster = sum_by(settled.labels, errors)
        added = []
        for cluster in np.argsort(-by_cluster, kind="stable")[
            : min(extra, np.count_nonzero(by_cluster))
        ]:
            members = np.flatnonzero(settled.labels == cluster)
            odds = np.cumsum(errors[members])
            added.append(members[odds.searchsorted(odds[-1] * (1 - self.rng.random()))])
        return np.concatenate([settled.centers, self.points[added]])
