"""Prim-sample seeding: of many draws of K rows, the one whose tree is heaviest yet even.

A heavy tree means that the rows are far apart, and an even one that no outlier made it heavy.
O(draws · K²).
"""

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.kernels.metrics import Metric
from mstcluster.points.sample import Sample
from mstcluster.seeding.proposal import Proposal
from mstcluster.seeding.random_rows import draw_indices
from mstcluster.settings.method import Method
from mstcluster.tree.build import spanning_tree


def propose(sample: Sample, k: int, method: Method, metric: Metric) -> Proposal:
    rng = np.random.default_rng(method.random_state)
    draws = [draw_indices(sample.weights, k, rng) for _ in range(method.draws)]
    trees = [spanning_tree(sample.points[indices], metric, "prim").lengths for indices in draws]
    variations = np.array([_variation(lengths) for lengths in trees])
    even = variations <= method.max_variation
    weights = np.array([lengths.sum() for lengths in trees])
    best = np.where(even, weights, -1).argmax() if even.any() else variations.argmin()
    return Proposal(draws[best])


def _variation(lengths: Floats) -> float:
    return float(lengths.std() / lengths.mean()) if lengths.any() else 0.0
