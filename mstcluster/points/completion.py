"""Filling gaps by regression on the other columns, for the steps that compare rows with rows.

A row's gaps take the values that make it most likely under one Gaussian. They are found one column
at a time (Gauss-Seidel), which needs no separate regression for each pattern of gaps.
"""

from dataclasses import dataclass, replace

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.points.moments import Moments
from mstcluster.points.sample import Sample

MOST_COLUMNS = 300  # beyond this a gap takes its column's mean, and matters little
ROUNDS, SWEEPS = 3, 4
RIDGE = 0.02
LEARNED_ROWS = 5000


@dataclass(frozen=True)
class Completion:
    moments: Moments
    slopes: Floats | None  # row j predicts standardised column j from the others

    @classmethod
    def learn(cls, sample: Sample, moments: Moments) -> "Completion":
        completion, sample = cls(moments, None), sample.thinned(LEARNED_ROWS)
        columns, shares = sample.points.shape[1], sample.weights / sample.weights.sum()
        for _ in range(ROUNDS if columns <= MOST_COLUMNS else 0):
            scores = completion._scores(sample.points)
            precision = np.linalg.inv((scores.T * shares) @ scores + RIDGE * np.eye(columns))
            slopes = np.eye(columns) - precision / precision.diagonal()[:, None]
            completion = replace(completion, slopes=slopes)
        return completion

    def apply(self, points: Floats) -> Floats:
        moments = self.moments
        guesses = moments.mean + self._scores(points) * moments.deviation
        return np.where(
            np.isnan(points), guesses.clip(moments.extent.low, moments.extent.high), points
        )

    def _scores(self, points: Floats) -> Floats:
        deviation, gaps = self.moments.deviation, np.isnan(points)
        scores = np.where(gaps, 0, points - self.moments.mean) / np.where(deviation, deviation, 1)
        if self.slopes is not None:
            lacking = [(n, np.flatnonzero(gaps[:, n])) for n in np.flatnonzero(gaps.any(axis=0))]
            for column, rows in lacking * SWEEPS:
                # Unlike a matrix product, this treats a row alike wherever it stands.
                scores[rows, column] = np.einsum("ij,j->i", scores[rows], self.slopes[column])
        return scores
