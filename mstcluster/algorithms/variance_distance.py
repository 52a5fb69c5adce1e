"""Variance-distance K-means: exact medoids in place of means, with half-distance pruning."""

import numpy as np

from mstcluster.algorithms.alternation import alternate
from mstcluster.algorithms.fit import Fit
from mstcluster.points.dataset import Dataset
from mstcluster.seeding.seeds import Seeds
from mstcluster.settings.method import Method


def fit(dataset: Dataset, seeds: Seeds, method: Method) -> Fit:
    return alternate(dataset, seeds.sample.rows[np.asarray(seeds.indices)], method.max_iter)
