"""Starting centers, from any table that has the features."""

from typing import Any

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.data.prepare import Prepared
from mstcluster.data.survey import small_table
from mstcluster.errors import UserError, option
from mstcluster.features.encode import encode, find_columns
from mstcluster.features.feature import Feature
from mstcluster.settings.inputs import Reading
from mstcluster.settings.limits import MAX_CLUSTERS
from mstcluster.tables.table import Table


def read_starts(data: Any, prepared: Prepared, decimal: str | None) -> Floats | None:
    if data is None:
        return None
    recipe, table = prepared.recipe, small_table(data, Reading(decimal=decimal))
    features: list[Feature] = []
    for feature in recipe.features:
        # A centers file gives a category as the shares of its levels, each in a column.
        by_level = feature.kind == "category" and feature.value_names[0] in table.positions
        is_ranked = feature.kind == "ordinal" and _is_numbers(table, feature)
        is_numbers = by_level or is_ranked or feature.kind == "number"
        features += map(Feature, feature.value_names) if is_numbers else [feature]
    values, gaps = encode(table, tuple(features))
    is_empty = gaps if recipe.metric.is_geographic else np.isnan(values).all(axis=1)
    if is_empty.any() or not 0 < table.rows <= MAX_CLUSTERS:
        raise UserError(
            f"{option('init_file')} must hold 1 to {MAX_CLUSTERS:,} centers, and no empty one. "
            "Mend it."
        )
    points = recipe.from_units(values)
    return prepared.dataset.filled(points) if gaps.any() else points


def _is_numbers(table: Table, feature: Feature) -> bool:
    [name] = find_columns(table, (feature,))
    return table.numbers(name).is_clean
