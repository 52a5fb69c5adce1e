"""The clusters that `cluster` would give at some K, for `elbow` and the choice of K to judge."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mstcluster.algorithms.kmeans import CHEAP_ROWS
from mstcluster.algorithms.run import run_method
from mstcluster.arrays import Floats, sum_by
from mstcluster.describe.error import one_cluster_sse
from mstcluster.describe.silhouette import mean_silhouette
from mstcluster.errors import TooAlikeError
from mstcluster.evidence.stability import stability_of_means
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.points.dataset import FIRST_DRAW, Dataset
from mstcluster.seeding.seeds import choose_seeds
from mstcluster.settings.method import Method


@dataclass(frozen=True)
class Trial:
    dataset: Dataset
    k: int
    method: Method

    @cached_property
    def centers(self) -> Floats | None:
        """Fit the centers. A large input is spared the last steps, which move them very little."""
        try:
            if self.dataset.size <= CHEAP_ROWS:
                return run_method(self.dataset, self.k, self.method).centers
            return choose_seeds(self.dataset, self.k, self.method).centers
        except TooAlikeError:
            return None

    def scores(self, rows: int, scored_rows: int) -> tuple[float, float | None] | None:
        """Return the SSE and the silhouette, on a sample of this many rows."""
        if self.centers is None:
            return None
        dataset, metric = self.dataset, self.dataset.metric
        sample = dataset.sample_with_gaps(rows).in_canonical_order()
        labels = nearest_centers(sample.points, self.centers, metric)
        sse = float(sample.weights @ paired_rdists(sample.points, self.centers, labels, metric))
        if not sample.is_complete:  # the total is known exactly, so the estimate is scaled to it
            middle = metric.project(dataset.moments.mean[None])
            rdists = paired_rdists(sample.points, middle, np.zeros_like(labels), metric)
            sse *= one_cluster_sse(dataset) / float(sample.weights @ rdists)
        sample = dataset.filled_by_cluster(sample, labels)
        return sse, mean_silhouette(sample, labels, sample.thinned(scored_rows), metric)

    @cached_property
    def smallest(self) -> float:
        """Return the smallest cluster's share of the weight."""
        if self.centers is None:
            return 0.0
        sample = self.dataset.sample_with_gaps(FIRST_DRAW).in_canonical_order()
        labels = nearest_centers(sample.points, self.centers, self.dataset.metric)
        return float(sum_by(labels, sample.weights, self.k).min() / sample.weights.sum())

    @cached_property
    def stability(self) -> float:
        """Return the stability of the least stable cluster."""
        if self.centers is None or self.k == 1:
            return float(self.k == 1)
        by_cluster = stability_of_means(self.dataset, self.centers, self.method.effort)
        return float(np.nan_to_num(by_cluster).min())
