"""The metrics. Kernels compare *rdists*, which rise with distance and need no square root.

The word is scikit-learn's, for a reduced distance. It is the squared distance for Euclid, and the
squared chord for cosine and geo points, which lie on a sphere. A precomputed point is its row of
the matrix with its own position in front, so that any subset of points is an ordinary array.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.settings.catalog import METRIC_INFO, MetricInfo

SQUARED, ABSOLUTE, LOOKUP = range(3)  # how a kernel computes an rdist

EARTH_RADIUS_KM = 6371.0088


@dataclass(frozen=True, kw_only=True)
class Metric(MetricInfo):
    code: int
    lengths: Callable[[Floats], Floats]  # rdists to distances, in place
    radius: float | None = None  # of the sphere that holds the points

    def __reduce__(self) -> str:
        """Pickle by name, so that `is` holds on a Dask worker too."""
        return self.name.upper()

    def project(self, means: Floats) -> Floats:
        """Move means onto the metric's sphere, if it has one, since centers must lie there."""
        if self.radius is None:
            return means
        if self.is_centered:
            means = means - means.mean(axis=1, keepdims=True)
        norms = np.sqrt(np.einsum("ij,ij->i", means, means))[:, None]
        if not norms.all():  # every direction is as near to the origin as any other
            means = np.where(norms, means, np.eye(1, means.shape[1]))
            norms = np.where(norms, norms, 1)
        return means / norms * self.radius


def _root(rdists: Floats) -> Floats:
    return np.sqrt(rdists, out=rdists)


def _same(rdists: Floats) -> Floats:
    return rdists


def _one_minus_cosine(rdists: Floats) -> Floats:
    return np.multiply(rdists, 0.5, out=rdists)


def _great_circle(rdists: Floats) -> Floats:
    diameter = 2 * EARTH_RADIUS_KM
    return np.multiply(np.arcsin(np.minimum(_root(rdists) / diameter, 1)), diameter, out=rdists)


EUCLIDEAN = Metric(**vars(METRIC_INFO["euclidean"]), code=SQUARED, lengths=_root)
MANHATTAN = Metric(**vars(METRIC_INFO["manhattan"]), code=ABSOLUTE, lengths=_same)
COSINE = Metric(**vars(METRIC_INFO["cosine"]), code=SQUARED, lengths=_one_minus_cosine, radius=1.0)
CORRELATION = replace(COSINE, **vars(METRIC_INFO["correlation"]))
GEO = replace(EUCLIDEAN, **vars(METRIC_INFO["geo"]), lengths=_great_circle, radius=EARTH_RADIUS_KM)
PRECOMPUTED = Metric(**vars(METRIC_INFO["precomputed"]), code=LOOKUP, lengths=_same)

METRICS = {m.name: m for m in (EUCLIDEAN, MANHATTAN, COSINE, CORRELATION, GEO, PRECOMPUTED)}
