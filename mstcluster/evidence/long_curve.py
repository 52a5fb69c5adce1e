"""The SSE up to a large K, from one descent that settles at some values of K and merges between.

Between two settled values the SSE follows the costs of the merges, so a bend keeps its exact place.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.evidence.curve import Curve
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.groups import group_means
from mstcluster.kernels.metrics import Metric
from mstcluster.points.dataset import Dataset
from mstcluster.points.sample import Sample
from mstcluster.seeding.many.descent import Descent
from mstcluster.seeding.many.regions import cut_forest
from mstcluster.seeding.settle import Settled
from mstcluster.tree.ward import merge_costs, merge_order, merged_groups

# Our own choices, which trade exactness for time. The `many-centers` benchmark times them.
LONG = 150  # a curve that goes beyond this K is found in this way
ROWS_A_CLUSTER, PIECES_A_CLUSTER = 40, 2  # of the sample, and at the start
STEPS = 16  # one center in so many is merged between two settlings
ITERATIONS, FARTHER = 3, 16  # of each settling, and the centers listed beyond the nearest


@dataclass(frozen=True)
class Merged:
    """A settled solution after some merges. Few are looked at, so its arrays are made on demand."""

    start: Settled
    merges: Ints
    k: int
    sse: float

    @cached_property
    def _groups(self) -> Ints:
        return merged_groups(len(self.start.centers), self.merges, self.k)

    @cached_property
    def labels(self) -> Ints:
        return self._groups[self.start.labels]

    @cached_property
    def centers(self) -> Floats:
        return group_means(self.start.centers, self.start.weights, self._groups)[0]

    @property
    def weights(self) -> Floats:
        return group_means(self.start.centers, self.start.weights, self._groups)[1]


def long_curve(sample: Sample, metric: Metric, highest: int) -> Curve:
    dataset = Dataset.of(sample.points, sample.weights, metric)
    regions = cut_forest(sample, PIECES_A_CLUSTER * highest, metric)
    descent = Descent(dataset, sample, regions, FARTHER)
    curve: Curve = {}
    upper = _settled(descent, sample, metric)
    with watch.current().progress("Trying each K", None):
        while (count := len(upper.centers)) > 1:
            fewer = 1 + (count - 1) * (STEPS - 1) // STEPS
            merges = merge_order(upper.centers, upper.weights, fewer)
            groups = merged_groups(count, merges, count - merges.shape[1])
            descent.fold(np.unique(groups, return_index=True)[1][groups])
            lower = _settled(descent, sample, metric)
            if len(lower.centers) <= groups.max():  # some centers fell empty as they settled
                merges = merge_order(upper.centers, upper.weights, len(lower.centers))
            rises = np.cumsum([0, *merge_costs(upper.centers, upper.weights, merges)])
            floor = max(upper.sse, curve[count + 1].sse if count + 1 in curve else 0)
            sses = floor + rises / (rises[-1] or 1) * max(lower.sse - floor, 0)
            for done, sse in enumerate(sses[:-1]):
                curve[count - done] = Merged(upper, merges, count - done, sse)
            upper = lower
    return {k: curve.get(k, upper) for k in range(1, min(max(curve, default=1), highest) + 1)}


def _settled(descent: Descent, sample: Sample, metric: Metric) -> Settled:
    for _ in range(ITERATIONS if len(descent.centers) > 1 else 0):
        descent.iterate()
    labels = np.asarray(descent.renamed)[descent.labels.whole]
    sse = float(sample.weights @ paired_rdists(sample.points, descent.centers, labels, metric))
    return Settled(descent.centers, descent.totals.weights, labels, sse)
