"""K-Means with limits on each cluster's size: Lloyd's loop around the cheapest allotment.

Centers and prices are found on a small sample, from several starts, and carried to ever larger
ones. By the time that all rows take part, few have to move.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from mstcluster.algorithms.fit import Fit
from mstcluster.algorithms.sizes.allotment import Allotment, allot, rdists_to
from mstcluster.algorithms.sizes.band import Band, band_for, unmet
from mstcluster.algorithms.sizes.whole_rows import Distinct, whole_rows
from mstcluster.arrays import Floats, Ints, has_gaps, sum_by
from mstcluster.engines.engine import Partitioned
from mstcluster.kernels.assignment import farthest_point
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.groups import members_of
from mstcluster.kernels.lloyd import LloydEnd, lloyd
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.totals import Sums, Totals, extractors_for, transfer
from mstcluster.points.dataset import Dataset
from mstcluster.seeding.random_rows import draw_indices
from mstcluster.settings.method import Method
from mstcluster.threads import in_threads

# Our own choices. The `size-limits` benchmark measures what they give.
FIRST_ROWS, FIRST_ROWS_A_CLUSTER, GROWTH = 1000, 40, 6  # of the samples
STARTS = {"quick": 1, "normal": 6, "thorough": 40}  # by effort
SAMPLE_TOLERANCE = 5e-4  # the share of the SSE that counts as no gain on a sample


def within_limits(dataset: Dataset, free: Fit, method: Method) -> Fit:
    """Refit so that every cluster meets the size limits, starting from the `free` fit."""
    rows, k = dataset.whole, len(free.centers)
    band, amounts = band_for(rows, k, method)
    rdists = paired_rdists(rows.points, free.centers, free.labels.whole, dataset.metric)
    facts = {"sse_without_limits": float(rows.weights @ rdists)}
    if not band.misses(sum_by(free.labels.whole, amounts, k)).any():
        return replace(free, facts=facts)
    distinct = Distinct.of(rows, amounts)
    centers, prices = _on_samples(distinct, dataset, free.centers, band, method)
    allotter = _Allotter(distinct.points, distinct.amounts, band, prices)
    tol = method.tol * (1 if len(distinct.points) < 5000 else 5)
    end = lloyd(allotter, centers, dataset.metric, method.max_iter, tol, step="Balancing")
    labels, prices = whole_rows(rows, distinct, end.centers, allotter.found, band)
    misses = band.misses(sum_by(labels, amounts, k))
    if band.is_strict and misses.any() and not method.rough_sizes:
        suspects = np.where(labels == misses.argmax(), amounts, 0)
        heaviest = int(suspects.argmax() if suspects.any() else amounts.argmax())
        raise unmet(band, rows, heaviest, "fits nowhere")
    prices = _off_the_borders(rows.points, labels, end.centers, prices)
    fit = replace(free, labels=Partitioned.of(labels), centers=end.centers, prices=prices)
    return replace(fit, iterations=end.iterations, converged=end.converged, facts=facts)


class _Allotter:
    """The assignment step, which carries its prices from one iteration to the next."""

    found: Allotment

    def __init__(self, points: Floats, amounts: Floats, band: Band, prices: Floats) -> None:
        self.points, self.amounts, self.band, self.prices = points, amounts, band, prices
        self.has_gaps = has_gaps(points)
        reach = np.fmax.reduce(np.abs(points), initial=0)
        terms, typical = len(points) + len(prices), np.nan_to_num(points[:256])
        self.extractors = extractors_for(terms, reach, amounts.min(), amounts.max(), typical)

    def follow(self, centers: Floats) -> Totals:
        none_held = np.zeros(len(centers))
        found = allot(self.points, self.amounts, centers, self.prices, self.band, none_held)
        assert found, "a band with room for the total can be met by splitting"
        self.found, self.prices = found, found.prices
        whole, (split, clusters) = self.amounts.copy(), np.nonzero(found.shares)
        whole[found.split] = 0
        parts, shares = self.points[found.split[split]], found.shares[split, clusters]
        of_whole = self._totals(centers, self.points, whole, found.labels)
        return of_whole + self._totals(centers, parts, shares, clusters.copy())

    def farthest(self, centers: Floats) -> tuple[float, ...]:
        return farthest_point(self.points, self.amounts, centers, self.found.labels)

    def _totals(self, centers: Floats, points: Floats, weights: Floats, labels: Ints) -> Totals:
        sums = Sums(self.extractors, len(centers), self.has_gaps)
        rows = np.arange(len(points))
        entering = rows, np.full(len(rows), -1), labels
        sse = transfer(points, weights, centers, *entering, sums.extractors, sums.values)
        return replace(sums.totals(), sse=sse)


def _on_samples(
    distinct: Distinct, dataset: Dataset, centers: Floats, band: Band, method: Method
) -> tuple[Floats, Floats]:
    """Find centers and prices on ever larger samples, keeping the best third of the starts."""
    k, rng = len(centers), np.random.default_rng(method.random_state)
    size = max(FIRST_ROWS, FIRST_ROWS_A_CLUSTER * k)
    known = dataset.sample(size).in_canonical_order()
    draws = range(1, STARTS[method.effort] if method.polish else 1)
    starts = [centers, *(known.points[draw_indices(known.weights, k, rng)] for _ in draws)]
    contenders = [(start, np.zeros(k)) for start in starts]
    while True:
        points, amounts = _sampled(distinct, size)
        scaled = band.scaled(amounts.sum() / distinct.amounts.sum())
        settle = partial(_settle, points, amounts, scaled, dataset.metric)
        settled = in_threads(settle, contenders, len(points) * k // 50)
        settled.sort(key=lambda pair: pair[0].totals.sse)
        contenders = [(end.centers, prices) for end, prices in settled[: -(-len(settled) // 3)]]
        size *= GROWTH
        if 3 * size > len(distinct.points) * len(contenders) ** 2 or points is distinct.points:
            return contenders[0]


def _sampled(distinct: Distinct, size: int) -> tuple[Floats, Floats]:
    """Draw a sample by weight. The points are in random order, so an index serves as a draw."""
    amounts = distinct.amounts
    if size >= len(amounts):
        return distinct.points, amounts
    priorities = amounts / (np.arange(1, len(amounts) + 1) / len(amounts))
    threshold = np.partition(priorities, -size - 1)[-size - 1]
    chosen = priorities >= threshold
    return distinct.points[chosen], np.maximum(amounts[chosen], threshold)


def _settle(
    points: Floats, amounts: Floats, band: Band, metric: Metric, start: tuple[Floats, Floats]
) -> tuple[LloydEnd, Floats]:
    centers, prices = start
    allotter = _Allotter(points, amounts, band, prices)
    return lloyd(allotter, centers, metric, 100, SAMPLE_TOLERANCE), allotter.prices


def _off_the_borders(points: Floats, labels: Ints, centers: Floats, prices: Floats) -> Floats:
    """Nudge the prices so that the rows which the flow left tied prefer their own cluster.

    With `slack[a, b]` the least that a chain of moves from a to b costs, each cluster's slacks are
    a price change that misplaces no row. Their mean ties only the rows that must tie.
    """

    def least_costs(cluster: int) -> Floats:
        costs = rdists_to(centers, points[groups[cluster]]) + prices
        extra = costs - costs[:, cluster, None]
        is_at_home = extra.min(axis=1) >= -1e-9 * np.abs(costs[:, cluster]).max(initial=0)
        return extra[is_at_home].min(axis=0) if is_at_home.any() else np.zeros(len(centers))

    groups = members_of(labels, len(centers))
    slack = np.array(in_threads(least_costs, range(len(centers)))).clip(min=0)
    for middle in range(slack.shape[1]):
        np.minimum(slack, slack[:, middle, None] + slack[middle], out=slack)
    return prices + 0.01 * (slack.mean(axis=1) - slack.mean(axis=0))
