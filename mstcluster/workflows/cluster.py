"""`cluster`: seed, fit, number and score."""

from dataclasses import dataclass

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats, Ints
from mstcluster.data.dataset import Dataset
from mstcluster.errors import UserError, quoted
from mstcluster.kernels.metrics import EUCLIDEAN, MANHATTAN
from mstcluster.methods import ALGORITHMS
from mstcluster.scores.agreement import agreement
from mstcluster.scores.error import Tally, explained_variance, tally
from mstcluster.scores.silhouette import Silhouette, silhouette
from mstcluster.seeding.seeds import Seeds, choose_seeds
from mstcluster.settings import Gates, Method
from mstcluster.workflows.elbow import Elbow, elbow
from mstcluster.workflows.gates import Check
from mstcluster.workflows.load import Loaded, center_values
from mstcluster.workflows.model import Model
from mstcluster.workflows.numbering import Match, largest_first, match_numbers, require_comparable


@dataclass(frozen=True)
class Clustering:
    """Arrays by cluster are in the order of the fit. `numbers` gives what users see."""

    loaded: Loaded
    method: Method
    choice: Elbow | None  # if K was not given
    seeds: Seeds | None
    fit: Fit
    evaluations: int
    tally: Tally
    values: Floats  # the centers in the user's units
    numbers: Ints
    match: Match | None
    explained: float | None
    silhouette: Silhouette
    ari: float | None


def cluster(
    loaded: Loaded,
    k: int | None,
    method: Method,
    starts: Floats | None = None,
    earlier: Model | None = None,
) -> Clustering:
    dataset, choice = loaded.dataset, None
    if earlier:
        require_comparable(dataset.preparation, earlier)
    if starts is not None and k not in (None, len(starts)):
        raise UserError(f"--init-file has {len(starts)} centers, but -k is {k}. Leave out -k.")
    if starts is not None:
        k = len(starts)
    elif earlier and not k:
        k = len(earlier.centers)
    if not k and method.init:
        choice = elbow(loaded, 1, None, method.sample_size, with_silhouettes=False)
        k = choice.suggested
    seeds, fit, evaluations = run_method(dataset, k or 0, method, starts)
    if not fit.converged:
        watch.warn(f"Not converged after --max-iter {method.max_iter}. Raise it.")
    with watch.stage("score"):
        counts = tally(dataset, fit.labels, fit.centers)
        values = center_values(dataset, fit.centers, fit.center_rows)
        numbers, match = largest_first(counts.weights, fit.centers), None
        if earlier:
            numbers, match = match_numbers(values, dataset.preparation, numbers, earlier)
        _suggest_logs(dataset, fit, counts)
        return Clustering(
            loaded,
            method,
            choice,
            seeds,
            fit,
            evaluations,
            counts,
            values,
            numbers,
            match,
            explained_variance(dataset, counts.sse),
            silhouette(dataset, fit.labels),
            agreement(dataset, fit.labels, loaded.truth) if loaded.truth else None,
        )


def run_method(
    dataset: Dataset, k: int, method: Method, starts: Floats | None = None
) -> tuple[Seeds | None, Fit, int]:
    """The seeds, the fit, and how many distances the fit measured."""
    algorithm = ALGORITHMS[method.algorithm].load()
    with watch.stage("seed"):
        seeds = choose_seeds(dataset, k, method, starts) if method.init else None
    before = watch.distances_counted()
    with watch.stage("fit"):
        fit = algorithm.fit(dataset, seeds, method)
    return seeds, fit, watch.distances_counted() - before


def apply_gates(clustering: Clustering, gates: Gates) -> list[Check]:
    checks, sizes = [], clustering.tally.sizes
    if gates.min_silhouette is not None:
        checks.append(Check("silhouette", clustering.silhouette.value, gates.min_silhouette, True))
    if gates.min_size is not None:
        smallest = sizes.min() / sizes.sum() if gates.min_size < 1 else int(sizes.min())
        detail = f"Cluster {clustering.numbers[sizes.argmin()]} is the smallest."
        checks.append(Check("size", smallest, gates.min_size, True, detail))
    return checks


def _suggest_logs(dataset: Dataset, fit: Fit, counts: Tally) -> None:
    """A tail decides the result if it holds most of its column's variance and a cluster."""
    recipe = dataset.preparation
    if dataset.metric not in (EUCLIDEAN, MANHATTAN) or dataset.rows_used < 100:
        return
    moments, small = dataset.moments, counts.weights < 0.05 * counts.weights.sum()
    far_out = (fit.centers[small] > moments.mean + 3 * moments.deviation).any(axis=0)
    sample = dataset.sample(5000)
    starts = np.cumsum([0, *(feature.width for feature in recipe.features)])
    for feature, column in zip(recipe.features, starts, strict=False):
        if not far_out[column] or feature.log or feature.levels or feature.size:
            continue
        values = sample.points[:, column]
        order = values.argsort()[::-1]
        tail = order[np.cumsum(sample.weights[order]) <= 0.02 * moments.weight]
        errors = sample.weights * (values - moments.mean[column]) ** 2
        lowest = moments.extent.low[column] * recipe.factor[column] + recipe.shift[column]
        if errors[tail].sum() > 0.55 * errors.sum() and lowest >= -1e-9 * recipe.factor[column]:
            watch.warn(
                f"The long tail of {quoted(feature.name)} shapes these clusters. Try it with --log."
            )
