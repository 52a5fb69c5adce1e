"""Telling real clusters from the pieces of one cloud.

K clusters are *clear* if they beat structureless points of the same spread, cut into as many
pieces, and if the rows thin out between them. A skewed column passes the first test but not the
second. A column of few values would pass both, so for the tests its values are spread out.
"""

import math
from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints, sum_by
from mstcluster.evidence.curve import LOOK_AHEAD, Curve, Solution, bend, solutions
from mstcluster.kernels.distances import Targets, paired_rdists
from mstcluster.kernels.groups import members_of
from mstcluster.kernels.metrics import EUCLIDEAN, Metric
from mstcluster.points.sample import Sample

# These, and the numbers in the functions, were tuned on the centroid sets and the tables of
# `tables.txt`. The `honest-k` benchmark measures them on other tables.
# Each pair is a least bend and a most rows on borders, relative to those of structureless points.
CLEAR_IF = ((5.0, math.inf), (1.5, 0.85), (0.65, 0.5))
BORDER = 0.1  # of the way between two centers, on each side of the middle
VALLEY = 0.6  # the density between two clusters, against that in the thinner one
TIED = 0.01  # a value that this share of the rows have is spread
REFERENCE_ROWS, REFERENCE_COLUMNS = (300, 3000), 64  # the size of the structureless points
SPREAD_ROWS = 4000  # about how many copies of rows are spread


class ColumnOrigins(NamedTuple):
    """Where the coordinates of the points came from, if each is one value of the input."""

    owners: Ints  # each column's feature
    is_level: Flags  # each column: whether it stands for a level of a category
    gaps: Flags  # each value of the sample: whether it was filled in


def is_clear(
    curve: Curve, k: int, sample: Sample, metric: Metric, columns: ColumnOrigins | None
) -> bool:
    points, weights = sample.points, sample.weights
    ks = range(k - 1, k + LOOK_AHEAD + 1)
    if columns and (spread := _spread(sample, columns)):
        points, weights = spread
        curve = solutions(points, weights, metric, range(k - 1, min(ks[-1], len(points)) + 1))
    if k not in curve or curve[k].sse == 0 or _valley(points, weights, curve[k]) > VALLEY:
        return False
    bends, borders = [1.0], []
    for cloud in _structureless(points, weights, k):
        reference = solutions(cloud, np.ones(len(cloud)), EUCLIDEAN, ks)
        bends.append(bend(reference, k))
        borders.append(_border_share(cloud, np.ones(len(cloud)), reference[k]))
    sharpness, usual = bend(curve, k) / max(bends), min(borders)
    border = _border_share(points, weights, curve[k])
    chance = 3 * math.sqrt(usual / len(points))
    return any(
        sharpness >= least and (math.isinf(most) or border <= min(most * usual, usual - chance))
        for least, most in CLEAR_IF
    )


def _second_nearest(points: Floats, settled: Solution) -> tuple[Ints, Floats]:
    """Return each point's second center, and how far toward it the point lies: 0.5 at most."""
    centers, labels = settled.centers, settled.labels

    def find(rdists: Floats, span: slice) -> tuple[Ints, Floats]:
        each, own = np.arange(len(rdists)), labels[span]
        nearest = rdists[each, own]
        rdists[each, own] = np.inf
        second = rdists.argmin(axis=1)
        sq_apart = paired_rdists(centers[own], centers, second, EUCLIDEAN)
        return second, 0.5 - (rdists[each, second] - nearest) / (2 * sq_apart)

    blocks = Targets(centers, EUCLIDEAN).map_blocks(points, find, rdists=True)
    seconds, ways = zip(*blocks, strict=True)
    return np.concatenate(seconds), np.concatenate(ways)


def _border_share(points: Floats, weights: Floats, settled: Solution) -> float:
    """Return the share of a cluster that is nearly as close to another, as a mean of all."""
    flags = _second_nearest(points, settled)[1] > 0.5 - BORDER
    return _typical(sum_by(settled.labels, flags * weights) / settled.weights, settled)


def _valley(points: Floats, weights: Floats, settled: Solution) -> float:
    """Return a typical cluster's least density toward its rival, over that at the two centers."""
    seconds, ways = _second_nearest(points, settled)
    groups, ratios = members_of(settled.labels, len(settled.centers)), []
    for own, members in enumerate(groups):
        rival = sum_by(seconds[members], weights[members] * np.exp(8 * ways[members])).argmax()
        both = np.append(members, groups[rival])
        step = settled.centers[rival] - settled.centers[own]
        along = (points[both] - settled.centers[own]) @ step / (step @ step)
        stops = np.array([0, 1, 0.4, 0.5, 0.6])[:, None]
        density = (np.abs(along - stops) < 1.5 * BORDER) @ weights[both]
        one_row = weights[both].mean()
        ratios.append((density[2:].min() + one_row) / (density[:2].min() + one_row))
    return _typical(np.minimum(ratios, 2), settled)


def _typical(by_cluster: Floats, settled: Solution) -> float:
    """Average over the clusters, giving those of only a few rows less say."""
    return float(np.average(by_cluster, weights=np.minimum(np.bincount(settled.labels), 50)))


def _spread(sample: Sample, columns: ColumnOrigins) -> tuple[Floats, Floats] | None:
    """Spread out the sample's common values. Return points and weights, or None if it has none."""
    rng, shares = np.random.default_rng(0), sample.row_counts / sample.row_counts.sum()
    repeats = np.minimum(sample.copies, np.ceil(shares * SPREAD_ROWS).astype(np.int64))
    points = sample.points.repeat(repeats, 0)
    weights = (sample.weights / repeats).repeat(repeats)
    found, changed = [], False
    for column in np.flatnonzero(np.diff(columns.owners, prepend=-1)):
        block = points[:, columns.owners == columns.owners[column]]
        known = ~columns.gaps[:, column].repeat(repeats)
        if columns.is_level[column]:  # its levels go in a row, with the variance that they had
            ranks = block.argmax(axis=1).astype(np.float64)
            block = ranks[:, None] * math.sqrt(block.var(axis=0).sum() / (ranks.var() or 1))
        if block.shape[1] == 1 and known.any():
            spread = _spread_column(block[known, 0], weights[known], rng)
            if (spread != block[known, 0]).any():  # filled gaps would be one more pile
                changed, block[known, 0] = True, spread
                block[~known, 0] = rng.choice(spread, np.count_nonzero(~known))
        found.append(block)
    return (np.hstack(found), weights) if changed else None


def _spread_column(column: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    values, indices, counts = np.unique(column, return_inverse=True, return_counts=True)
    is_tied = counts >= max(TIED * len(column), 3)
    if len(values) < 2 or not is_tied.any():
        return column
    middles, below = (values[1:] + values[:-1]) / 2, np.cumsum(sum_by(indices, weights))
    # A pile at either end, as a cap makes, is spread outward as thinly as the rows beside it lie.
    inner = below.searchsorted([2 * below[0], 2 * below[-2] - below[-1]]).clip(0, len(values) - 1)
    outer = 2 * values[[0, -1]] - values[[max(inner[0], 1), min(inner[1], len(values) - 2)]]
    lows = np.append(outer[0] + middles[0] - values[0], middles)
    highs = np.append(middles, outer[1] + middles[-1] - values[-1])
    return np.where(is_tied[indices], rng.uniform(lows[indices], highs[indices]), column)


def _structureless(points: Floats, weights: Floats, k: int) -> list[Floats]:
    """Draw a uniform box and a Gaussian cloud that have the points' principal deviations."""
    rows = max(int(np.clip(len(points), *REFERENCE_ROWS)), 4 * k)
    stride = len(points) // 1000 + 1
    few, mass = points[::stride], weights[::stride]
    centered = (few - np.average(few, axis=0, weights=mass)) * np.sqrt(mass)[:, None]
    deviations = np.linalg.svd(centered, compute_uv=False)[:REFERENCE_COLUMNS]
    rng, scales = np.random.default_rng(0), deviations / deviations[0]
    return [draw(size=(rows, len(scales))) * scales for draw in (rng.uniform, rng.normal)]
