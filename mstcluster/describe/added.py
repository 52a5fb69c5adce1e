"""The columns that are added to the rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np
import pyarrow as pa

from mstcluster.arrays import Floats, Ints
from mstcluster.data.groups import Groups
from mstcluster.data.output import Additions
from mstcluster.describe.names import spelled_names
from mstcluster.describe.outliers import blame, references
from mstcluster.engines.engine import Partitioned
from mstcluster.features.recipe import Recipe
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.points.partition import Partition
from mstcluster.settings.results import Added

T = TypeVar("T")


@dataclass(frozen=True)
class Legend:
    """What a label stands for. The arrays are in the order of the fit."""

    recipe: Recipe
    centers: Floats
    sizes: Floats | Ints
    numbers: Ints
    names: list[str | None] | None
    cutoffs: Floats | None  # where outliers are wanted


def additions_for(
    groups: Groups[T], added: Added, labelling: Callable[[T], tuple[Dataset, Labels, Legend]]
) -> Partitioned[Additions]:
    """For each table of the whole input."""
    types = {
        "label_column": pa.int64(),
        "distance_column": pa.float64(),
        "outlier_column": pa.bool_(),
    }
    blank = {
        name: pa.array([], pa.string() if name.endswith("_column") else types[option])
        for name, option in added.columns(False)
    }
    pieces, indices = [], [np.empty(0, np.int64)]
    labellings = list(map(labelling, groups))
    are_named = any(legend.names for _, _, legend in labellings)
    for dataset, labels, legend in labellings:
        if are_named and not legend.names:  # only another group's clusters have names
            legend = replace(legend, names=[None] * len(legend.numbers))
        additions = dataset.partitions.keep("Labelling", partial(_additions, added, legend), labels)
        if not groups.by:
            return additions
        pieces.append(additions.whole.cells)
        indices.append(dataset.whole.rows_at(np.arange(dataset.size)))
    return Partitioned.of(
        Additions(pa.concat_tables(pieces or [pa.table(blank)]), np.concatenate(indices))
    )


def _additions(added: Added, legend: Legend, partition: Partition, labels: Ints) -> Additions:
    columns = {added.label_column: pa.array(legend.numbers[labels])}
    if legend.names:
        names = pa.array(spelled_names(legend.numbers, legend.names))
        columns[f"{added.label_column}_name"] = names.take(labels)
    if added.distance_name or added.outlier_name:
        metric = legend.recipe.metric
        lengths = metric.lengths(partition.real_rdists(legend.centers, labels, metric))
    if added.distance_name:
        columns[added.distance_name] = pa.array(lengths)
    if added.outlier_name and legend.cutoffs is not None:
        flags = lengths > legend.cutoffs[labels]
        columns[added.outlier_name] = pa.array(flags)
        columns[f"{added.outlier_name}_column"] = _blamed(
            legend, legend.cutoffs, partition, labels, np.flatnonzero(flags)
        )
    return Additions(
        pa.table(columns), None if partition.kept.all() else np.flatnonzero(partition.kept)
    )


def _blamed(
    legend: Legend, cutoffs: Floats, partition: Partition, labels: Ints, outliers: Ints
) -> pa.Array:
    picks = np.full(len(labels), -1)
    if not legend.recipe.metric.is_matrix:
        centers = references(legend.centers, cutoffs, legend.sizes)[labels[outliers]]
        picks[outliers] = blame(partition.real_points(outliers), centers, legend.recipe).argmax(
            axis=1
        )
    return pa.array(legend.recipe.names).take(pa.array(picks, mask=picks < 0))
