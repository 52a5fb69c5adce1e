"""Which rows lie too far from their center, and which column is to blame.

A cut-off comes from the capped points, and a row is judged without its caps. So far values cannot
hide by stretching the cut-off.
"""

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.features.feature import value_starts
from mstcluster.features.recipe import Recipe
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.groups import members_of
from mstcluster.points.dataset import FIRST_DRAW, Dataset, Labels
from mstcluster.points.partition import Partition
from mstcluster.points.quantiles import weighted_quantiles

# Rules of thumb, under which about 1% of a Gaussian cluster is flagged.
INSIDE = 0.99  # the share of a cluster's rows that its cut-off holds
BULK = 0.9  # but no cut-off is more than twice the distance that holds this share
FEW_ROWS = 30  # a smaller cluster says too little about its own reach
STRAY = 0.1  # of the mean size: a cluster of few rows and less than this is all outliers


def find_cutoffs(dataset: Dataset, labels: Labels, centers: Floats, sizes: Ints) -> Floats:
    """Return each cluster's cut-off. Every row counts once, whatever its weight."""
    sample, metric = dataset.unweighted.sample_with_gaps(FIRST_DRAW), dataset.metric
    sampled, counts = dataset.labels_at(sample.rows, labels), sample.row_counts
    lengths = metric.lengths(paired_rdists(sample.points, centers, sampled, metric))

    def reaches(indices: Ints) -> Floats:
        ranks = np.multiply([BULK, INSIDE], counts[indices].sum())
        if not len(indices):
            return ranks
        return weighted_quantiles(lengths[indices], counts[indices], ranks)

    overall = reaches(np.arange(len(sample)))
    bulk, inside = np.array([reaches(indices) for indices in members_of(sampled, len(sizes))]).T
    inside = np.where(sizes < FEW_ROWS, np.maximum(inside, overall[1]), inside)
    # A cosine distance is a square already.
    cutoffs = np.minimum(inside, (4 if metric.is_angular else 2) * np.maximum(bulk, overall[0]))
    # A center was fitted to its rows, so fresh ones lie a little farther out.
    cutoffs *= 1 + 1 / np.sqrt(np.maximum(sizes, 1))
    return np.where(sizes < min(FEW_ROWS, STRAY * sizes.mean()), -np.inf, cutoffs)


def count_outliers(dataset: Dataset, labels: Labels, centers: Floats, cutoffs: Floats) -> int:
    metric = dataset.metric

    def count(partition: Partition, labels: Ints) -> int:
        return int((partition.real_lengths(centers, labels, metric) > cutoffs[labels]).sum())

    return dataset.partitions.add_up("Finding outliers", count, labels)


def blame(points: Floats, centers: Floats, recipe: Recipe) -> Floats:
    """Return each feature's share of the squared distance from each point to its center."""
    offsets = points - centers
    if recipe.metric.is_geographic:
        east = np.cross([0, 0, 1], centers)
        northward = (offsets * np.cross(centers, east)).sum(axis=1)
        eastward = (offsets * east).sum(axis=1) * np.linalg.norm(centers, axis=1)
        offsets = np.column_stack([northward, eastward])
    squares = np.add.reduceat(np.nan_to_num(offsets) ** 2, value_starts(recipe.features), axis=1)
    return squares / np.maximum(squares.sum(axis=1, keepdims=True), 1e-300)


def references(centers: Floats, cutoffs: Floats, sizes: Floats | Ints) -> Floats:
    """Return what outliers are compared with: their center, or for a stray cluster the middle."""
    return np.where(np.isinf(cutoffs)[:, None], np.average(centers, 0, sizes), centers)
