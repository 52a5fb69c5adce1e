"""Agreement with a known grouping: the adjusted Rand index."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.data.prepare import Prepared
from mstcluster.features.levels import levels_of, without_marks
from mstcluster.points.dataset import Labels
from mstcluster.points.partition import Partition
from mstcluster.tables.table import Table


def agreement(prepared: Prepared, labels: Labels) -> float | None:
    """Return the adjusted Rand index against the truth column, over the rows that have a value."""
    if not prepared.truth:
        return None
    count, partitions = partial(_cross, prepared.truth), prepared.dataset.partitions
    cells = pa.concat_tables(prepared.source.tables.gather("Scoring", count, partitions, labels))
    known = without_marks(cells["truth"].unique().to_pylist())
    cells = cells.filter(pc.is_in(cells["truth"], pa.array(known, pa.string())))
    truths = cells["truth"].combine_chunks().dictionary_encode().indices.to_numpy().astype(np.int64)
    return adjusted_rand_index(
        truths, cells["label"].to_numpy(), cells["weight"].to_numpy(), cells["alone"].to_numpy()
    )


def adjusted_rand_index(truths: Ints, labels: Ints, weights: Floats, alone: Floats) -> float | None:
    """Compute it from weighted cells. `alone` is the weight of pairs of a row with itself."""
    if not weights.sum():
        return None
    both, by_truth, by_label = (
        float(np.square(sum_by(groups, weights)).sum() - alone.sum())
        for groups in (_pairs(truths, labels)[1], truths, labels)
    )
    pairs = weights.sum() ** 2 - alone.sum()
    expected = by_truth * by_label / pairs if pairs else 0.0
    best = (by_truth + by_label) / 2
    return 1.0 if best == expected else float((both - expected) / (best - expected))


def _pairs(truths: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """Return a code for each distinct pair of truth and label, and which pair each row has."""
    found = pa.array(truths << 32 | labels).dictionary_encode()
    return found.dictionary.to_numpy(), found.indices.to_numpy().astype(np.int64)


def _cross(truth: str, table: Table, partition: Partition, labels: Ints) -> pa.Table:
    names, truths = levels_of(table.column(truth), table.reading.missing_texts)
    known = truths[partition.kept] >= 0
    codes, cell = _pairs(truths[partition.kept][known], labels[known])
    weights = partition.weights[known]
    truths_met = pa.array(names, pa.string()).take(codes >> 32)
    sums = {"weight": sum_by(cell, weights), "alone": sum_by(cell, weights * weights.clip(max=1))}
    return pa.table({"truth": truths_met, "label": codes & 0xFFFFFFFF} | sums)
