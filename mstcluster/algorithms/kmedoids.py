"""K-Medoids by eager swaps: go round the rows, swapping whenever that lowers the total distance.

O(n²) a round on the sample, with no distance matrix. It ends when a whole round finds no swap.
A sample lacks most of the rows that would be the best medoids, so a larger one then offers those
at the middle of each cluster.
"""

from dataclasses import replace

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import Fit
from mstcluster.algorithms.swaps import BATCH, Medoids, on_all_rows, warn_if_slow
from mstcluster.arrays import Ints
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.groups import group_means, members_of
from mstcluster.points.dataset import Dataset
from mstcluster.seeding.polish import WORTHWHILE
from mstcluster.seeding.random_rows import draw_indices
from mstcluster.seeding.seeds import Seeds
from mstcluster.seeding.settle import PAIR_TERMS
from mstcluster.settings.method import Method

# Our own choices. The `medoids` benchmark measures what they give.
SEARCH_TERMS, MOST_SEARCHES = 4e8, 8  # one round's terms, over all the searches of a small input
MORE_ROWS = 5  # times the sample
CENTRAL_ROWS, FEWEST_CENTRAL_ROWS = 640, 16  # candidates among them: in all, and for each cluster


def fit(dataset: Dataset, seeds: Seeds, method: Method) -> Fit:
    sample, metric = seeds.sample, dataset.metric
    warn_if_slow(sample)
    searches = [Medoids(sample, indices, metric) for indices in _starts(seeds, method)]
    ends = [swap_eagerly(medoids, method.max_iter) for medoids in searches]
    medoids, (rounds, converged) = min(zip(searches, ends, strict=True), key=lambda s: s[0].cost)
    if not sample.is_complete and not method.sample_size:
        rows = sample.rows[medoids.indices]
        sample = dataset.sample(MORE_ROWS * len(sample)).in_canonical_order()
        medoids = Medoids(sample, sample.indices_of(rows), metric)
        _swap_central_rows(medoids, method.max_iter)
    found = on_all_rows(dataset, sample, medoids.indices, method.max_iter)
    converged &= found.converged
    return replace(found, iterations=rounds + found.iterations, converged=converged)


def swap_eagerly(medoids: Medoids, max_rounds: int) -> tuple[int, bool]:
    batches = _batches(np.arange(len(medoids.points)))
    quiet = 0  # batches since the last swap
    for number in range(1, max_rounds + 1):
        for candidates in watch.track(batches, f"Swaps, round {number}"):
            quiet = 1 if _swap_while_it_helps(medoids, candidates) else quiet + 1
            if quiet == len(batches):
                return number, True
    return max_rounds, False


def _starts(seeds: Seeds, method: Method) -> list[Ints]:
    """Return the seeds, and where searches are cheap also some random rows to start from."""
    sample, indices = seeds.sample, np.asarray(seeds.indices)
    terms = len(sample) ** 2 * (sample.points.shape[1] + PAIR_TERMS)
    count = min(int(SEARCH_TERMS / terms), MOST_SEARCHES) if method.polish else 1
    rng = np.random.default_rng(method.random_state)
    others = range(1, 1 if method.effort == "quick" else count)
    return [indices, *(draw_indices(sample.weights, len(indices), rng) for _ in others)]


def _swap_central_rows(medoids: Medoids, max_rounds: int) -> None:
    for _ in watch.track(iter(range(max_rounds)), "Swaps on more rows"):
        before = medoids.cost
        for candidates in _batches(_central_rows(medoids)):
            _swap_while_it_helps(medoids, candidates)
        if medoids.cost >= before * (1 - WORTHWHILE):
            break


def _central_rows(medoids: Medoids) -> Ints:
    points, labels, k = medoids.points, medoids.ranks[0], len(medoids.indices)
    offsets = medoids.lengths[0]
    if not medoids.metric.is_matrix:
        means = group_means(points, medoids.weights, labels)[0]
        offsets = paired_rdists(points, means, labels, medoids.metric)
    each = max(CENTRAL_ROWS // k, FEWEST_CENTRAL_ROWS)
    return np.concatenate([rows[offsets[rows].argsort()[:each]] for rows in members_of(labels, k)])


def _batches(candidates: Ints) -> list[Ints]:
    return np.array_split(candidates, -(-len(candidates) // BATCH))


def _swap_while_it_helps(medoids: Medoids, candidates: Ints) -> bool:
    """Make the best swap among these candidates until none helps. Tell whether any did."""
    has_swapped = False
    while (changes := medoids.price(candidates)).any():
        candidate, medoid = divmod(int(changes.argmin()), changes.shape[1])
        medoids.swap(medoid, candidates[candidate])
        has_swapped = True
    return has_swapped
