"""A whole method on a dataset: its seeding, then its algorithm."""

from dataclasses import dataclass, replace

from mstcluster import watch
from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats
from mstcluster.errors import option
from mstcluster.points.dataset import Dataset
from mstcluster.seeding.seeds import Seeds, choose_seeds
from mstcluster.settings.catalog import ALGORITHMS
from mstcluster.settings.method import Method


@dataclass(frozen=True)
class Run:
    seeds: Seeds | None
    fit: Fit
    evaluations: int  # the distances that the fit measured


def run_method(dataset: Dataset, k: int, method: Method, starts: Floats | None = None) -> Run:
    algorithm, centers = ALGORITHMS[method.algorithm].load(), ALGORITHMS[method.algorithm].centers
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
