"""The kernel that fills classes' lists of nearest classes.

WIDTH rows at a time stream past all the others, keeping a running minimum for the class that is
passing. Runs of rows whose bounding box is out of every lane's reach are skipped. O(n²) at worst.
"""

from typing import NamedTuple

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.access import load, store
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.kdtree import build_kdtree
from mstcluster.kernels.lanes import (
    WIDTH,
    Lanes,
    at_most,
    equal,
    first_lane,
    greater,
    lesser,
    pick,
    select,
    splat,
)
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.tiles import TILE_ROWS, aligned_empty, box_rdists, tile
from mstcluster.threads import in_threads, spans

TASK_ROWS = 1024
RUN = 64  # rows to a bounding box
INDEX, OWN, LIMIT, CLOSEST = range(4)  # the rows of `lanes`


class Lists(NamedTuple):
    """Each class's nearest other classes, with ties to the lower. Spare entries are infinite."""

    classes: Ints
    rdists: Floats
    floors: Floats  # by row: no row of another class is nearer than this

    @classmethod
    def empty(cls, rows: int, length: int) -> "Lists":
        return cls(np.full((rows, length), rows), np.full((rows, length), np.inf), np.zeros(rows))


class Stream(NamedTuple):
    points: Floats
    rows: Ints
    classes: Ints
    run_classes: Ints  # the one class of each run, or -1
    boxes: Floats


def boxes_of(points: Floats) -> Floats:
    runs = np.arange(0, len(points), RUN)
    return np.stack([end.reduceat(points, runs) for end in (np.minimum, np.maximum)], axis=1)


def fill_lists(stream: Stream, asking: Ints, metric: Metric, lists: Lists) -> None:
    panel = aligned_empty(1, 1 if metric.is_matrix else stream.points.shape[1], WIDTH)
    lanes = aligned_empty(4, WIDTH)
    for span in spans(len(asking), TASK_ROWS):
        watch.count_distances(_search(stream, asking[span], metric.code, lists, panel, lanes))


def nearest_others(points: Floats, metric: Metric, count: int) -> Lists:
    """List each point's nearest other points, by taking every point as a class of its own."""
    rows = np.arange(len(points))
    order = rows if metric.is_matrix else build_kdtree(points).rows
    placed = points[order]
    lists = Lists.empty(len(rows), count)
    boxes = boxes_of(placed)
    stream = Stream(placed, order, order, np.full(len(boxes), -1), boxes)
    tasks = spans(len(rows), TASK_ROWS)
    in_threads(lambda span: fill_lists(stream, rows[span], metric, lists), tasks)
    return lists


@kernel
def _search(
    stream: Stream, asking: Ints, code: int, lists: Lists, panel: Floats, lanes: Floats
) -> int:
    """Enter in their classes' lists whatever is near the rows at the indices in `asking`."""
    measured = done = 0
    while done < len(asking):
        used = 0
        while done < len(asking) and used < WIDTH:
            index = asking[done]
            own, done = stream.classes[index], done + 1
            if lists.floors[stream.rows[index]] <= lists.rdists[own, -1]:
                for column in range(panel.shape[1]):
                    panel[0, column, used] = stream.points[index, column]
                lanes[INDEX, used], lanes[OWN, used] = index, own
                lanes[LIMIT, used], lanes[CLOSEST, used] = lists.rdists[own, -1], np.inf
                used += 1
        for lane in range(used, WIDTH):
            lanes[LIMIT, lane] = lanes[CLOSEST, lane] = -1.0  # nothing is this near
            panel[0, 0, lane] = panel[0, 0, 0]  # a matrix is indexed by it
        if used:
            measured += used * _stream_past(stream, code, lists, panel, lanes)
        for lane in range(used):
            lists.floors[stream.rows[int(lanes[INDEX, lane])]] = lanes[CLOSEST, lane]
    return measured


@helper
def _stream_past(stream: Stream, code: int, lists: Lists, panel: Floats, lanes: Floats) -> int:
    points, _, classes, run_classes, boxes = stream
    running, current, passed = splat(np.inf), -1, 0
    reach = splat(np.inf)
    for step in range(len(boxes)):  # from just before the lanes' own rows, to narrow the reach soon
        run = (int(lanes[INDEX, 0]) // RUN + len(boxes) - 1 + step) % len(boxes)
        bounds = box_rdists(boxes, run, panel, 0, code)
        wanted = at_most(bounds, reach) & ~equal(load(lanes, OWN * WIDTH), run_classes[run])
        if run_classes[run] == current >= 0:
            wanted &= at_most(bounds, running)
        if not wanted:
            continue
        last = min(run * RUN + RUN, len(points)) - 1
        passed += last + 1 - run * RUN
        for a in range(run * RUN, last + 1, TILE_ROWS):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            rdists = tile(points, a, b, c, d, panel, 0, code)
            if at_most(lesser(lesser(rdists[0], rdists[1]), lesser(rdists[2], rdists[3])), reach):
                for index in range(a, d + 1):
                    if classes[index] != current:
                        reach = _offer(lists, lanes, running, current)
                        running, current = splat(np.inf), classes[index]
                    running = lesser(running, rdists[index - a])
    _offer(lists, lanes, running, current)
    return passed


@helper
def _offer(lists: Lists, lanes: Floats, rdists: Lanes, other: int) -> Lanes:
    """Offer a class, at each lane's rdist, to that lane's list. Return how far each still looks."""
    foreign = ~equal(load(lanes, OWN * WIDTH), other) if other >= 0 else 0
    closest = lesser(load(lanes, CLOSEST * WIDTH), select(foreign, rdists, np.inf))
    store(lanes, CLOSEST * WIDTH, closest)
    entering = foreign & at_most(rdists, load(lanes, LIMIT * WIDTH))
    while entering:
        lane = first_lane(entering)
        entering &= entering - 1
        own = int(lanes[OWN, lane])
        enter(lists, own, other, pick(rdists, lane))
        lanes[LIMIT, lane] = lists.rdists[own, -1]
    return greater(load(lanes, LIMIT * WIDTH), closest)


@helper
def enter(lists: Lists, own: int, other: int, rdist: float) -> None:
    classes, rdists, _ = lists
    if (rdist, other) >= (rdists[own, -1], classes[own, -1]):
        return
    index = 0  # of its present entry, or else of the one that would fall off
    while index < classes.shape[1] - 1 and classes[own, index] != other:
        index += 1
    if (rdist, other) < (rdists[own, index], classes[own, index]):
        while index and (rdist, other) < (rdists[own, index - 1], classes[own, index - 1]):
            rdists[own, index] = rdists[own, index - 1]
            classes[own, index] = classes[own, index - 1]
            index -= 1
        rdists[own, index], classes[own, index] = rdist, other
