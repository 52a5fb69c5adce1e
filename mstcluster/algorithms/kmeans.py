"""K-Means by Lloyd's algorithm. O(n·K·columns) an iteration, and far less once centers settle."""

from functools import partial

from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.engines.engine import Partitioned
from mstcluster.kernels.assignment import Assignment, farthest_point
from mstcluster.kernels.lloyd import lloyd
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.kernels.totals import Totals
from mstcluster.points.dataset import Dataset
from mstcluster.points.partition import Partition
from mstcluster.seeding.seeds import Seeds
from mstcluster.settings.method import Method

# Up to this size the last iterations cost next to nothing. It is a rule of thumb.
CHEAP_ROWS, CHEAP_TERMS = 100_000, 1e8  # terms are rows times K times columns


def fit(dataset: Dataset, seeds: Seeds, method: Method) -> Fit:
    centers, has_settled = seeds.centers, bool(seeds.iterations) and method.stops_as_usual
    if has_settled:
        labels = dataset.nearest(centers)
        if dataset.partitions.add_up("Counting", partial(_loads, len(centers)), labels).all():
            return Fit(labels, centers, None, seeds.iterations)
    extractors = dataset.extractors(seeds.sample)
    rows: Assignment | _Passes = _Passes(dataset.partitions, extractors)
    if dataset.in_memory:
        rows = Assignment(dataset.whole.points, dataset.whole.weights, extractors, centers)
    is_cheap = dataset.size <= CHEAP_ROWS and dataset.size * centers.size <= CHEAP_TERMS
    max_iter = 0 if has_settled else method.max_iter  # then only to refill the empty clusters
    step, goes_on = "K-Means" if dataset.in_memory else "", is_cheap and method.stops_as_usual
    found = lloyd(
        rows, centers, dataset.metric, max_iter, method.tol, method.least_shift, step, goes_on
    )
    if isinstance(rows, Assignment):
        labels = Partitioned.of(rows.labels)
    else:
        labels = dataset.nearest(found.centers)
    iterations = seeds.iterations if has_settled else found.iterations
    return Fit(labels, found.centers, None, iterations, found.converged or has_settled)


def _loads(k: int, partition: Partition, labels: Ints) -> Floats:
    return sum_by(labels, partition.weights, k)


class _Passes:
    """The assignment step on partitions: one pass each time, which keeps only the totals."""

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
