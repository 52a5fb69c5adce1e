"""Labelling from shortlists: the rows of a cluster are measured only against a few centers.

It is in single precision and keeps no bounds, so a label is good, not exact. It depends on nothing
but the row and the centers, so threads, partitions and row order leave no trace.
"""

from typing import NamedTuple

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints, Singles
from mstcluster.kernels.access import item, put
from mstcluster.kernels.bounded_search import PANEL_ROWS, Scratch, measure_panel
from mstcluster.kernels.center_groups import CenterGroups, GroupArrays
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.list_search import nearest_others
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.kernels.products import Screen
from mstcluster.threads import in_threads, spans

PRUNED_COLUMNS = 8  # up to here, boxes find neighbours sooner than a matrix product does


class Shortlists(NamedTuple):
    """For each former label, the centers that its rows may choose from."""

    members: Ints
    starts: Ints
    factors: Singles  # for each member: what its rdist is multiplied by


def nearby_centers(centers: Floats, count: int) -> Ints:
    """List, for each center, `count` others that are about its nearest, nearest first."""
    if centers.shape[1] <= PRUNED_COLUMNS:
        return nearest_others(centers, EUCLIDEAN, count).classes
    screen = Screen(centers)

    def nearest(span: slice) -> Ints:
        rdists = screen.halves - screen.singles[span] @ screen.singles.T
        np.fill_diagonal(rdists[:, span], np.inf)
        found = rdists.argpartition(count - 1, axis=1)[:, :count]
        return np.take_along_axis(found, np.take_along_axis(rdists, found, 1).argsort(axis=1), 1)

    return np.concatenate(in_threads(nearest, spans(len(centers), 256)))


def choose_from(
    points: Floats, former: Ints, centers: Floats, lists: Shortlists, gaps: bool
) -> Ints:
    groups = CenterGroups(centers, gaps, most_groups=1)
    groups.move_to(centers)
    arrays = groups.arrays._replace(members=lists.members, starts=lists.starts)
    counts = np.bincount(former, minlength=len(lists.starts) - 1)
    order = former.astype(np.min_scalar_type(len(counts))).argsort(kind="stable")
    queue = np.concatenate([order, np.zeros(3 * PANEL_ROWS, np.int64)])
    ends, labels = np.append(0, np.cumsum(counts)), np.empty(len(points), np.int64)

    def label(span: slice) -> None:
        scratch = Scratch.for_points(points[:1])._replace(queue=queue)
        first, stop = span.start, span.stop
        _choose(points, arrays, groups.scale, lists.factors, scratch, ends, first, stop, labels)

    work = int(counts @ np.diff(lists.starts))
    tasks = min(work * (points.shape[1] + 8) >> 26, len(counts)) + 2
    in_threads(label, spans(len(counts), len(counts) // tasks + 1))
    watch.count_distances(work)
    return labels


@kernel
def _choose(
    points: Floats,
    groups: GroupArrays,
    scale: float,
    factors: Singles,
    scratch: Scratch,
    ends: Ints,
    first: int,
    stop: int,
    labels: Ints,
) -> None:
    for group in range(first, stop):
        for index in range(ends[group], ends[group + 1], PANEL_ROWS):
            measure_panel(points, groups, scale, group, scratch, index, factors)
            for lane in range(min(PANEL_ROWS, ends[group + 1] - index)):
                winner = int(item(scratch.found, 2 * PANEL_ROWS + lane))
                put(labels, item(scratch.queue, index + lane), winner)
