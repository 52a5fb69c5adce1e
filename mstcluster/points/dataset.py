"""All that an algorithm is given: points, their weights and a metric."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mstcluster.arrays import Floats, Ints, has_gaps
from mstcluster.engines.engine import Partitioned
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.nearest import cheapest_centers, nearest_centers
from mstcluster.kernels.totals import extractors_for
from mstcluster.points.completion import Completion, filled_within
from mstcluster.points.moments import Moments, moments_of
from mstcluster.points.partition import Partition, RowNumbers
from mstcluster.points.sample import Sample, SamplingRule, draw

FIRST_DRAW = 20_000  # enough for the seeding and the scores of most runs, so one draw serves both
LONG_DRAW = 50_000  # enough for judging rival seeds too, where another draw would cost much more

Labels = Partitioned[Ints]  # for each partition's points


@dataclass
class Dataset:
    partitions: Partitioned[Partition]
    metric: Metric
    size: int  # in points
    salt: int = 0  # the random state, which salts the hashes that draw the sample
    known_moments: Moments | None = None
    drawn: Sample | None = None

    @classmethod
    def of(cls, points: Floats, weights: Floats, metric: Metric, salt: int = 0) -> "Dataset":
        kept, rows = np.ones(len(points), np.bool_), RowNumbers(range(len(points)))
        whole = Partition(points, weights, kept, rows)
        return cls(Partitioned.of(whole), metric, len(points), salt)

    @property
    def in_memory(self) -> bool:
        return self.partitions.engine.in_memory

    @property
    def whole(self) -> Partition:
        return self.partitions.whole

    @cached_property
    def moments(self) -> Moments:
        return self.known_moments or moments_of(self.partitions)

    @cached_property
    def completion(self) -> Completion:
        sample = self.sample_with_gaps(FIRST_DRAW).in_canonical_order()
        return Completion.learn(sample, self.moments.mean)

    def sample(self, size: int) -> Sample:
        """Draw a sample in the order of the input, with any gaps filled in."""
        sample = self.sample_with_gaps(size)
        if not self.moments.has_gaps:
            return sample
        return replace(sample, points=self.filled(sample.points))

    def labelled_sample(self, size: int, labels: Labels) -> tuple[Sample, Ints]:
        sample = self.sample_with_gaps(size)
        found = self.labels_at(sample.rows, labels)
        return self.filled_by_cluster(sample, found), found

    def filled_by_cluster(self, sample: Sample, labels: Ints) -> Sample:
        if not self.moments.has_gaps:
            return sample
        points = filled_within(sample, labels, self.moments.mean)
        return replace(sample, points=self.metric.project(points))

    def completed(self) -> "Dataset":
        """Return a dataset with any gaps filled in, for methods that compare rows with rows."""
        whole = self.whole
        if not has_gaps(whole.points):
            return self
        partition = replace(whole, points=self.filled(whole.points))
        return Dataset(Partitioned.of(partition), self.metric, self.size, self.salt)

    def filled(self, points: Floats) -> Floats:
        points, rows = points.copy(), np.flatnonzero(np.isnan(points).any(axis=1))
        points[rows] = self.metric.project(self.completion.apply(points[rows]))
        return points

    def sample_with_gaps(self, size: int) -> Sample:
        if self.drawn is None or not (self.drawn.is_complete or len(self.drawn) >= size):
            rule = SamplingRule(self.moments, None if self.metric.is_matrix else "plain", self.salt)
            ahead = max(FIRST_DRAW, min(LONG_DRAW, self.size // 20))
            self.drawn = draw(self.partitions, rule, max(size, ahead))
        return self.drawn.thinned(size)

    @cached_property
    def unweighted(self) -> "Dataset":
        extent = self.moments.extent
        if extent.rows == self.size and extent.lightest == extent.heaviest == 1:
            return self
        partitions = self.partitions.keep("Counting", _unweighted)
        return Dataset(partitions, self.metric, self.size, self.salt)

    def extractors(self, sample: Sample) -> Floats:
        """Return the constants that make weighted sums of these points exact."""
        extent = self.moments.extent
        reach = np.maximum(extent.high, -extent.low)
        return extractors_for(extent.rows, reach, extent.lightest, extent.heaviest, sample.points)

    def nearest(self, centers: Floats, prices: Floats | None = None) -> Labels:
        return self.partitions.keep("Labelling", partial(_nearest, centers, prices, self.metric))

    def labels_at(self, rows: Ints, labels: Labels) -> Ints:
        """Return the labels of these rows of the input, which must be in rising order."""
        return np.concatenate(self.partitions.gather("Scoring", partial(_labels_at, rows), labels))


def cluster_sizes(labels: Labels, k: int) -> Ints:
    return labels.add_up("Counting", partial(np.bincount, minlength=k))


def _unweighted(partition: Partition) -> Partition:
    return replace(partition, weights=np.ones(len(partition.weights)))


def _nearest(centers: Floats, prices: Floats | None, metric: Metric, partition: Partition) -> Ints:
    if prices is None:
        return nearest_centers(partition.points, centers, metric)
    return cheapest_centers(partition.points, centers, prices)[0]


def _labels_at(rows: Ints, partition: Partition, labels: Ints) -> Ints:
    return labels[partition.indices_of(rows)]
