"""Centers in the input's units."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints, sum_by
from mstcluster.data.fetch import values_at
from mstcluster.data.prepare import Prepared
from mstcluster.features.feature import FeatureSet, values_of_kind
from mstcluster.features.recipe import undo_logs
from mstcluster.features.times import as_dates
from mstcluster.kernels.groups import members_of
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.points.partition import Partition

SIZED_ROWS = 1000  # that show how large a cluster's values are, and so its mean's precision


def values_of_rows(prepared: Prepared, rows: Ints) -> Floats:
    """Return the very values of these rows, with gaps filled only where the recipe fills them."""
    recipe = prepared.recipe
    values = values_at(prepared.source, recipe.features, rows)
    fill = np.nan if recipe.fill is None else undo_logs(recipe.fill, recipe.features)
    return np.where(np.isnan(values), fill, values)


def values_of_means(prepared: Prepared, means: Floats) -> Floats:
    """Undo the recipe. A mean of large values that cancel keeps no more digits than they have."""
    sample = prepared.dataset.sample(SIZED_ROWS).in_canonical_order()
    sizes = np.zeros(means.shape)
    labels = nearest_centers(sample.points, means, prepared.recipe.metric)
    for members, size in zip(members_of(labels, len(means)), sizes, strict=True):
        if len(members):
            size[:] = np.abs(sample.points[members]).mean(axis=0)
    return prepared.recipe.to_units(means, sizes)


def cluster_means(dataset: Dataset, labels: Labels, k: int) -> Floats:
    """Return each cluster's mean point. A value that all its rows lack is the mean of all rows."""
    present = _column_sums(dataset, labels, k, np.isfinite)
    sums = _column_sums(dataset, labels, k, np.nan_to_num)
    means = np.where(present > 0, sums / np.where(present > 0, present, 1), dataset.moments.mean)
    return dataset.metric.project(means)


def lacking_values(dataset: Dataset, labels: Labels, k: int) -> Flags | None:
    """Flag the values that no row of a cluster has. Its center has a mere guess there."""
    return _column_sums(dataset, labels, k, np.isfinite) == 0 if dataset.moments.has_gaps else None


def readable(values: Floats, features: FeatureSet) -> list[list[Any]]:
    """Convert rows of values for JSON, with dates as text and None for a gap."""
    rows = [[None if value != value else value for value in row] for row in values.tolist()]
    for column in np.flatnonzero(values_of_kind(features, "date")):
        for row, date in zip(rows, as_dates(values[:, column]), strict=True):
            row[column] = date
    return rows


def _column_sums(dataset: Dataset, labels: Labels, k: int, term: Callable) -> Floats:
    """Add up a weighted function of the values, for each cluster and column."""

    def add_up(partition: Partition, labels: Ints) -> Floats:
        terms = (partition.weights * term(column) for column in partition.points.T)
        return np.column_stack([sum_by(labels, column, k) for column in terms])

    return dataset.partitions.add_up("Counting", add_up, labels)
