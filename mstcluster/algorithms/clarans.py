"""CLARANS: try random rows as medoids, take the first that helps, and stop after many that do not.

The first search starts from the seeds and each later one from random rows. The best is kept.
"""

from dataclasses import replace

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import Fit
from mstcluster.algorithms.swaps import BATCH, Medoids, on_all_rows, warn_if_slow
from mstcluster.points.dataset import Dataset
from mstcluster.seeding.random_rows import draw_indices
from mstcluster.seeding.seeds import Seeds
from mstcluster.settings.method import Method


def fit(dataset: Dataset, seeds: Seeds, method: Method) -> Fit:
    sample, indices = seeds.sample, np.asarray(seeds.indices)
    warn_if_slow(sample)
    rng = np.random.default_rng(method.random_state)
    # Ng and Han try 1.25% of all swaps, and at least 250. One row here prices K of them.
    max_tries = method.max_tries or max(250, len(sample) // 80)
    searches, swaps = [], 0
    for _ in watch.track(range(method.restarts), "CLARANS"):
        medoids = Medoids(sample, indices, dataset.metric)
        swaps += search(medoids, max_tries, rng)
        searches.append((medoids.cost, medoids.indices))
        indices = draw_indices(sample.weights, len(indices), rng)
    _, best = min(searches, key=lambda pair: pair[0])
    found = on_all_rows(dataset, sample, best, method.max_iter)
    return replace(found, iterations=swaps + found.iterations)


def search(medoids: Medoids, max_tries: int, rng: np.random.Generator) -> int:
    """Swap until `max_tries` candidates in a row have failed. Return the number of swaps."""
    swaps = failures = 0
    waiting = np.empty(0, np.int64)
    while failures < max_tries:
        if not len(waiting):
            waiting = rng.integers(len(medoids.points), size=BATCH)
        changes = medoids.price(waiting[: max_tries - failures])
        helpful = np.flatnonzero(changes.any(axis=1))
        tried = helpful[0] + 1 if len(helpful) else len(changes)
        failures += tried
        if len(helpful):
            medoids.swap(int(changes[tried - 1].argmin()), waiting[tried - 1])
            swaps, failures = swaps + 1, 0
        waiting = waiting[tried:]
    return swaps
