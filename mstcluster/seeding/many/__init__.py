"""Many centers: a forest's pieces merge down to K while all the rows settle among them."""

from dataclasses import dataclass

import numpy as np

from mstcluster import watch
from mstcluster.points.dataset import FIRST_DRAW, Dataset
from mstcluster.points.sample import Sample
from mstcluster.seeding.many.descent import Descent
from mstcluster.seeding.many.regions import cut_forest


@dataclass(frozen=True)
class Schedule:
    rows: int  # of the sample, for each center; half as many beyond the first draw
    pieces: float  # for each center
    merges: int  # rounds
    between: int  # iterations before each round
    after: int  # iterations at the end, at most
    farther: int  # centers on a shortlist beyond the nearest
    settled: float  # the share of the rows that may still change at the end

    def sample_size(self, k: int) -> int:
        return max(min(self.rows * k, FIRST_DRAW), self.rows * k // 2)


# Our own choices. The `wide-rows` and `many-centers` benchmarks measure what they give.
SCHEDULES = {
    "quick": Schedule(rows=8, pieces=1.4, merges=1, between=1, after=2, farther=4, settled=0.015),
    "normal": Schedule(rows=20, pieces=2, merges=4, between=2, after=14, farther=24, settled=0.02),
    "thorough": Schedule(
        rows=40, pieces=3, merges=10, between=3, after=60, farther=64, settled=0.003
    ),
}


def descend(dataset: Dataset, sample: Sample, k: int, schedule: Schedule) -> Descent:
    """Cut pieces and merge them down while the rows settle: to K, or fewer if many fall empty."""
    regions = cut_forest(sample, round(schedule.pieces * k), dataset.metric)
    descent = Descent(dataset, sample, regions, schedule.farther)
    counts = np.geomspace(len(regions.pieces), k, schedule.merges + 1)[1:].round().astype(int)
    for count in watch.track(counts, "Merging"):
        for _ in range(schedule.between):
            descent.iterate()
        descent.merge_to(count)
    for _ in watch.track(range(schedule.after), "Settling"):
        if descent.iterate() <= schedule.settled * dataset.size:
            break
    return descent
