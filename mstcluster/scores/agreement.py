"""Agreement with a known grouping: the adjusted Rand index."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from mstcluster.arrays import Ints
from mstcluster.data.dataset import Dataset
from mstcluster.data.partition import Partition
from mstcluster.engines.engine import Parts
from mstcluster.features.cells import levels_of
from mstcluster.tables.table import Table


def agreement(dataset: Dataset, labels: Parts, truth: str) -> float | None:
    """Rows with no value in the truth column are not counted."""
    count = partial(_cross, truth)
    counts = dataset.engine.gather("Scoring", count, dataset.source.tables, dataset.parts, labels)
    return adjusted_rand_index(pd.concat(counts))


def adjusted_rand_index(counts: pd.DataFrame) -> float | None:
    """From rows of `truth`, `label`, `weight`, and `alone`: the weight of self-pairs."""
    if not counts["weight"].sum():
        return None
    alone = counts["alone"].sum()
    both, truths, labels = (
        float(np.square(counts.groupby(keys)["weight"].sum()).sum() - alone)
        for keys in (["truth", "label"], "truth", "label")
    )
    pairs = counts["weight"].sum() ** 2 - alone
    expected = truths * labels / pairs if pairs else 0.0
    best = (truths + labels) / 2
    return 1.0 if best == expected else float((both - expected) / (best - expected))


def _cross(truth: str, table: Table, partition: Partition, labels: Ints) -> pd.DataFrame:
    weights = partition.weights
    rows = {
        "truth": levels_of(table.column(truth)).filter(partition.kept),
        "label": labels,
        "weight": weights,
        "alone": weights * np.minimum(weights, 1),
    }
    groups = pa.table(rows).drop_null().group_by(["truth", "label"], use_threads=False)
    sums = groups.aggregate([("weight", "sum"), ("alone", "sum")]).to_pandas()
    return sums.rename(columns={"weight_sum": "weight", "alone_sum": "alone"})
