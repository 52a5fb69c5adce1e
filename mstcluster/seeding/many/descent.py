"""Centers that settle by shortlists, and that can be merged on the way.

An exact iteration measures every row against every center. Here a row meets only the centers
nearest to its own, and in turns those a little farther, so an iteration costs the same whatever K
is. Distances are weighed as in Hartigan's method, which frees the rows that their own pull on a
center would hold in place.
"""

from functools import partial, reduce
from operator import add, itemgetter

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.shortlists import PRUNED_COLUMNS, Shortlists, choose_from, nearby_centers
from mstcluster.kernels.totals import Sums, Totals, transfer
from mstcluster.points.dataset import Dataset
from mstcluster.points.partition import Partition
from mstcluster.points.sample import Sample
from mstcluster.seeding.many.regions import Regions
from mstcluster.threads import in_threads, spans, thread_count

# Our own choices. The `wide-rows` benchmark measures what they give.
NEAREST, TURNS = 11, 5  # the centers that are always listed, and the turns that the others take
FRESH = 8  # iterations for which the centers' neighbours count as known
PARTNERS = 6  # neighbours that a center may merge with


class Descent:
    def __init__(self, dataset: Dataset, sample: Sample, regions: Regions, farther: int) -> None:
        """Label the rows by the pieces. A turn lists `farther` centers beyond the nearest."""
        self.dataset, self.centers, self.iterations = dataset, regions.pieces, 0
        count, columns = regions.pieces.shape
        self.turns = 1 if columns <= PRUNED_COLUMNS else TURNS
        self.listed = NEAREST + self.turns * min(farther, 2 * columns)
        self.extractors = _extractors(dataset, sample)
        self.nearby: Ints | None = None
        self.renamed: Ints | None = None  # since the labels were made; None before there are any
        self.labels = dataset.nearest(regions.centers)
        own_region = Shortlists(np.arange(count), regions.starts, np.ones(count, np.float32))
        self.totals, _ = self._step(own_region)
        self._move()

    def iterate(self) -> int:
        """Relabel the rows and move the centers once. Return how many rows changed."""
        weights = self.totals.weights
        nearby = self._neighbours()
        moments = self.dataset.moments
        own = np.arange(len(weights))[:, None]
        turn = NEAREST + self.iterations % self.turns
        members = np.hstack([own, nearby[:, :NEAREST], nearby[:, turn :: self.turns]])
        row = moments.weight / moments.extent.rows
        joining = weights / (weights + row)
        leaving = weights / np.maximum(weights - row, weights / 2)
        factors = np.where(members == own, leaving[own], joining[members]).astype(np.float32)
        starts = np.arange(len(weights) + 1) * members.shape[1]
        change, count = self._step(Shortlists(members.ravel(), starts, factors.ravel()))
        self.totals += change
        self._move()
        return count

    def merge_to(self, count: int) -> None:
        """Merge down to `count` centers, in rounds of the cheapest pairs by Ward's rule."""
        while len(self.centers) > count:
            into, wanted = np.arange(len(self.centers)), len(self.centers) - count
            taken: set[int] = set()
            for center, partner in self._cheapest_pairs(2 * wanted):
                if len(taken) < 2 * wanted and not {center, partner} & taken:
                    into[center] = partner
                    taken |= {center, partner}
            self.fold(into)
            self.nearby = self.nearby if taken else None

    def fold(self, into: Ints) -> None:
        """Merge each center into the one that `into` gives for it, which must itself stay."""
        is_kept = into == np.arange(len(into))
        indices = (np.cumsum(is_kept) - 1)[into]
        self.totals = self.totals.folded(is_kept, indices)
        self.renamed = indices[self.renamed]
        self.centers = self.dataset.metric.project(self.totals.means(self.centers[is_kept]))
        self.nearby = None if self.nearby is None else indices[self.nearby[is_kept]]

    def _cheapest_pairs(self, most: int) -> list[list[int]]:
        centers = self.centers
        weights = self.totals.weights
        own = np.arange(len(self.centers))
        partners = self._neighbours()[:, :PARTNERS].T.copy()
        rdists = np.array([paired_rdists(centers, centers, row, EUCLIDEAN) for row in partners])
        costs = rdists * weights[partners] * weights / (weights[partners] + weights)
        costs[partners == own] = np.inf
        least, best = costs.min(axis=0), partners[costs.argmin(axis=0), own]
        cheapest = least.argsort(kind="stable")[: min(most, np.isfinite(least).sum())]
        return np.column_stack([cheapest, best[cheapest]]).tolist()

    def _neighbours(self) -> Ints:
        if self.nearby is None:
            self.nearby = nearby_centers(self.centers, min(self.listed, len(self.centers) - 1))
        return self.nearby

    def _step(self, lists: Shortlists) -> tuple[Totals, int]:
        gaps = self.dataset.moments.has_gaps
        relabel = partial(_relabel, self.centers, lists, self.renamed, self.extractors, gaps)
        found = self.dataset.partitions.keep("Settling", relabel, self.labels)
        totals, counts = zip(*found.gather("Settling", itemgetter(1, 2)), strict=True)
        self.labels = found.keep("Settling", itemgetter(0))
        self.renamed = np.arange(len(self.centers))
        self.iterations += 1
        self.nearby = self.nearby if self.iterations % FRESH else None
        return reduce(add, totals), sum(counts)

    def _move(self) -> None:
        self.centers = self.dataset.metric.project(self.totals.means(self.centers))
        if not (is_used := self.totals.weights > 0).all():
            self.fold(np.where(is_used, np.arange(len(is_used)), is_used.argmax()))


def _extractors(dataset: Dataset, sample: Sample) -> Floats:
    """Return extractors with only the coarsest bin, unless weights or offsets span many digits."""
    moments, extent = dataset.moments, dataset.moments.extent
    extractors, reach = dataset.extractors(sample), max(extent.high.max(), -extent.low.min())
    is_tame = reach * extent.heaviest < 1e3 * moments.deviation.max() * extent.lightest
    return extractors[:1] if is_tame else extractors


def _relabel(
    centers: Floats,
    lists: Shortlists,
    renamed: Ints | None,
    extractors: Floats,
    gaps: bool,
    partition: Partition,
    former: Ints,
) -> tuple[Ints, Totals, int]:
    """Return a partition's new labels, what they change in the totals, and how many changed."""
    points, weights = partition.points, partition.weights
    former = former if renamed is None else renamed[former]
    labels = choose_from(points, former, centers, lists, gaps)
    former = np.full(len(labels), -1) if renamed is None else former
    changed = np.flatnonzero(labels != former)

    def move(span: slice) -> Totals:
        sums, rows = Sums(extractors, len(centers), gaps), changed[span]
        transfer(points, weights, centers, rows, former[rows], labels, sums.extractors, sums.values)
        return sums.totals()

    shares = spans(len(changed), max(len(changed) // thread_count() + 1, 8 * len(centers)))
    return labels, reduce(add, in_threads(move, shares or [slice(0, 0)])), len(changed)
