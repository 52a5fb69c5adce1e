"""Centers or seeds as records for the JSON, and as the table of the centers file."""

from typing import Any

import numpy as np
import pyarrow as pa

from mstcluster.describe.centers import readable
from mstcluster.describe.labelled import LabelledTable
from mstcluster.describe.names import spelled_names
from mstcluster.features.feature import FeatureSet, value_names, value_starts
from mstcluster.features.times import as_dates


def shown_features(labelled: LabelledTable) -> FeatureSet:
    """Return the features in which a center has values. A distance matrix has none."""
    recipe = labelled.prepared.recipe
    return () if recipe.metric.is_matrix else recipe.features


def center_records(labelled: LabelledTable) -> list[dict[str, Any]]:
    features, rows = shown_features(labelled), labelled.center_rows
    names, cells = value_names(features), readable(labelled.center_values, features)
    return [
        {
            "cluster": labelled.numbers[n],
            "size": labelled.sizes[n],
            "center": dict(zip(names, cells[n], strict=False)),
            "source_row": None if rows is None else rows[n],
            "source_name": labelled.center_names and labelled.center_names[n],
        }
        for n in labelled.order
    ]


def centers_table(labelled: LabelledTable) -> pa.Table:
    features, columns = shown_features(labelled), dict[str, object]()
    blocks = np.split(labelled.center_values, value_starts(features)[1:], axis=1)
    for feature, block in zip(features, blocks, strict=False):
        shown = [pa.array(values, mask=np.isnan(values)) for values in block.T]
        if feature.kind == "date":
            shown = [pa.array(as_dates(block[:, 0]), pa.string())]
        by_value = zip(feature.value_names, shown, strict=True)
        columns |= {feature.name: list(block)} if feature.size else dict(by_value)

    def ours(**arrays: object) -> dict[str, object]:
        """Give way to a feature of the same name, so that the table can start another run."""
        return {f"{n}_" if n in columns else n: a for n, a in arrays.items() if a is not None}

    weights = labelled.weights if labelled.prepared.weights else None
    counts = ours(cluster=labelled.numbers, cluster_size=labelled.sizes, cluster_weight=weights)
    origins = ours(source_row=labelled.center_rows, source_name=labelled.center_names)
    names = ours(cluster_name=labelled.names and spelled_names(labelled.numbers, labelled.names))
    return pa.table(counts | columns | origins | names).take(labelled.order)
