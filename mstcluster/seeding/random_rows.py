"""The baseline: K different rows, drawn by weight."""

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.metrics import Metric
from mstcluster.points.sample import Sample
from mstcluster.seeding.proposal import Proposal
from mstcluster.settings.method import Method


def propose(sample: Sample, k: int, method: Method, metric: Metric) -> Proposal:
    return Proposal(draw_indices(sample.weights, k, np.random.default_rng(method.random_state)))


def draw_indices(weights: Floats, k: int, rng: np.random.Generator) -> Ints:
    return rng.choice(len(weights), k, replace=False, p=weights / weights.sum())
