"""Each point's nearest center: exactly that of a full search, with ties to the lowest.

A point with gaps is measured on the values that it has. Distances that differ only by rounding tie,
so a database that adds their terms in its own way finds the same center.
"""

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints, has_gaps
from mstcluster.kernels.bounded_search import CHUNK, Bounds, Scratch, search
from mstcluster.kernels.center_groups import CenterGroups
from mstcluster.kernels.distances import Targets
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.metrics import EUCLIDEAN, SQUARED, Metric
from mstcluster.kernels.products import UNSURE, Screen
from mstcluster.kernels.tiles import pair_rdist
from mstcluster.threads import in_threads, spans

TIE_FACTOR = 1 + 1e-12  # rdists within this factor differ only by rounding
WIDE, MANY = 40, 32  # columns and centers, from which a matrix product is faster


def nearest_centers(points: Floats, centers: Floats, metric: Metric) -> Ints:
    if metric.code != SQUARED:
        return _full_search(points, centers, metric)
    blocks, labels = row_blocks(points, len(centers)), np.empty(len(points), np.int64)
    if points.shape[1] >= WIDE and len(centers) >= MANY:
        screen = Screen(centers)
        found = in_threads(lambda span: _screened(screen, centers, points[span]), blocks)
        return np.concatenate([labels[:0], *found])
    groups = CenterGroups(centers, any(in_threads(lambda span: has_gaps(points[span]), blocks)))
    groups.move_to(centers)

    def label(span: slice) -> None:
        labels[span] = _searched(points[span], groups).labels[: span.stop - span.start]

    in_threads(label, blocks)
    return labels


def cheapest_centers(points: Floats, centers: Floats, prices: Floats) -> tuple[Ints, Floats]:
    """Find the center of least rdist plus price, and bound how much more any other costs.

    A price is the square of one more coordinate, in which every point is zero.
    """
    blocks, labels = row_blocks(points, len(centers)), np.empty(len(points), np.int64)
    lifted = np.column_stack([centers, np.sqrt(prices - prices.min())])
    margins = np.empty(len(points))
    groups = CenterGroups(lifted, has_gaps(points), most_groups=1)
    groups.move_to(lifted)

    def label(span: slice) -> None:
        block = np.zeros((span.stop - span.start, lifted.shape[1]))
        block[:, :-1] = points[span]
        found, upper, lower = (a.ravel()[: len(block)] for a in _searched(block, groups))
        labels[span] = found
        margins[span] = np.maximum(lower.clip(min=0) ** 2 - upper**2, 0)

    in_threads(label, blocks)
    return labels, margins


def reassign(points: Floats, groups: CenterGroups, bounds: Bounds, scratch: Scratch) -> Ints:
    """Bring the labels up to date. Return the rows that may have changed from `scratch.former`."""
    changed, tied, measured = search(points, groups.arrays, groups.scale, bounds, scratch)
    watch.count_distances(measured)
    if tied:
        rows = scratch.tied[:tied]
        bounds.labels[rows] = _full_search(points[rows], groups.centers, EUCLIDEAN)
        bounds.forget(rows)
    return scratch.changed[:changed]


def row_blocks(points: Floats, k: int) -> list[slice]:
    """Cut the points into blocks that are worth a thread. The data alone decide their sizes."""
    rows = min(max((1 << 26) // ((points.shape[1] + 8) * max(k, 16)), 4 * CHUNK), 1 << 16)
    blocks = max(1, round(len(points) / rows))
    return spans(len(points), -(-len(points) // (blocks * 16)) * 16)


def _screened(screen: Screen, centers: Floats, points: Floats) -> Ints:
    labels = screen.labels(points)
    unsure = np.flatnonzero(labels == UNSURE)
    if len(unsure) < len(points) // 20:
        labels[unsure] = _full_search(points[unsure], centers, EUCLIDEAN)
    else:  # gaps, or a far center that widens the product's error
        groups = CenterGroups(centers, has_gaps(points))
        groups.move_to(centers)
        labels[unsure] = _searched(points[unsure], groups).labels[: len(unsure)]
    return labels


def _searched(points: Floats, groups: CenterGroups) -> Bounds:
    bounds = Bounds.unknown(len(points), groups.count)
    reassign(points, groups, bounds, Scratch.for_points(points))
    return bounds


def _full_search(points: Floats, centers: Floats, metric: Metric) -> Ints:
    def first_least(rdists: Floats, _: slice) -> Ints:
        least = rdists[np.arange(len(rdists)), rdists.argmin(axis=1)]
        return (rdists <= TIE_FACTOR * least[:, None]).argmax(axis=1)

    found = Targets(centers, metric).map_blocks(points, first_least, rdists=True)
    labels = np.concatenate([np.empty(0, np.int64), *found])
    if has_gaps(points):
        incomplete = np.flatnonzero(np.isnan(points).any(axis=1))
        tasks = [incomplete[span] for span in spans(len(incomplete), (1 << 24) // centers.size)]
        in_threads(lambda rows: _search_each(points, rows, centers, metric.code, labels), tasks)
    return labels


@kernel
def _search_each(points: Floats, rows: Ints, centers: Floats, code: int, labels: Ints) -> None:
    for row in rows:
        least = np.inf
        for center in range(len(centers)):
            rdist = pair_rdist(points, row, centers, center, code)
            if TIE_FACTOR * rdist < least:
                least, labels[row] = rdist, center
