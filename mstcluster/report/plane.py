"""Points on a page: in their own units if there are two features, else by principal components."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.features.feature import value_names
from mstcluster.features.preparation import Preparation
from mstcluster.points.sample import Sample


@dataclass(frozen=True)
class Plane:
    place: Callable[[Floats], Floats]
    labels: tuple[str, str]
    logs: tuple[bool, ...] = (False, False)


def plane_for(recipe: Preparation, sample: Sample) -> Plane:
    names = value_names(recipe.features)
    if recipe.metric.is_geographic:
        return Plane(lambda points: recipe.to_units(points)[:, ::-1], (names[1], names[0]))
    if len(names) > 2 or recipe.metric.is_matrix:
        return _principal_plane(sample, skip=int(recipe.metric.is_matrix))
    logs = tuple(feature.log for feature in recipe.features for _ in range(feature.width))
    if len(names) == 2:
        return Plane(recipe.to_units, (names[0], names[1]), logs)

    def scattered(points: Floats) -> Floats:
        jitter = np.random.default_rng(0).uniform(-1, 1, len(points)) * (len(points) == len(sample))
        return np.column_stack([recipe.to_units(points), jitter])

    return Plane(scattered, (names[0], "spread at random"), (*logs, False))


def _principal_plane(sample: Sample, skip: int) -> Plane:
    few = sample.thinned(max(4_000_000 // sample.points.shape[1] ** 2, 1000))
    mean = np.average(few.points[:, skip:], axis=0, weights=few.weights)
    centered = (few.points[:, skip:] - mean) * np.sqrt(few.weights)[:, None]
    _, strengths, axes = np.linalg.svd(np.pad(centered, ((0, 1), (0, 0))), full_matrices=False)
    shares = strengths**2 / (strengths @ strengths or 1)
    first, second = (f"principal component {n + 1} ({shares[n]:.0%} of variance)" for n in range(2))
    return Plane(lambda points: (points[:, skip:] - mean) @ axes[:2].T, (first, second))
