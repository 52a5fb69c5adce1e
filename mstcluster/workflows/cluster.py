"""`cluster`: seed, fit, number and score."""

from dataclasses import dataclass

from mstcluster import watch
from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats
from mstcluster.data.dataset import Dataset
from mstcluster.errors import UserError
from mstcluster.methods import ALGORITHMS
from mstcluster.scores.agreement import agreement
from mstcluster.scores.error import Tally, explained_variance, tally
from mstcluster.scores.silhouette import Silhouette, silhouette
from mstcluster.seeding.seeds import Seeds, choose_seeds
from mstcluster.settings import Method
from mstcluster.workflows.centers import Centers, center_values
from mstcluster.workflows.elbow import Elbow, elbow
from mstcluster.workflows.load import Loaded
from mstcluster.workflows.model import Model
from mstcluster.workflows.numbering import Match, largest_first, match_numbers, require_comparable
from mstcluster.workflows.tails import suggest_logs


@dataclass(frozen=True)
class Clustering:
    loaded: Loaded
    method: Method
    choice: Elbow | None  # if K was not given
    seeds: Seeds | None
    fit: Fit
    evaluations: int
    tally: Tally
    centers: Centers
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
        suggest_logs(dataset, fit.centers, counts.weights)
        weights = counts.weights if loaded.weights else None
        return Clustering(
            loaded,
            method,
            choice,
            seeds,
            fit,
            evaluations,
            counts,
            Centers(dataset, numbers, counts.sizes, fit.centers, values, fit.center_rows, weights),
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
