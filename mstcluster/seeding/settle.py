"""From any centers to the nearby local optimum of the SSE, on the sample."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.kernels.assignment import Assignment
from mstcluster.kernels.center_groups import origin_amid
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.hartigan import Points, hartigan
from mstcluster.kernels.lloyd import lloyd
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.totals import extractors_for

# Rough costs in *terms*, a term being one column of one distance. Effort is counted in them.
SMALL_SWEEP = 2_000_000  # terms; beyond this, Lloyd's bounds repay their upkeep
CALL_TERMS = 1_000_000  # what Python's part of a step costs
PAIR_TERMS = 6  # what a pair costs beside its columns


@dataclass(frozen=True)
class Settled:
    centers: Floats
    weights: Floats
    labels: Ints
    sse: float


class Settler:
    def __init__(self, points: Floats, weights: Floats, metric: Metric) -> None:
        self.points, self.weights, self.metric = points, weights, metric
        self.work = 0.0  # so far, in terms of a distance

    def sweep_terms(self, k: int) -> int:
        """Return the work of measuring every point against K centers."""
        return len(self.points) * (self.points.shape[1] + PAIR_TERMS) * k

    def settle(self, centers: Floats, tol: float = 1e-4, max_iter: int = 100) -> Settled:
        if self.sweep_terms(len(centers)) <= SMALL_SWEEP:
            found, sse, pairs = hartigan(self._near_zero, centers - self._origin, max_iter, tol)
            self.work += pairs * (self.points.shape[1] + PAIR_TERMS) + CALL_TERMS
            centers = found.centers + self._origin
            labels = found.labels[: len(self.points)]
            if found.mass.all() and self.metric.radius is None:
                return Settled(centers, found.mass, labels, sse)
            max_iter = min(max_iter, 3)  # to refill an empty cluster, or return to the sphere
        centers = self.metric.project(centers)
        rows = Assignment(self.points, self.weights, self._extractors, centers)
        end = lloyd(rows, centers, self.metric, max_iter, tol)
        sweeps = 1 + end.iterations / 5  # the bounds spare most of each later one
        self.work += sweeps * self.sweep_terms(len(centers)) + end.iterations * CALL_TERMS
        return Settled(end.centers, end.totals.weights, rows.labels, end.totals.sse)

    def errors(self, settled: Settled) -> Floats:
        """Return each point's share of the SSE."""
        rdists = paired_rdists(self.points, settled.centers, settled.labels, self.metric)
        return rdists * self.weights

    def with_more(self, settled: Settled, extra: int, rng: np.random.Generator) -> Floats:
        """Add one center to each of the worst clusters, at a row that is drawn by its error."""
        errors = self.errors(settled)
        by_cluster = sum_by(settled.labels, errors)
        worst = np.argsort(-by_cluster, kind="stable")[: min(extra, np.count_nonzero(by_cluster))]
        # Of exponential clocks that run at these rates, the first to ring is such a draw.
        chances = errors / rng.exponential(size=len(errors))
        best = np.zeros(len(by_cluster))
        np.maximum.at(best, settled.labels, chances)
        winners = np.zeros(len(best), np.int64)
        rows = np.flatnonzero(chances == best[settled.labels])
        winners[settled.labels[rows]] = rows
        return np.concatenate([settled.centers, self.points[winners[worst]]])

    @cached_property
    def _origin(self) -> Floats:
        return origin_amid(self.points)

    @cached_property
    def _near_zero(self) -> Points:
        return Points.of(self.points - self._origin, self.weights)

    @cached_property
    def _extractors(self) -> Floats:
        points, weights = self.points, self.weights
        reach = np.maximum(points.max(axis=0), -points.min(axis=0))
        return extractors_for(len(points), reach, weights.min(), weights.max(), points)
