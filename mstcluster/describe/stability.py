"""How well each cluster survives a refit on resampled rows (Hennig, 2007).

A cluster's stability is its Jaccard index with the refit's cluster that matches it best, on the
rows that were drawn, averaged over the draws.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.run import run_method
from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.errors import UserError
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.points.sample import Sample
from mstcluster.settings.method import Method
from mstcluster.threads import stream_in_threads

STABLE = 0.75
WORDS = ((0.85, "very stable"), (STABLE, "stable"), (0.6, "loose"), (0.0, "unstable"))
DRAWS = 20
MEANS_ROWS, OTHER_ROWS = 10_000, 3000

Refit = Callable[[Floats, Floats], dict[int, Ints]]  # points and weights to labels, for each K


def cluster_stability(
    dataset: Dataset, labels: Labels, k: int, method: Method, starts: Floats | None
) -> Floats:
    """The refits use the same method, on the sample."""
    rows = MEANS_ROWS if method.algorithm == "kmeans" and not method.trim else OTHER_ROWS
    sample, known = dataset.labelled_sample(max(rows, 30 * k), labels)
    known = known[sample.hashes.argsort()]
    sample, again = sample.in_canonical_order(), replace(method, rough_sizes=True)

    def refit(points: Floats, weights: Floats) -> dict[int, Ints]:
        weights = weights * (dataset.moments.weight / weights.sum())
        try:
            with watch.watching(watch.Watch()):
                drawn = Dataset.of(points, weights, dataset.metric)
                run = run_method(
                    drawn, k if starts is not None else min(k, len(points)), again, starts
                )
        except UserError:  # such as size limits that the drawn rows cannot meet
            return {}
        return {k: run.fit.labels.whole}

    return stabilities(sample, {k: known}, refit, DRAWS)[k]


def stabilities(
    sample: Sample, labellings: dict[int, Ints], refit: Refit, draws: int
) -> dict[int, Floats]:
    """For each labelling of the sample, by cluster. NaN for a cluster that no draw meets."""

    def one_draw(number: int) -> dict[int, Floats]:
        repeats = np.random.default_rng(number).poisson(sample.copies)
        drawn = np.flatnonzero(repeats)
        weights = (sample.weights * repeats / sample.copies)[drawn]
        found = refit(sample.points[drawn], weights) if len(drawn) else {}
        return {
            k: best_jaccard(labels[drawn], found[k], weights, k)
            if k in found
            else np.full(k, np.nan)
            for k, labels in labellings.items()
        }

    results = list(watch.track(stream_in_threads(one_draw, range(draws)), "Resampling", draws))
    return {k: _mean_known(np.array([result[k] for result in results])) for k in labellings}


def best_jaccard(labels: Ints, others: Ints, weights: Floats, k: int) -> Floats:
    pairs, cell = np.unique(labels << 32 | others, return_inverse=True)
    ours, theirs, shared = pairs >> 32, pairs & 0xFFFFFFFF, sum_by(cell, weights)
    either = sum_by(labels, weights)[ours] + sum_by(others, weights)[theirs] - shared
    best = np.full(k, np.nan)
    np.fmax.at(best, ours, shared / either)
    return best.clip(max=1)


def in_words(stability: float) -> str:
    return next(
        (word for least, word in WORDS if round(stability, 2) >= least), "too small to tell"
    )


def _mean_known(values: Floats) -> Floats:
    counts = (~np.isnan(values)).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(counts, counts, np.nan)
