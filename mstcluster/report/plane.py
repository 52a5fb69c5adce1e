"""Points on a page: in their own units if there are two features, else by principal components."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.features.feature import value_names
from mstcluster.features.recipe import Recipe
from mstcluster.points.sample import Sample
from mstcluster.wording import shortened


@dataclass(frozen=True)
class Plane:
    project: Callable[[Floats], Floats]
    labels: tuple[str, str]
    logs: tuple[bool, ...] = (False, False)
    aspect: float | None = None  # on a map, how much longer a degree is northward than eastward


def plane_for(recipe: Recipe, sample: Sample) -> Plane:
    names = value_names(recipe.features)
    if recipe.metric.is_geographic:
        return _map(recipe, sample)
    if len(names) > 2 or recipe.metric.is_matrix:
        return _principal_plane(sample, [] if recipe.metric.is_matrix else names)
    logs = tuple(feature.log for feature in recipe.features for _ in range(feature.width))
    if len(names) == 2:
        return Plane(recipe.to_units, (names[0], names[1]), logs)

    def scattered(points: Floats) -> Floats:
        jitter = np.random.default_rng(0).uniform(-1, 1, len(points)) * (len(points) == len(sample))
        return np.column_stack([recipe.to_units(points), jitter])

    return Plane(scattered, (names[0], "spread at random"), (*logs, False))


def _map(recipe: Recipe, sample: Sample) -> Plane:
    """Make a map whose longitudes run on past 180, so that no country splits at the date line."""
    latitudes, longitudes = recipe.to_units(sample.points).T
    around = np.sort(longitudes)
    steps = np.diff(around, append=around[0] + 360)
    west = -180 if steps[-1] > steps.max() / 2 else around[steps.argmax()] + steps.max() / 2 - 360

    def project(points: Floats) -> Floats:
        north, east = recipe.to_units(points).T
        return np.column_stack([(east - west) % 360 + west, north])

    aspect = 1 / max(np.cos(np.radians(np.median(latitudes))), 0.2)
    return Plane(project, (recipe.names[1], recipe.names[0]), aspect=aspect)


def _principal_plane(sample: Sample, names: list[str]) -> Plane:
    """Project on two principal components. No `names` means a matrix, led by row positions."""
    few = sample.thinned(max(4_000_000 // sample.points.shape[1] ** 2, 1000))
    skip = int(not names)
    mean = np.average(few.points[:, skip:], axis=0, weights=few.weights)
    centered = (few.points[:, skip:] - mean) * np.sqrt(few.weights)[:, None]
    _, strengths, axes = np.linalg.svd(np.pad(centered, ((0, 1), (0, 0))), full_matrices=False)
    axes = np.array([axis * np.sign(axis[np.abs(axis).argmax()]) for axis in axes[:2]])
    shares = strengths**2 / (strengths @ strengths or 1)
    first, second = (
        f"{_behind(axes[n], names)}component {n + 1}, {shares[n]:.0%} of the variance"
        for n in range(2)
    )
    return Plane(lambda points: (points[:, skip:] - mean) @ axes.T, (first, second))


def _behind(axis: Floats, names: list[str]) -> str:
    """Name the columns that weigh most in an axis, if a few do."""
    leading = [n for n in np.argsort(-np.abs(axis))[:3] if abs(axis[n]) > np.abs(axis).max() / 2]
    if not names or axis[leading] @ axis[leading] < 0.1:
        return ""
    words = [f"{'more' if axis[n] > 0 else 'less'} {shortened(names[n], 20)}" for n in leading]
    return ", ".join(words if sum(map(len, words)) < 50 else words[:2]) + "\n"
