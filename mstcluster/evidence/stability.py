"""How well each cluster survives a refit on resampled rows (Hennig, 2007).

A cluster's stability is its Jaccard index with the refit's cluster that matches it best, on the
rows that were drawn, averaged over the draws.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.run import run_method
from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.errors import UserError
from mstcluster.evidence.curve import TOLERANCE
from mstcluster.kernels.nearest import nearest_centers
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.points.sample import Sample
from mstcluster.seeding.mst import rough_pieces
from mstcluster.seeding.polish import EFFORTS, polish
from mstcluster.seeding.settle import Settler
from mstcluster.settings.method import Method
from mstcluster.threads import stream_in_threads

# The grades' thresholds are Hennig's. The rest are our own choices, which bound the time.
STABLE = 0.75
DRAWS = 20  # of resampled rows
MOST_SEARCHED = 12  # clusters; among more, the tree of each draw is rival enough
ROWS, ROWS_A_CLUSTER = 3000, 30  # of the sample that is drawn from

Refit = Callable[[Sample], Ints]


class Grade(StrEnum):
    VERY_STABLE = "very stable"
    STABLE = "stable"
    LOOSE = "loose"
    UNSTABLE = "unstable"
    UNKNOWN = "too small to tell"

    @classmethod
    def of(cls, stability: float) -> "Grade":
        floors = {cls.VERY_STABLE: 0.85, cls.STABLE: STABLE, cls.LOOSE: 0.6, cls.UNSTABLE: 0}
        reached = (grade for grade, floor in floors.items() if round(stability, 2) >= floor)
        return next(reached, cls.UNKNOWN)


def cluster_stability(
    dataset: Dataset, labels: Labels, centers: Floats, method: Method, starts: Floats | None
) -> Floats:
    k = len(centers)
    if method.is_default_search and starts is None:
        return stability_of_means(dataset, centers, method.effort)
    sample, known = dataset.labelled_sample(max(ROWS, ROWS_A_CLUSTER * k), labels)
    again = replace(method, rough_sizes=True)

    def refit(drawn: Sample) -> Ints:
        weights = drawn.weights * (dataset.moments.weight / drawn.weights.sum())
        rows = Dataset.of(drawn.points, weights, dataset.metric)
        most = min(k, len(drawn)) if starts is None else k
        return run_method(rows, most, again, starts).labels.whole

    return _stability(sample.in_canonical_order(), known[sample.hashes.argsort()], k, refit)


def stability_of_means(dataset: Dataset, centers: Floats, effort: str) -> Floats:
    """Measure stability under the default method, quickly enough for `elbow` to ask at many K.

    The search for rival solutions is made once. A refit settles from each of them, from the fit's
    own centers and from a tree of the drawn rows, and keeps the best.
    """
    k, metric = len(centers), dataset.metric
    sample = dataset.sample(max(ROWS, ROWS_A_CLUSTER * k)).in_canonical_order()
    search = EFFORTS["quick" if effort == "quick" or k > MOST_SEARCHED else "normal"]
    rivals = []
    with suppress(UserError):  # the rows are too alike
        settler = Settler(sample.points, sample.weights, metric)
        rivals = polish(settler, centers, search, is_sample=True)

    def refit(drawn: Sample) -> Ints:
        if len(drawn) <= k:
            return np.arange(len(drawn))
        settler = Settler(drawn.points, drawn.weights, metric)
        fresh = rough_pieces(drawn, k, k, metric, "quick").centers(k)
        starts = [*(rival.centers for rival in rivals), fresh]
        return min((settler.settle(c, TOLERANCE) for c in starts), key=lambda s: s.sse).labels

    return _stability(sample, nearest_centers(sample.points, centers, metric), k, refit)


def _stability(sample: Sample, labels: Ints, k: int, refit: Refit) -> Floats:
    """Return each cluster's mean Jaccard index over the draws, or NaN if no draw meets it."""

    def one_draw(number: int) -> Floats:
        repeats = np.random.default_rng(number).poisson(sample.copies)
        indices = np.flatnonzero(repeats)
        weights = sample.own_weights * repeats / sample.copies
        drawn = replace(sample, own_weights=weights).take(indices)
        # A draw may be unable to meet size limits, or to fill K clusters.
        with suppress(UserError), watch.watching(watch.Watch()):
            if len(indices):
                return best_jaccard(labels[indices], refit(drawn), drawn.weights, k)
        return np.full(k, np.nan)

    draws = watch.track(stream_in_threads(one_draw, range(DRAWS)), "Resampling", DRAWS)
    return _mean_known(np.array(list(draws)))


def best_jaccard(labels: Ints, others: Ints, weights: Floats, k: int) -> Floats:
    pairs, cell = np.unique(labels << 32 | others, return_inverse=True)
    ours, theirs, shared = pairs >> 32, pairs & 0xFFFFFFFF, sum_by(cell, weights)
    either = sum_by(labels, weights)[ours] + sum_by(others, weights)[theirs] - shared
    best = np.full(k, np.nan)
    np.fmax.at(best, ours, shared / either)
    return best.clip(max=1)


def _mean_known(values: Floats) -> Floats:
    counts = (~np.isnan(values)).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(counts, counts, np.nan)
