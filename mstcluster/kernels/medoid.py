"""Exact medoids without measuring every pair.

Every row starts with a lower bound on its summed distance. The rows of lowest bound are measured.
The sum is convex, so each measured row gives a tangent plane that raises the others' bounds. A row
whose bound passes the best sum so far is never measured.
"""

import numpy as np

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.kernels.distances import Targets, distance_sums
from mstcluster.kernels.distinct import first_copies
from mstcluster.kernels.metrics import EARTH_RADIUS_KM, EUCLIDEAN, GEO, MANHATTAN, Metric
from mstcluster.kernels.tiles import TILE_ROWS
from mstcluster.threads import in_threads

TIE = 1e-12  # sums this close are equal, and the first row wins
SAFETY = 1e-9  # more than a bound's rounding error
FEW_ROWS = 180  # up to here, measuring every pair is quicker than bounding
MOST_BATCH = 64


def medoids_of(points: Floats, weights: Floats, groups: list[Ints], metric: Metric) -> Ints:
    found = in_threads(lambda group: group[medoid(points[group], weights[group], metric)], groups)
    return np.array(found, np.int64)


def medoid(points: Floats, weights: Floats, metric: Metric) -> int:
    if len(points) <= FEW_ROWS or metric.is_matrix:
        return first_least(distance_sums(points, points, weights, metric))
    # Copies tie, so no bound could spare them.
    merged = sum_by(first_copies(points), weights)
    indices = np.flatnonzero(merged)
    distinct = points if len(indices) == len(points) else points[indices]
    means = _mean_distances(distinct, merged[indices] / merged.sum(), metric)
    return int(indices[first_least(means)])


def _mean_distances(points: Floats, shares: Floats, metric: Metric) -> Floats:
    """Return each row's mean distance to all rows, or infinity if it cannot be the least."""
    targets, offsets = Targets(points, metric), points - shares @ points
    bounds = _first_bounds(offsets, shares, metric)
    means = np.full(len(points), np.inf)
    open_rows = np.arange(len(points))
    batch = TILE_ROWS
    while len(open_rows):
        taken = np.argpartition(bounds, min(batch, len(bounds)) - 1)[:batch]
        rows = open_rows[taken]
        lengths = targets.lengths_from(points[rows])
        means[rows], bounds[taken] = lengths @ shares, np.inf
        best = means.min() * (1 + SAFETY)
        open_rows, bounds = open_rows[bounds <= best], bounds[bounds <= best]
        if metric in (EUCLIDEAN, GEO) and len(open_rows):
            slopes = _gradients(offsets, shares, rows, lengths, metric)
            heights = means[rows] - np.einsum("ij,ij->i", slopes, offsets[rows])
            planes = slopes @ offsets[open_rows].T + heights[:, None]
            bounds = np.maximum(bounds, planes.max(axis=0))
            open_rows, bounds = open_rows[bounds <= best], bounds[bounds <= best]
        if len(open_rows) > 64 * batch:  # the planes are not pruning, so measure more at a time
            batch = min(2 * batch, MOST_BATCH)
    return means


def first_least(values: Floats) -> int:
    return int((values <= values.min() * (1 + TIE)).argmax())


def _first_bounds(offsets: Floats, shares: Floats, metric: Metric) -> Floats:
    """Bound each row's mean distance from below. For Manhattan and cosine the bound is exact."""
    if metric is MANHATTAN:
        return np.sum([_mean_differences(column, shares) for column in offsets.T], axis=0)
    sq_norms = np.einsum("ij,ij->i", offsets, offsets)
    mean_rdists = sq_norms + shares @ sq_norms
    if metric.is_angular:
        return metric.lengths(mean_rdists)
    # Hölder: mean(d) ≥ mean(d²)^1.5 / mean(d⁴)^0.5, and both means have closed forms. It is
    # tight just where tangent planes are weak: with many columns, where distances vary little.
    unit = np.sqrt(shares @ sq_norms) or 1.0  # keeps the fourth powers finite
    offsets, excess = offsets / unit, sq_norms / unit**2 - 1
    weighted = offsets.T * shares
    spread = np.einsum("ij,ij->i", offsets @ (weighted @ offsets) - weighted @ excess, offsets)
    rdist_variance = np.maximum(shares @ excess**2 + 4 * spread, 0)
    return metric.lengths(mean_rdists / (1 + rdist_variance / (excess + 2) ** 2))


def _mean_differences(values: Floats, shares: Floats) -> Floats:
    order = values.argsort()
    share_below = np.cumsum(shares[order])
    sum_below = np.cumsum((shares * values)[order])
    means = np.empty(len(values))
    means[order] = values[order] * (2 * share_below - 1) + sum_below[-1] - 2 * sum_below
    return means


def _gradients(
    offsets: Floats, shares: Floats, rows: Ints, lengths: Floats, metric: Metric
) -> Floats:
    """Return the gradient of the mean distance at each of `rows`. A row's copies pull nowhere."""
    if metric.is_geographic:  # an arc grows with its chord c at the rate c / (R sin(angle))
        lengths = np.maximum(EARTH_RADIUS_KM * np.sin(lengths / EARTH_RADIUS_KM), 1e-9 * lengths)
    lengths[lengths == 0] = np.inf
    pulls = np.divide(shares, lengths, out=lengths)
    return offsets[rows] * pulls.sum(axis=1, keepdims=True) - pulls @ offsets
