"""Trimmed clustering (Cuesta-Albertos, Gordaliza and Matrán, 1997): the farthest rows move nothing.

Fit the rows within reach of their centers, find the reach again, and repeat. A center that starts
among outliers would stay there, so the starts come from several guesses at which rows they are.
Rows are judged by their values without caps.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import Fit
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.distances import Targets
from mstcluster.kernels.metrics import Metric
from mstcluster.points.dataset import Dataset
from mstcluster.points.partition import Partition
from mstcluster.points.quantiles import column_quantiles, weighted_quantiles
from mstcluster.points.sample import Sample
from mstcluster.seeding.seeds import sample_for

Solve = Callable[[Dataset, Floats | None], Fit]  # from these centers, or from its own seeding

# Rules of thumb, which no benchmark has tuned.
ROUNDS = 30  # of refitting, at most
GUESS_ROWS, GUESS_ROWS_A_CLUSTER = 3000, 30  # of the sample on which starts are guessed


def trimmed(dataset: Dataset, k: int, share: float, solve: Solve, starts: Floats | None) -> Fit:
    if starts is None:
        rows = max(GUESS_ROWS, GUESS_ROWS_A_CLUSTER * k)
        sample = sample_for(dataset, k, rows).in_canonical_order()
        starts = _robust_starts(_uncapped(dataset, sample), sample, k, share, solve)
        if dataset.metric.is_columnwise:  # back within the caps, even where no row will move one
            starts = starts.clip(dataset.moments.extent.low, dataset.moments.extent.high)
    return _concentrate(dataset, starts, share, solve)[0]


def _concentrate(
    dataset: Dataset, centers: Floats, share: float, solve: Solve
) -> tuple[Fit, float]:
    """Refit on the rows within reach until that stops helping. Return the fit and their error."""
    error, metric = np.inf, dataset.metric
    inner, reach, _ = _within_reach(dataset, centers, share)
    for _ in watch.track(iter(range(ROUNDS)), "Trimming"):
        fit, before = solve(inner, centers), error
        centers = fit.centers
        inner, reach, error = _within_reach(dataset, centers, share)
        if error >= before * (1 - 1e-5):
            break
    length = float(metric.lengths(np.array([reach]))[0])
    return replace(fit, reach=length), error


def _within_reach(dataset: Dataset, centers: Floats, share: float) -> tuple[Dataset, float, float]:
    """Take the weight off the farthest rows. Also return their least rdist, and the error."""
    measure = partial(_rdists, centers, dataset.metric)
    rdists = dataset.partitions.keep("Trimming", measure, dataset.nearest(centers))
    reach = float(column_quantiles(rdists, (1 - share,))[0, 0]) * (1 + 1e-12)
    error = rdists.add_up("Trimming", lambda p: p.weights @ np.minimum(p.points[:, 0], reach))
    error -= reach * share * dataset.moments.weight
    inner = dataset.partitions.keep("Trimming", partial(_inside, reach), rdists)
    return Dataset(inner, dataset.metric, dataset.size, dataset.salt), reach, error


def _rdists(centers: Floats, metric: Metric, partition: Partition, labels: Ints) -> Partition:
    return replace(partition, points=partition.real_rdists(centers, labels, metric)[:, None])


def _inside(reach: float, partition: Partition, rdists: Partition) -> Partition:
    return replace(partition, weights=partition.weights * (rdists.points[:, 0] <= reach))


def _uncapped(dataset: Dataset, sample: Sample) -> Dataset:
    order = sample.rows.argsort()
    fetch = partial(_real_points, sample.rows[order])
    real = np.concatenate(dataset.partitions.gather("Sampling", fetch))[order.argsort()]
    return Dataset.of(np.where(np.isnan(real), sample.points, real), sample.weights, dataset.metric)


def _real_points(rows: Ints, partition: Partition) -> Floats:
    return partition.real_points(partition.indices_of(rows))


def _robust_starts(dataset: Dataset, sample: Sample, k: int, share: float, solve: Solve) -> Floats:
    points, weights, metric = dataset.whole.points, sample.weights, dataset.metric

    def seeded_without(oddness: Floats, dropped: float) -> tuple[Fit, float]:
        limit = weighted_quantiles(oddness, weights, np.array((1 - dropped) * weights.sum()))
        is_kept = oddness <= max(limit, np.partition(oddness, k - 1)[k - 1])
        seeded = solve(Dataset.of(points, weights * is_kept, metric), None)
        return _concentrate(dataset, seeded.centers, share, solve)

    near, far = _room_needed(points, weights, metric, (min(share, 0.5 / k), 0.5))
    guesses = (near, share), (near, min(2 * share, 0.6)), (far, min(2 * share, 0.6)), (far, 0.0)
    return min((seeded_without(*guess) for guess in guesses), key=lambda t: t[1])[0].centers


def _room_needed(points: Floats, weights: Floats, metric: Metric, shares: tuple) -> Floats:
    """Return, for each share, the rdist around each point that holds that much of the weight."""
    running = np.cumsum(weights)
    marks = running.searchsorted((np.arange(500) + 0.5) / 500 * running[-1])
    ranks = [int(share * (len(marks) - 1)) + 1 for share in shares]
    found = Targets(points[marks], metric).map_blocks(
        points, lambda rdists, _: np.sort(rdists, axis=1)[:, ranks], rdists=True
    )
    return np.concatenate(found).T
