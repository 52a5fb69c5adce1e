"""`seed`: K starting centers, and the tree that they came from."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mstcluster import watch
from mstcluster.algorithms.fit import largest_first
from mstcluster.arrays import sum_by
from mstcluster.data.prepare import prepare
from mstcluster.data.survey import Input, Origin
from mstcluster.describe.labelled import LabelledTable
from mstcluster.errors import UserError, option
from mstcluster.jobs.rules import Plan
from mstcluster.kernels.distinct import first_copies
from mstcluster.seeding.seeds import Seeds, choose_seeds


@dataclass(frozen=True)
class SeedRun:
    plan: Plan
    seeds: Seeds
    labelled: LabelledTable  # its sizes are those of the sample's parts, scaled up to all rows

    @property
    def source(self) -> Input:
        return self.labelled.prepared.source

    def edges(self) -> pa.Table:
        """Return the tree by rows of the input. If it spans all, copies hang on at length 0."""
        dataset, sample, tree = self.labelled.prepared.dataset, self.seeds.sample, self.seeds.tree
        if tree is None or not self.plan.edges:
            raise UserError(f"The tree's edges were not kept. Ask with {option('edges', True)}.")
        rows = sample.rows
        starts, ends, lengths = rows[tree.edges.low], rows[tree.edges.high], tree.lengths
        if sample.is_complete and dataset.in_memory and len(rows) < dataset.size:
            whole = dataset.whole
            firsts = first_copies(whole.points)
            copies = np.flatnonzero(firsts != np.arange(len(firsts)))
            copies = copies[np.isin(whole.rows_at(firsts[copies]), rows)]
            copies = copies[firsts[copies].argsort(kind="stable")]
            starts = np.append(whole.rows_at(firsts[copies]), starts)
            ends = np.append(whole.rows_at(copies), ends)
            lengths = np.append(np.zeros(len(copies)), lengths)
        return pa.table({"from_row": starts, "to_row": ends, "distance": lengths})


def seed(origin: Origin, plan: Plan) -> SeedRun:
    prepared = prepare(origin, plan.features, plan.method.random_state).first
    k = plan.k
    with watch.stage("seed"):
        seeds = choose_seeds(prepared.dataset, k, plan.method, by_row=plan.edges)
    sample = seeds.sample
    ends = np.cumsum(sum_by(seeds.parts, sample.row_counts, k))
    ends = np.round(ends * prepared.dataset.size / ends[-1])  # so that the sizes add up
    sizes = np.diff(ends, prepend=0).astype(np.int64)
    numbers = largest_first(sum_by(seeds.parts, sample.weights, k), seeds.centers)
    rows = None if seeds.indices is None else sample.rows[seeds.indices]
    labelled = LabelledTable(prepared, seeds.centers, numbers, sizes, center_rows=rows)
    return SeedRun(plan, seeds, labelled)
