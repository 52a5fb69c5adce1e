"""Clustering a bare array, as the estimators do: no table, no scaling, no scores."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import largest_first
from mstcluster.algorithms.run import run_method
from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.errors import UserError
from mstcluster.jobs.rules import method_from
from mstcluster.kernels.distances import Targets, paired_rdists
from mstcluster.kernels.metrics import METRICS, Metric
from mstcluster.library.context import PythonWatch
from mstcluster.points.dataset import Dataset
from mstcluster.points.matrix import matrix_points
from mstcluster.resources import available_cores
from mstcluster.settings.declare import Given
from mstcluster.settings.limits import LARGEST_COORDINATE, SMALLEST_SPREAD, WEIGHT_RANGE
from mstcluster.threads import in_threads, openmp_limit, spans, using_threads


@dataclass(frozen=True)
class ArrayFit:
    labels: Ints
    centers: Floats
    center_rows: Ints | None  # where the centers are rows
    error: float  # the weighted sum of what the algorithm minimises
    iterations: int


@contextmanager
def running() -> Iterator[None]:
    cores = available_cores()
    with watch.watching(PythonWatch()), using_threads(min(openmp_limit() or cores, cores)):
        yield


def as_points(values: np.ndarray, metric: str) -> Floats:
    """Lay an array out for the kernels, on the metric's sphere if any. It is never changed."""
    if values.dtype == np.float64 and values.flags.carray:
        points = np.asarray(values)
    else:
        points = np.empty(values.shape)
        blocks = spans(len(values), (1 << 17) // values.shape[1])
        in_threads(lambda span: np.copyto(points[span], values[span]), blocks)
    return METRICS[metric].project(points)


def dataset_of(values: np.ndarray, weights: Floats, metric: str, salt: int) -> Dataset:
    points, used = as_points(values, metric), weights[weights != 0]
    if len(used) and not WEIGHT_RANGE[0] <= used.min() <= used.max() <= WEIGHT_RANGE[1]:
        raise UserError("Each sample_weight must be 0, or from {:g} to {:g}.".format(*WEIGHT_RANGE))
    if METRICS[metric].is_matrix:
        points = matrix_points(points)
    dataset = Dataset.of(points, weights, METRICS[metric], salt)
    low, high = dataset.moments.extent.low, dataset.moments.extent.high
    if max(high.max(), -low.min()) > LARGEST_COORDINATE or 0 < (high - low).max() < SMALLEST_SPREAD:
        raise UserError("The squares of the distances in X are beyond a float. Scale it first.")
    return dataset


def cluster_points(
    dataset: Dataset, k: int, given: Given, starts: Floats | None = None, **stopping: Any
) -> ArrayFit:
    """Fit an array, with `stopping` overriding fields of the method.

    Clusters are numbered largest first, or in the order of any `starts`.
    """
    method = replace(method_from(given, dataset.metric), **stopping)
    fit = run_method(dataset, k, method, starts)
    labels, whole = fit.labels.whole, dataset.whole
    order, centers = np.arange(k), fit.centers
    if starts is None:
        numbers = largest_first(sum_by(labels, whole.weights, k), fit.centers)
        order, centers = numbers.argsort(), centers[numbers.argsort()]
        # Searching again sends a tie to the lowest center of the new order, as `predict` will.
        is_tree = method.algorithm == "tree"
        labels = numbers[labels] if is_tree else dataset.nearest(centers).whole
    squared = fit.center_rows is None  # medoids minimise plain distances
    error = total_error(whole.points, whole.weights, centers, labels, dataset.metric, squared)
    rows = None if fit.center_rows is None else fit.center_rows[order]
    return ArrayFit(labels, centers, rows, error, fit.iterations)


def total_error(
    points: Floats,
    weights: Floats,
    centers: Floats,
    labels: Ints,
    metric: Metric,
    squared: bool = True,
) -> float:
    rdists = paired_rdists(points, centers, labels, metric)
    return float(weights @ (rdists if squared else metric.lengths(rdists)))


def distances(values: np.ndarray, centers: Floats, metric: str) -> np.ndarray:
    """Return the distance from each row to each center, in the rows' own precision."""
    targets = Targets(centers, METRICS[metric])
    found = np.empty((len(values), len(centers)), values.dtype)

    def measure(span: slice) -> None:
        found[span] = targets.lengths_from(as_points(values[span], metric))

    in_threads(measure, spans(len(values), max((1 << 17) // max(centers.shape), 32)))
    return found
