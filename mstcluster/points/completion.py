"""Filling gaps from the nearest complete row, for the steps that compare rows with rows.

A mean or a regression would put a row between the clusters, where no real row lies, and such rows
would form clusters of their own. A neighbour's values put it where real rows are.
"""

from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.groups import members_of
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.points.sample import Sample

# Our own choices. The `gaps-and-far-values` benchmark measures what they give.
DONOR_VALUES, FEWEST_DONORS = 40_000, 500  # rows times columns bound the cost of a search
DONOR_SHARE = 0.2  # where fewer rows are complete, those with the fewest gaps make up this share


@dataclass(frozen=True)
class Completion:
    donors: Floats

    @classmethod
    def learn(cls, sample: Sample, means: Floats) -> "Completion":
        """Choose the donors. Their own gaps take the means, which matter little in many columns."""
        gaps = np.isnan(sample.points).sum(axis=1)
        fullest = np.flatnonzero(gaps <= np.quantile(gaps, DONOR_SHARE, method="lower"))
        donors = sample.take(fullest).thinned(max(DONOR_VALUES // len(means), FEWEST_DONORS))
        return cls(np.where(np.isnan(donors.points), means, donors.points))

    def apply(self, points: Floats) -> Floats:
        nearest = nearest_centers(points, self.donors, EUCLIDEAN)
        return np.where(np.isnan(points), self.donors[nearest], points)


def filled_within(sample: Sample, labels: Ints, means: Floats) -> Floats:
    """Return the points with each gap filled from the row's own cluster, which it then stays in."""
    points = sample.points.copy()
    for members in members_of(labels, int(labels.max()) + 1):
        if len(gappy := members[np.isnan(points[members]).any(axis=1)]):
            own = sample.take(members).in_canonical_order()
            points[gappy] = Completion.learn(own, means).apply(points[gappy])
    return points
