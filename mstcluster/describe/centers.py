"""Centers or seeds as users see them: numbered, sized, and in their own units."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from mstcluster.arrays import Floats, Ints
from mstcluster.data.prepare import Prepared
from mstcluster.features.encode import encode
from mstcluster.features.preparation import Feature, Preparation, value_names, value_starts
from mstcluster.tables.table import Table


@dataclass(frozen=True)
class Centers:
    """The arrays are in the order of the fit. `numbers` gives the order that users see."""

    preparation: Preparation
    numbers: Ints
    sizes: Ints
    points: Floats
    values: Floats
    rows: Ints | None  # of the input, where the centers are rows
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def features(self) -> tuple[Feature, ...]:
        return () if self.preparation.metric.is_matrix else self.preparation.features

    def records(self) -> list[dict[str, Any]]:
        names = value_names(self.features)
        return [
            {
                "cluster": self.numbers[n],
                "size": self.sizes[n],
                "center": dict(zip(names, self.values[n].tolist(), strict=False)),
                "source_row": None if self.rows is None else self.rows[n],
            }
            for n in self.numbers.argsort()
        ]

    def table(self) -> pa.Table:
        columns: dict[str, object] = {}
        blocks = np.split(self.values, value_starts(self.features)[1:], axis=1)
        for feature, block in zip(self.features, blocks, strict=False):
            by_value = zip(feature.value_names, block.T, strict=True)
            columns |= {feature.name: list(block)} if feature.size else dict(by_value)

        def ours(**arrays: object) -> dict[str, object]:
            """A feature keeps its name, so that the table can start another run."""
            return {
                f"{name}_" if name in columns else name: array
                for name, array in arrays.items()
                if array is not None
            }

        counts = ours(cluster=self.numbers, cluster_size=self.sizes, cluster_weight=self.weights)
        return pa.table(counts | columns | ours(source_row=self.rows)).take(self.numbers.argsort())


def center_values(prepared: Prepared, points: Floats, rows: Ints | None) -> Floats:
    """Centers in the user's units. One that is a row has that row's very values."""
    preparation, source = prepared.preparation, prepared.source
    values = preparation.to_units(points)
    if rows is not None and not preparation.metric.is_matrix:
        fetch = partial(_values_of, rows, preparation.features)
        exact = np.concatenate(source.tables.gather("Fetching centers", fetch, source.first_rows))
        exact = exact[rows.argsort().argsort()]
        values = np.where(np.isnan(exact), values, exact)
    return values


def _values_of(rows: Ints, features: tuple[Feature, ...], table: Table, first_row: int) -> Floats:
    here = np.sort(rows[(rows >= first_row) & (rows < first_row + table.rows)]) - first_row
    if not len(here):
        return np.empty((0, len(value_names(features))))
    return encode(table, features, here)[0]
