"""A whole method on a dataset: its seeding, then its algorithm."""

from dataclasses import replace

from mstcluster import watch
from mstcluster.algorithms.fit import Fit, Run
from mstcluster.arrays import Floats
from mstcluster.errors import option
from mstcluster.points.dataset import Dataset
from mstcluster.seeding.seeds import choose_seeds
from mstcluster.settings.catalog import ALGORITHMS
from mstcluster.settings.method import Method


def run_method(dataset: Dataset, k: int, method: Method, starts: Floats | None = None) -> Run:
    if method.trim:
        from mstcluster.algorithms.trimming import trimmed

        def solve(inner: Dataset, centers: Floats | None) -> Run:
            return _run(
                inner, k, replace(method, polish=method.polish and centers is None), centers
            )

        return trimmed(dataset, k, method.trim, solve, starts)
    run = _run(dataset, k, method, starts)
    if method.limits_sizes:
        from mstcluster.algorithms.sizes import within_limits

        with watch.stage("fit"):
            return replace(run, fit=within_limits(dataset, run.fit, method))
    return run


def _run(dataset: Dataset, k: int, method: Method, starts: Floats | None) -> Run:
    algorithm = ALGORITHMS[method.algorithm].load()
    centers = ALGORITHMS[method.algorithm].centers
    with watch.stage("seed"):
        whole = dataset if centers == "means" else dataset.completed()
        seeds = choose_seeds(whole, k, method, starts) if method.init else None
    before = watch.distances_counted()
    with watch.stage("fit"):
        fit = algorithm.fit(whole, seeds, method)
        if centers and whole is not dataset:  # as a model will label the rows that have gaps
            fit = replace(fit, labels=dataset.nearest(fit.centers))
    return Run(seeds, fit, watch.distances_counted() - before)


def warn_if_unfinished(fit: Fit, method: Method) -> None:
    if not fit.converged:
        watch.warn(f"Not converged after {option('max_iter', method.max_iter)}. Raise it.")
