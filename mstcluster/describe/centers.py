"""Centers or seeds as users see them: numbered, sized, and in their own units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from mstcluster.arrays import Floats, Ints
from mstcluster.data.fetch import values_at
from mstcluster.data.prepare import Prepared
from mstcluster.describe.names import row_names, spelled_names
from mstcluster.features.feature import FeatureSet, value_names, value_starts, values_of_kind
from mstcluster.features.preparation import Preparation
from mstcluster.features.times import as_dates
from mstcluster.kernels.groups import members_of
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.points.dataset import Dataset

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

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def preparation(self) -> Preparation:
        return self.prepared.preparation

    @cached_property
    def values(self) -> Floats:
        return center_values(self.prepared, self.points, self.rows)

    @cached_property
    def row_names(self) -> list[str] | None:
        return None if self.rows is None else row_names(self.prepared, self.rows)

    @property
    def features(self) -> FeatureSet:
        return () if self.preparation.metric.is_matrix else self.preparation.features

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
            shown = [as_dates(block[:, 0])] if feature.kind == "date" else block.T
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
    """Rows of values for JSON, with dates as text."""
    rows = values.tolist()
    for column in np.flatnonzero(values_of_kind(features, "date")):
        for row, date in zip(rows, as_dates(values[:, column]), strict=True):
            row[column] = date
    return rows


def center_values(prepared: Prepared, points: Floats, rows: Ints | None) -> Floats:
    """Centers in the user's units. One that is a row has that row's very values."""
    preparation, source = prepared.preparation, prepared.source
    values = preparation.to_units(points, _member_sizes(prepared.dataset, points))
    if rows is not None and not preparation.metric.is_matrix:
        exact = values_at(source, preparation.features, rows)
        values = np.where(np.isnan(exact), values, exact)
    return values


def _member_sizes(dataset: Dataset, centers: Floats) -> Floats:
    """A mean of large values that cancel is no more precise than they are."""
    sample = dataset.sample(SIZED_ROWS).in_canonical_order()
    sizes = np.zeros(centers.shape)
    labels = nearest_centers(sample.points, centers, dataset.metric)
    for members, size in zip(members_of(labels, len(centers)), sizes, strict=True):
        if len(members):
            size[:] = np.abs(sample.points[members]).mean(axis=0)
    return sizes
