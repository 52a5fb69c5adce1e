"""`seed`: K starting centers, and the tree that they came from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mstcluster import watch
from mstcluster.arrays import sum_by
from mstcluster.data.dataset import Dataset
from mstcluster.kernels.distinct import first_copies
from mstcluster.seeding.seeds import Seeds, choose_seeds
from mstcluster.settings import Method
from mstcluster.workflows.centers import Centers, center_values
from mstcluster.workflows.load import Loaded
from mstcluster.workflows.numbering import largest_first


@dataclass(frozen=True)
class Seeding:
    loaded: Loaded
    method: Method
    seeds: Seeds
    centers: Centers  # sized by their parts, which is an estimate if the tree is on a sample


def seed(loaded: Loaded, k: int, method: Method, for_edges: bool) -> Seeding:
    dataset = loaded.dataset
    with watch.stage("seed"):
        seeds = choose_seeds(dataset, k, method, by_row=for_edges)
    sample = seeds.sample
    running = np.cumsum(sum_by(seeds.parts, sample.row_counts, k))
    sizes = np.diff(np.round(running * dataset.rows_used / running[-1]), prepend=0).astype(np.int64)
    numbers = largest_first(sum_by(seeds.parts, sample.weights, k), seeds.centers)
    rows = None if seeds.places is None else sample.rows[seeds.places]
    values = center_values(dataset, seeds.centers, rows)
    return Seeding(
        loaded, method, seeds, Centers(dataset, numbers, sizes, seeds.centers, values, rows)
    )


def edge_list(dataset: Dataset, seeds: Seeds) -> pd.DataFrame:
    """The tree over rows of the input. On all rows, each copy hangs from its first at length 0."""
    assert seeds.tree is not None
    rows, edges = seeds.sample.rows, seeds.tree.edges
    starts, ends, lengths = rows[edges.low], rows[edges.high], seeds.tree.lengths
    if seeds.sample.is_complete and dataset.engine.in_memory and len(rows) < dataset.rows_used:
        whole = dataset.whole
        firsts = first_copies(whole.points)
        copies = np.flatnonzero(firsts != np.arange(len(firsts)))
        copies = copies[np.isin(whole.rows_at(firsts[copies]), rows)]
        copies = copies[firsts[copies].argsort(kind="stable")]
        starts = np.append(whole.rows_at(firsts[copies]), starts)
        ends, lengths = (
            np.append(whole.rows_at(copies), ends),
            np.append(np.zeros(len(copies)), lengths),
        )
    return pd.DataFrame({"from_row": starts, "to_row": ends, "distance": lengths})
