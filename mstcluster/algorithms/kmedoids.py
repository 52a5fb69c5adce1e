"""K-Medoids by eager swaps: go round the rows, swapping whenever that lowers the total distance.

O(n²) a round on the sample, with no distance matrix. It ends when a whole round finds no swap.
"""

from dataclasses import replace

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import Fit
from mstcluster.algorithms.swaps import BATCH, Medoids, on_all_rows, warn_if_slow
from mstcluster.points.dataset import Dataset
from mstcluster.seeding.seeds import Seeds
from mstcluster.settings.method import Method


def fit(dataset: Dataset, seeds: Seeds, method: Method) -> Fit:
    warn_if_slow(seeds.sample)
    medoids = Medoids(seeds.sample, np.asarray(seeds.places), dataset.metric)
    rounds, converged = swap_eagerly(medoids, method.max_iter)
    found = on_all_rows(dataset, seeds.sample, medoids.places, method.max_iter)
    return replace(
        found, iterations=rounds + found.iterations, converged=converged and found.converged
    )


def swap_eagerly(medoids: Medoids, max_rounds: int) -> tuple[int, bool]:
    batches = np.array_split(np.arange(len(medoids.points)), -(-len(medoids.points) // BATCH))
    quiet = 0  # batches since the last swap
    for number in range(1, max_rounds + 1):
        for candidates in watch.track(batches, f"Swaps, round {number}"):
            quiet += 1
            while (changes := medoids.price(candidates)).any():
                candidate, medoid = divmod(int(changes.argmin()), changes.shape[1])
                medoids.swap(medoid, candidates[candidate])
                quiet = 1
            if quiet == len(batches):
                return number, True
    return max_rounds, False
