"""Polishing on the sample: a search among local optima, by three kinds of move.

Settling alone cannot carry a center across a gap. *Breathing* can: add centers where the error is,
settle, and merge back to K (Fritzke). A *restart* settles random rows, and finds another
arrangement altogether. *Crossing* pools the centers of two solutions and merges them back to K,
which keeps the better one in every region (Fränti). Effort is counted in work, so results repeat.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats
from mstcluster.kernels.distances import Targets, paired_rdists
from mstcluster.kernels.groups import group_means
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.seeding.settle import Settled, Settler
from mstcluster.tree.ward import merge_order, merged_groups

# These and EFFORTS are our own choices. The `optimum` and `real-tables` benchmarks measure them.
WORTHWHILE = 1e-4  # a move that gains less than this share of the SSE is a miss
CHANCE = 1.5  # over the root of a sample's rows: how far its noise may shift two solutions' SSE
DIFFERENT = 0.02  # of a point's mean squared error: how far some center of another solution lies


@dataclass(frozen=True)
class Effort:
    work: float  # in all, in terms of a distance
    fruitless: float  # since the last gain
    misses: int  # in a row, beside two for each cluster
    fewest_moves: int
    kept: int  # solutions


EFFORTS = {
    "quick": Effort(work=0, fruitless=0, misses=0, fewest_moves=0, kept=1),
    "normal": Effort(work=1.2e9, fruitless=6e8, misses=12, fewest_moves=5, kept=4),
    "thorough": Effort(work=1e10, fruitless=5e9, misses=150, fewest_moves=30, kept=10),
}
SMALL_POOL = 4  # solutions, among which only the best is worth crossing
SAMPLED_SHARE = 0.2  # of the work, where the sample's own noise would drown finer gains


def polish(settler: Settler, centers: Floats, effort: Effort, is_sample: bool) -> list[Settled]:
    """Search from these centers, and return the best solutions that were found, best first."""
    search = _Search(settler, centers, effort.kept, 1e-4 if is_sample else 1e-5)
    k, share = len(centers), SAMPLED_SHARE if is_sample else 1
    if k in (1, len(settler.points)) or not effort.work:
        return search.solutions
    misses, last_gain = 0, settler.work
    for done, move in enumerate(watch.track(search.moves(), "Polishing")):
        is_spent = settler.work > share * effort.work
        is_fruitless = settler.work - last_gain > share * effort.fruitless
        is_tired = done >= effort.fewest_moves and (is_spent or is_fruitless)
        is_enough = is_tired or misses >= effort.misses + 2 * k
        if is_enough or search.best.sse <= 0:
            break
        before = search.best.sse
        search.consider(move())
        misses += 1
        if search.best.sse < before * (1 - WORTHWHILE):
            misses, last_gain = 0, settler.work
    return search.solutions


class _Search:
    def __init__(self, settler: Settler, centers: Floats, kept: int, tol: float) -> None:
        self.settler, self.k, self.kept, self.tol = settler, len(centers), kept, tol
        self.latest = settler.settle(centers, tol)
        self.solutions = [self.latest]

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(0)

    @property
    def best(self) -> Settled:
        return self.solutions[0]

    def moves(self) -> Iterator[Callable[[], Settled]]:
        while True:
            for rows in (2 * self.k, self.k):
                yield self._breathe
                yield partial(self._restart, rows)
                yield self._cross_with_latest
            yield self._breathe
            if len(self.solutions) > SMALL_POOL:
                yield self._cross_any_two

    def consider(self, trial: Settled) -> None:
        self.latest = trial
        if trial.sse < self.best.sse or all(
            abs(trial.sse - s.sse) > 1e-6 * s.sse for s in self.solutions
        ):
            self.solutions = sorted([*self.solutions, trial], key=lambda s: s.sse)[: self.kept]

    def _breathe(self) -> Settled:
        extra = int(self.rng.integers(min(self.k, 3 + self.k // 5))) + 1
        return self._merged(self.settler.with_more(self.best, extra, self.rng), 2)

    def _restart(self, rows: int) -> Settled:
        chances = self._odds / self.rng.exponential(size=len(self._odds))
        return self._merged(self.settler.points[np.argsort(-chances)[:rows]], 1)

    def _cross_with_latest(self) -> Settled:
        return self._cross(self.best, self.latest)

    def _cross_any_two(self) -> Settled:
        first, second = self.rng.integers(len(self.solutions), size=2)
        return self._cross(self.solutions[first], self.solutions[second])

    def _cross(self, ours: Settled, theirs: Settled) -> Settled:
        is_new = Targets(ours.centers, EUCLIDEAN).rdists_from(theirs.centers).min(axis=1) > 0
        return self._merged(np.concatenate([ours.centers, theirs.centers[is_new]]), 1)

    def _merged(self, centers: Floats, sweeps: int) -> Settled:
        if len(centers) > self.k:
            grown = self.settler.settle(centers[: len(self.settler.points)], 0, sweeps)
            merges = merge_order(grown.centers, grown.weights, self.k)
            groups = merged_groups(len(grown.centers), merges, self.k)
            centers = group_means(grown.centers, grown.weights, groups)[0]
        return self.settler.settle(centers, self.tol)

    @cached_property
    def _odds(self) -> Floats:
        """Weigh rows half by weight and half by squared distance, so that far rows get a turn."""
        points, weights = self.settler.points, self.settler.weights
        mean = (weights @ points / weights.sum())[None]
        errors = paired_rdists(points, mean, np.zeros(len(points), np.int64), EUCLIDEAN) * weights
        return errors / errors.sum() + weights / weights.sum()


def contenders(solutions: list[Settled], rows: int) -> list[Settled]:
    """Keep the best solution, and any different one that chance alone may have put behind it."""
    found = solutions[:1]
    near = DIFFERENT * found[0].sse / found[0].weights.sum()
    for other in solutions[1:]:
        rdists = [Targets(s.centers, EUCLIDEAN).rdists_from(other.centers) for s in found]
        apart = [to_centers.min(axis=1).max() for to_centers in rdists]
        if other.sse <= found[0].sse * (1 + CHANCE / rows**0.5) and min(apart) > near:
            found.append(other)
    return found
