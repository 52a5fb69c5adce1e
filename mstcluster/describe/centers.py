"""Centers or seeds as users see them: numbered, sized, and in their own units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from mstcluster.arrays import Flags, Floats, Ints, sum_by
from mstcluster.data.fetch import values_at
from mstcluster.data.prepare import Prepared
from mstcluster.describe.names import row_names, spelled_names
from mstcluster.features.feature import FeatureSet, value_names, value_starts, values_of_kind
from mstcluster.features.recipe import Recipe, undo_logs
from mstcluster.features.times import as_dates
from mstcluster.kernels.groups import members_of
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.points.partition import Partition

SIZED_ROWS = 1000


@dataclass(frozen=True)
class Centers:
    """The arrays are in the order of the fit. `numbers` gives the order that users see."""

    prepared: Prepared
    numbers: Ints
    sizes: Ints
    points: Floats
    rows: Ints | None  # of the input, where the centers are rows
    weights: Floats | None = None
    names: list[str | None] | None = None  # that the user gave
    lacking: Flags | None = None  # by cluster and value: whether none of its rows has one

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def recipe(self) -> Recipe:
        return self.prepared.recipe

    @cached_property
    def values(self) -> Floats:
        """In the user's units, and NaN where there is none. A row has that row's very values."""
        recipe, source = self.recipe, self.prepared.source
        if self.rows is not None and not recipe.metric.is_matrix:
            values = values_at(source, recipe.features, self.rows)
            fill = np.nan if recipe.fill is None else undo_logs(recipe.fill, recipe.features)
            return np.where(np.isnan(values), fill, values)
        values = recipe.to_units(self.points, _member_sizes(self.prepared.dataset, self.points))
        return values if self.lacking is None else np.where(self.lacking, np.nan, values)

    @cached_property
    def row_names(self) -> list[str] | None:
        return None if self.rows is None else row_names(self.prepared, self.rows)

    @property
    def features(self) -> FeatureSet:
        return () if self.recipe.metric.is_matrix else self.recipe.features

    def records(self) -> list[dict[str, Any]]:
        names, cells = value_names(self.features), readable(self.values, self.features)
        return [
            {
                "cluster": self.numbers[n],
                "size": self.sizes[n],
                "center": dict(zip(names, cells[n], strict=False)),
                "source_row": None if self.rows is None else self.rows[n],
                "source_name": self.row_names and self.row_names[n],
            }
            for n in self.numbers.argsort()
        ]

    def table(self) -> pa.Table:
        columns: dict[str, object] = {}
        blocks = np.split(self.values, value_starts(self.features)[1:], axis=1)
        for feature, block in zip(self.features, blocks, strict=False):
            shown = [pa.array(values, mask=np.isnan(values)) for values in block.T]
            if feature.kind == "date":
                shown = [pa.array(as_dates(block[:, 0]), pa.string())]
            by_value = zip(feature.value_names, shown, strict=True)
            columns |= {feature.name: list(block)} if feature.size else dict(by_value)

        def ours(**arrays: object) -> dict[str, object]:
            """A feature keeps its name, so that the table can start another run."""
            return {
                f"{name}_" if name in columns else name: array
                for name, array in arrays.items()
                if array is not None
            }

        counts = ours(cluster=self.numbers, cluster_size=self.sizes, cluster_weight=self.weights)
        names = self.names and spelled_names(self.numbers, self.names)
        origins = ours(source_row=self.rows, source_name=self.row_names, cluster_name=names)
        return pa.table(counts | columns | origins).take(self.numbers.argsort())


def readable(values: Floats, features: FeatureSet) -> list[list[Any]]:
    """Rows of values for JSON, with dates as text and None for a gap."""
    rows = [[None if value != value else value for value in row] for row in values.tolist()]
    for column in np.flatnonzero(values_of_kind(features, "date")):
        for row, date in zip(rows, as_dates(values[:, column]), strict=True):
            row[column] = date
    return rows


def lacking_values(dataset: Dataset, labels: Labels, k: int) -> Flags | None:
    """Find the values that no row of a cluster has. Its point has a mere guess there."""

    def count(partition: Partition, labels: Ints) -> Floats:
        columns = partition.points.T
        return np.array([sum_by(labels, partition.weights * ~np.isnan(c), k) for c in columns]).T

    if not dataset.moments.has_gaps:
        return None
    return dataset.partitions.add_up("Counting", count, labels) == 0


def _member_sizes(dataset: Dataset, centers: Floats) -> Floats:
    """A mean of large values that cancel is no more precise than they are."""
    sample = dataset.sample(SIZED_ROWS).in_canonical_order()
    sizes = np.zeros(centers.shape)
    labels = nearest_centers(sample.points, centers, dataset.metric)
    for members, size in zip(members_of(labels, len(centers)), sizes, strict=True):
        if len(members):
            size[:] = np.abs(sample.points[members]).mean(axis=0)
    return sizes
