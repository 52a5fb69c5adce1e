"""The cells of the columns that are added to the rows."""

from typing import Any

import numpy as np
import pyarrow as pa

from mstcluster.arrays import Ints
from mstcluster.data.groups import Groups
from mstcluster.data.output import Additions
from mstcluster.describe.labelled import LabelledTable
from mstcluster.describe.names import spelled_names
from mstcluster.describe.outliers import blame, references
from mstcluster.engines.engine import Partitioned
from mstcluster.points.partition import Partition
from mstcluster.settings.results import Added, AddedColumn


def additions_for(groups: Groups[LabelledTable], added: Added) -> Partitioned[Additions]:
    """Compute the added columns for each partition of the whole input."""
    wanted = added.columns(are_named=any(labelled.names for labelled in groups))
    if not groups.by:
        return _additions(groups.first, wanted)
    cells = [pa.table({name: pa.array([], column.arrow_type) for column, name in wanted.items()})]
    rows = [np.empty(0, np.int64)]
    for labelled in groups:
        dataset = labelled.prepared.dataset
        cells.append(_additions(labelled, wanted).whole.cells)
        rows.append(dataset.whole.rows_at(np.arange(dataset.size)))
    return Partitioned.of(Additions(pa.concat_tables(cells), np.concatenate(rows)))


def _additions(labelled: LabelledTable, wanted: dict[AddedColumn, str]) -> Partitioned[Additions]:
    # `compute` may be sent to a worker, so it refers to these small values and not to the table.
    recipe, centers, numbers = labelled.prepared.recipe, labelled.centers, labelled.numbers
    names = pa.array(spelled_names(numbers, labelled.names))
    if AddedColumn.OUTLIER in wanted:
        cutoffs, baseline = labelled.cutoffs, labelled.baseline
        usual = references(centers, cutoffs, baseline.shares if baseline else labelled.sizes)

    def compute(partition: Partition, labels: Ints) -> Additions:
        cells: dict[AddedColumn, Any] = {AddedColumn.LABEL: numbers[labels]}
        if AddedColumn.NAME in wanted:
            cells[AddedColumn.NAME] = names.take(labels)
        if wanted.keys() & {AddedColumn.DISTANCE, AddedColumn.OUTLIER}:
            cells[AddedColumn.DISTANCE] = partition.real_lengths(centers, labels, recipe.metric)
        if AddedColumn.OUTLIER in wanted:
            flags = cells[AddedColumn.DISTANCE] > cutoffs[labels]
            outliers, blamed = np.flatnonzero(flags), np.full(len(labels), -1)
            if not recipe.metric.is_matrix:
                shares = blame(partition.real_points(outliers), usual[labels[outliers]], recipe)
                blamed[outliers] = shares.argmax(axis=1)
            cells[AddedColumn.OUTLIER] = flags
            features = pa.array(recipe.names)
            cells[AddedColumn.BLAME] = features.take(pa.array(blamed, mask=blamed < 0))
        table = pa.table({name: cells[column] for column, name in wanted.items()})
        return Additions(table, None if partition.kept.all() else np.flatnonzero(partition.kept))

    return labelled.prepared.dataset.partitions.keep("Labelling", compute, labelled.labels)
