"""K-Means by Lloyd's algorithm. O(n·K·columns) an iteration, and far less once centers settle."""

from functools import partial, reduce
from operator import add

import numpy as np

from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats, Ints
from mstcluster.data.dataset import Dataset
from mstcluster.data.partition import Partition
from mstcluster.kernels.assignment import Assignment, Totals, farthest_point, sum_ladder
from mstcluster.kernels.lloyd import lloyd
from mstcluster.kernels.metrics import EUCLIDEAN, Metric
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.seeding.seeds import Seeds
from mstcluster.settings import Method


def fit(dataset: Dataset, seeds: Seeds, method: Method) -> Fit:
    extent = dataset.moments.extent
    reach = np.maximum(extent.high, -extent.low)
    rungs = sum_ladder(extent.rows, reach, extent.heaviest, seeds.sample.points)
    run = partial(
        lloyd,
        centers=seeds.centers,
        metric=dataset.metric,
        max_iter=method.max_iter,
        tol=method.tol,
    )
    if dataset.engine.in_memory:
        rows = Assignment(dataset.whole.points, dataset.whole.weights, rungs, seeds.centers)
        found, labels = run(rows, step="K-Means"), [rows.labels]
    else:
        found = run(_Partitioned(dataset, rungs))
        label = partial(label_partition, found.centers, dataset.metric)
        labels = dataset.engine.keep("Labelling", label, dataset.parts)
    return Fit(labels, found.centers, None, found.iterations, found.converged)


def label_partition(centers: Floats, metric: Metric, partition: Partition) -> Ints:
    return nearest_centers(partition.points, centers, metric)


class _Partitioned:
    """Each assignment is one pass, which keeps nothing but the totals."""

    def __init__(self, dataset: Dataset, rungs: Floats) -> None:
        self.engine, self.parts, self.rungs = dataset.engine, dataset.parts, rungs

    def follow(self, centers: Floats) -> Totals:
        return reduce(
            add, self.engine.gather("K-Means", partial(_totals, centers, self.rungs), self.parts)
        )

    def farthest(self, centers: Floats) -> tuple[float, ...]:
        return max(self.engine.gather("K-Means", partial(_farthest, centers), self.parts))


def _totals(centers: Floats, rungs: Floats, partition: Partition) -> Totals:
    return Assignment(partition.points, partition.weights, rungs, centers).follow(centers)


def _farthest(centers: Floats, partition: Partition) -> tuple[float, ...]:
    labels = label_partition(centers, EUCLIDEAN, partition)
    return farthest_point(partition.points, partition.weights, centers, labels)
