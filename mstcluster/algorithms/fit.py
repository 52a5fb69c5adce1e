"""What an algorithm is given and what it hands back."""

from dataclasses import dataclass, field

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.distinct import first_copies
from mstcluster.kernels.groups import group_means, members_of
from mstcluster.kernels.medoid import medoids_of
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.points.sample import Sample
from mstcluster.seeding.seeds import Seeds
from mstcluster.tree.build import ALWAYS_PRUNED_COLUMNS


@dataclass(frozen=True)
class Fit:
    labels: Labels
    centers: Floats
    center_rows: Ints | None = None  # of the input, where the centers are rows
    iterations: int = 0
    converged: bool = True
    facts: dict[str, float] = field(default_factory=dict)  # particular to the algorithm
    prices: Floats | None = None  # under size limits, what each center adds to a row's rdist
    reach: float | None = None  # the distance beyond which rows were trimmed
    seeds: Seeds | None = None  # that it started from
    evaluations: int = 0  # the distances that it measured, beyond those of the seeding


def describe_labels(dataset: Dataset, labels: Ints) -> tuple[Floats, Ints | None]:
    """Return the best centers for these labels, and their rows if they are medoids."""
    whole, metric = dataset.whole, dataset.metric
    indices = np.flatnonzero(whole.weights)
    chosen = slice(None) if len(indices) == len(whole.points) else indices  # all need no copy
    points, weights = whole.points[chosen], whole.weights[chosen]
    if metric.has_means:
        return metric.project(group_means(points, weights, labels[indices])[0]), None
    groups = members_of(labels[indices], int(labels.max()) + 1)
    medoids = medoids_of(points, weights, groups, metric)
    return points[medoids], whole.rows_at(indices[medoids])


def spread_labels(dataset: Dataset, sample: Sample, sample_labels: Ints) -> Ints:
    """Label every row as the sampled row that it is a copy of, or else as the nearest one."""
    whole = dataset.whole
    labels = np.full(len(whole.points), -1)
    labels[whole.indices_of(sample.rows)] = sample_labels
    if len(sample) < len(labels):
        labels = labels[first_copies(whole.points)]
    if len(others := np.flatnonzero(labels < 0)):
        is_narrow = whole.points.shape[1] <= ALWAYS_PRUNED_COLUMNS and not dataset.metric.is_matrix
        if is_narrow:
            from mstcluster.tree.boruvka import nearest_rows

            nearest = nearest_rows(sample.points, whole.points[others], dataset.metric)
        else:
            nearest = nearest_centers(whole.points[others], sample.points, dataset.metric)
        labels[others] = sample_labels[nearest]
    return labels


def largest_first(weights: Floats, centers: Floats) -> Ints:
    """Number the clusters by size. Ties go by the centers, so that row order plays no part."""
    rounded = np.round(weights / weights.sum(), 12)  # the last digits show only the order of a sum
    return np.lexsort([*centers.T[:32][::-1], -rounded]).argsort()
