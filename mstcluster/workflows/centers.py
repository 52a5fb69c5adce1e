"""Centers or seeds as users see them: numbered, sized, and in their own units."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mstcluster.arrays import Floats, Ints
from mstcluster.data.dataset import Dataset
from mstcluster.errors import UserError
from mstcluster.features.encode import encode
from mstcluster.features.preparation import Feature, value_names, value_starts
from mstcluster.kernels.metrics import PRECOMPUTED
from mstcluster.settings import MAX_CLUSTERS, Reading
from mstcluster.tables.read import read_table
from mstcluster.tables.sources import find_sources
from mstcluster.tables.table import Table


@dataclass(frozen=True)
class Centers:
    """The arrays are in the order of the fit. `numbers` gives the order that users see."""

    dataset: Dataset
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
        return () if self.dataset.metric is PRECOMPUTED else self.dataset.preparation.features

    def records(self) -> list[dict[str, Any]]:
        names = value_names(self.features)
        return [
            {
                "cluster": self.numbers[n],
                "size": self.sizes[n],
                "center": dict(zip(names, self.values[n], strict=False)),
                "source_row": None if self.rows is None else self.rows[n],
            }
            for n in self.numbers.argsort()
        ]

    def frame(self) -> pd.DataFrame:
        columns: dict[str, object] = {}
        blocks = np.split(self.values, value_starts(self.features)[1:], axis=1)
        for feature, block in zip(self.features, blocks, strict=False):
            by_value = zip(feature.value_names, block.T, strict=True)
            columns |= {feature.name: list(block)} if feature.size else dict(by_value)

        def ours(**arrays: object) -> dict[str, object]:
            """A feature keeps its name, so that --init-file finds it."""
            return {
                n + "_" * (n in columns): array for n, array in arrays.items() if array is not None
            }

        counts = ours(cluster=self.numbers, cluster_size=self.sizes, cluster_weight=self.weights)
        return pd.DataFrame(counts | columns | ours(source_row=self.rows)).iloc[
            self.numbers.argsort()
        ]


def center_values(dataset: Dataset, points: Floats, rows: Ints | None) -> Floats:
    """Centers in the user's units. One that is a row has that row's very values."""
    values, source = dataset.preparation.to_units(points), dataset.source
    if rows is not None and dataset.metric is not PRECOMPUTED:
        fetch = partial(_values_of, rows, dataset.preparation.features)
        exact = np.concatenate(
            dataset.engine.gather("Fetching centers", fetch, source.tables, source.first_rows)
        )
        exact = exact[rows.argsort().argsort()]
        values = np.where(np.isnan(exact), values, exact)
    return values


def read_centers(path: str | None, dataset: Dataset, decimal: str | None) -> Floats | None:
    """Starting centers from any table that has the features, as points."""
    if path is None:
        return None
    table = read_table(find_sources(path)[0], Reading(decimal=decimal))
    features: list[Feature] = []
    for feature in dataset.preparation.features:
        # A centers file gives a category as the shares of its levels, each in a column.
        by_level = feature.levels and feature.value_names[0] in table.positions
        features += map(Feature, feature.value_names) if by_level else [replace(feature, unit=None)]
    values, gaps = encode(table, tuple(features))
    if gaps.any() or not 0 < table.rows <= MAX_CLUSTERS:
        raise UserError(
            f"--init-file {path} must hold 1 to {MAX_CLUSTERS:,} centers with no gaps. Mend it."
        )
    return dataset.preparation.from_units(values)


def _values_of(rows: Ints, features: tuple[Feature, ...], table: Table, first_row: int) -> Floats:
    here = np.sort(rows[(rows >= first_row) & (rows < first_row + table.rows)]) - first_row
    return (
        encode(table, features)[0][here] if len(here) else np.empty((0, len(value_names(features))))
    )
