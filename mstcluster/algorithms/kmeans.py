"""K-Means by Lloyd's algorithm. O(n·K·columns) an iteration, and far less once centers settle."""

from functools import partial

import numpy as np

from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats
from mstcluster.engines.engine import Partitioned
from mstcluster.kernels.assignment import Assignment, farthest_point
from mstcluster.kernels.lloyd import lloyd
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.kernels.totals import Totals, extractors_for
from mstcluster.points.dataset import Dataset
from mstcluster.points.partition import Partition
from mstcluster.seeding.seeds import Seeds
from mstcluster.settings.method import Method


def fit(dataset: Dataset, seeds: Seeds, method: Method) -> Fit:
    extent = dataset.moments.extent
    reach = np.maximum(extent.high, -extent.low)
    extractors = extractors_for(
        extent.rows, reach, extent.lightest, extent.heaviest, seeds.sample.points
    )
    run = partial(
        lloyd,
        centers=seeds.centers,
        metric=dataset.metric,
        max_iter=method.max_iter,
        tol=method.tol,
        least_shift=method.least_shift,
    )
    if dataset.in_memory:
        rows = Assignment(dataset.whole.points, dataset.whole.weights, extractors, seeds.centers)
        found, labels = run(rows, step="K-Means"), Partitioned.of(rows.labels)
    else:
        found = run(_Passes(dataset.partitions, extractors))
        labels = dataset.nearest(found.centers)
    return Fit(labels, found.centers, None, found.iterations, found.converged)


class _Passes:
    """Each assignment is one pass, which keeps nothing but the totals."""

    def __init__(self, partitions: Partitioned[Partition], extractors: Floats) -> None:
        self.partitions, self.extractors = partitions, extractors

    def follow(self, centers: Floats) -> Totals:
        return self.partitions.add_up("K-Means", partial(_totals, centers, self.extractors))

    def farthest(self, centers: Floats) -> tuple[float, ...]:
        return max(self.partitions.gather("K-Means", partial(_farthest, centers)))


def _totals(centers: Floats, extractors: Floats, partition: Partition) -> Totals:
    return Assignment(partition.points, partition.weights, extractors, centers).follow(centers)


def _farthest(centers: Floats, partition: Partition) -> tuple[float, ...]:
    labels = nearest_centers(partition.points, centers, EUCLIDEAN)
    return farthest_point(partition.points, partition.weights, centers, labels)
