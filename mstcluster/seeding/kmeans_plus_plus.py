"""The k-means++ baseline, in its greedy form: of a few rows drawn by squared distance, the best."""

import numpy as np

from mstcluster.kernels.distances import Targets
from mstcluster.kernels.metrics import Metric
from mstcluster.points.sample import Sample
from mstcluster.seeding.proposal import Proposal
from mstcluster.settings.method import Method


def propose(sample: Sample, k: int, method: Method, metric: Metric) -> Proposal:
    rng = np.random.default_rng(method.random_state)
    targets = Targets(sample.points, metric)
    indices: list[int] = []
    sq_nearest, odds = np.full(len(sample), np.inf), sample.weights.copy()
    for trials in [1] + [2 + int(np.log(k))] * (k - 1):
        if not odds.any():  # a matrix may put different rows at distance zero
            odds = sample.weights.copy()
        odds[indices] = 0
        tried = rng.choice(len(sample), trials, p=odds / odds.sum())
        outcomes = np.minimum(targets.lengths_from(sample.points[tried]) ** 2, sq_nearest)
        best = (outcomes @ sample.weights).argmin()
        indices.append(tried[best])
        sq_nearest = outcomes[best]
        odds = sq_nearest * sample.weights
    return Proposal(np.array(indices))
