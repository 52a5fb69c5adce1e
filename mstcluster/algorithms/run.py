"""A whole method on a dataset: its seeding, then its algorithm."""

from dataclasses import replace

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats, sum_by
from mstcluster.errors import option
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.distinct import count_distinct
from mstcluster.kernels.lloyd import too_alike
from mstcluster.kernels.nearest import TIE_FACTOR
from mstcluster.points.dataset import Dataset, cluster_sizes
from mstcluster.seeding.seeds import choose_seeds
from mstcluster.settings.catalog import ALGORITHMS
from mstcluster.settings.method import Method


def run_method(dataset: Dataset, k: int, method: Method, starts: Floats | None = None) -> Fit:
    if method.trim:
        from mstcluster.algorithms.trimming import trimmed

        def solve(inner: Dataset, centers: Floats | None) -> Fit:
            polishes = method.polish and centers is None
            return _run(inner, k, replace(method, polish=polishes), centers)

        return trimmed(dataset, k, method.trim, solve, starts)
    fit = _run(dataset, k, method, starts)
    if method.limits_sizes:
        from mstcluster.algorithms.sizes import within_limits

        with watch.stage("fit"):
            return within_limits(dataset, fit, method)
    return fit


def _run(dataset: Dataset, k: int, method: Method, starts: Floats | None) -> Fit:
    algorithm = ALGORITHMS[method.algorithm].load()
    centers = ALGORITHMS[method.algorithm].centers
    with watch.stage("seed"):
        filled = dataset if centers == "means" else dataset.completed()
        seeds = choose_seeds(filled, k, method, starts) if method.init else None
    before = watch.distances_counted()
    with watch.stage("fit"):
        fit = algorithm.fit(filled, seeds, method)
        if centers == "rows" and not dataset.metric.is_matrix:
            fit = _as_a_model_labels(dataset, filled, fit)
        if centers and dataset.metric.is_angular:
            fit = _beyond_rounding(dataset, fit)
    return replace(fit, seeds=seeds, evaluations=watch.distances_counted() - before)


def _beyond_rounding(dataset: Dataset, fit: Fit) -> Fit:
    """Keep rounding from telling apart two centers that have the same direction.

    A row with gaps sees only some of a center's values, so those must be equal to tie.
    """
    k, centers = len(fit.centers), fit.centers.round(12) + 0
    if count_distinct(centers) < k:
        raise too_alike(k)
    if not dataset.moments.has_gaps:
        return fit
    labels = dataset.nearest(centers)
    if not cluster_sizes(labels, k).all():
        raise too_alike(k)
    return replace(fit, labels=labels, centers=centers)


def _as_a_model_labels(dataset: Dataset, filled: Dataset, fit: Fit) -> Fit:
    """Label the rows by the values that they really have.

    A medoid with gaps may then lose even its own row. It gives way to the row that gains most.
    """
    whole, points, metric = dataset.whole, filled.whole.points, dataset.metric
    centers, medoids = fit.centers.copy(), np.array(fit.center_rows)
    labels = fit.labels if filled is dataset else dataset.nearest(centers)
    while not (loads := sum_by(labels.whole, whole.weights, len(centers))).all():
        gains = paired_rdists(whole.points, centers, labels.whole, metric)
        gains -= TIE_FACTOR**2 * paired_rdists(whole.points, points, np.arange(len(points)), metric)
        gains *= whole.weights > 0
        if gains.max() <= 0:
            raise too_alike(len(centers))
        best = np.flatnonzero(gains == gains.max())
        best = best[np.lexsort(points[best].T)[:1]]  # whatever the order of the rows
        centers[loads.argmin()], medoids[loads.argmin()] = points[best[0]], whole.rows_at(best)[0]
        labels = dataset.nearest(centers)
    return replace(fit, labels=labels, centers=centers, center_rows=medoids)


def warn_if_unfinished(fit: Fit, method: Method) -> None:
    if not fit.converged:
        watch.warn(f"Not converged after {option('max_iter', method.max_iter)}. Raise it.")
