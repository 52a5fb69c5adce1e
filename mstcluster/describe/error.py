"""Sizes, squared error and total distance of a labelling."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.metrics import Metric
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.points.partition import Partition


@dataclass(frozen=True)
class Tally:
    sizes: Ints
    weights: Floats
    sse: float
    total_distance: float

    def __add__(self, other: "Tally") -> "Tally":
        sse, distance = self.sse + other.sse, self.total_distance + other.total_distance
        return Tally(self.sizes + other.sizes, self.weights + other.weights, sse, distance)


def tally(dataset: Dataset, labels: Labels, centers: Floats) -> Tally:
    return dataset.partitions.add_up("Scoring", partial(_tally, centers, dataset.metric), labels)


def one_cluster_sse(dataset: Dataset) -> float:
    moments = dataset.moments
    offset = dataset.metric.project(moments.mean[None])[0] - moments.mean
    return moments.total_sse + moments.weight * float(offset @ offset)


def explained_variance(dataset: Dataset, sse: float) -> float | None:
    """Return the share of the one-cluster SSE that is gone, if the metric has squared errors."""
    total = one_cluster_sse(dataset) if dataset.metric.has_means else 0
    return 1 - sse / total if total else None


def _tally(centers: Floats, metric: Metric, partition: Partition, labels: Ints) -> Tally:
    rdists = paired_rdists(partition.points, centers, labels, metric)
    weights = partition.weights
    k = len(centers)
    sse = float(weights @ (rdists if metric.has_means else rdists**2))
    distance = float(weights @ metric.lengths(rdists))
    return Tally(np.bincount(labels, minlength=k), sum_by(labels, weights, k), sse, distance)
