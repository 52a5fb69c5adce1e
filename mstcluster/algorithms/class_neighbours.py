"""Each class's nearest other classes, exactly, where classes are as near as their closest rows.

WIDTH rows at a time stream past all the others, class by class, keeping a running minimum. Runs of
rows whose bounding box is out of every lane's reach are skipped. O(n²) at worst, in O(n) memory.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.access import load
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.lanes import WIDTH, at_most, equal, first_lane, lesser, pick, splat
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.tiles import TILE_ROWS, aligned_empty, box_keys, panels_of, tile
from mstcluster.resources import stream_in_threads

RUN = 64  # rows to a bounding box


class Neighbours(NamedTuple):
    """Shape (classes, length), nearest first. Of two equally near, the lower class is first."""

    classes: Ints
    keys: Floats


class _Stream(NamedTuple):
    points: Floats  # class by class
    classes: Ints
    boxes: Floats


def nearest_classes(
    points: Floats, classes: Ints, locality: Ints, length: int, metric: Metric
) -> Neighbours:
    """`locality` orders the points so that neighbours in space tend to be neighbours in the order."""
    count = int(classes.max()) + 1
    first_seen = np.unique(classes[locality], return_index=True)[1]
    order = locality[first_seen[classes[locality]].argsort(kind="stable")]
    placed, runs = points[order], np.arange(0, len(points), RUN)
    boxes = np.stack([np.minimum.reduceat(placed, runs), np.maximum.reduceat(placed, runs)], axis=1)
    stream = _Stream(placed, classes[order], boxes)
    lists = Neighbours(np.full((count, length), count), np.full((count, length), np.inf))

    def search(span: tuple[int, int]) -> None:
        lanes = aligned_empty(2, WIDTH)
        for start in range(*span, 16 * WIDTH):
            panels = panels_of(placed[start : min(start + 16 * WIDTH, span[1])], metric.code)
            watch.count_distances(
                _search(stream, panels, start, span[1], metric.code, lists, lanes)
            )

    # A task takes whole classes, so no two threads write to one list.
    starts = np.flatnonzero(np.diff(stream.classes, prepend=-1))
    tasks = list(
        pairwise(
            [*np.unique(starts[starts.searchsorted(runs[::16], "right") - 1]).tolist(), len(points)]
        )
    )
    for _ in watch.track(
        stream_in_threads(search, tasks, ahead=len(tasks)), "Neighbours", len(tasks)
    ):
        pass
    return lists


@kernel
def _search(
    stream: _Stream,
    panels: Floats,
    start: int,
    stop: int,
    code: int,
    lists: Neighbours,
    lanes: Floats,
) -> int:
    """Rows of `lanes`: each lane's class, and the key of the last entry in that class's list."""
    points, classes, boxes = stream
    measured = 0
    for panel in range(len(panels)):
        first = start + panel * WIDTH
        for lane in range(WIDTH):
            own = classes[min(first + lane, stop - 1)]
            lanes[0, lane], lanes[1, lane] = own, lists.keys[own, -1]
        running, current = splat(np.inf), -1
        for step in range(
            len(boxes)
        ):  # from just before the lanes' own rows, to fill the lists well
            run = (first // RUN + len(boxes) - 1 + step) % len(boxes)
            last = min(run * RUN + RUN, len(points)) - 1
            bounds = box_keys(boxes, run, panels, panel, code)
            reach = at_most(bounds, load(lanes, WIDTH))
            if classes[run * RUN] == classes[last]:
                reach &= ~equal(load(lanes, 0), float(classes[last]))
                if classes[last] == current:
                    reach &= at_most(bounds, running)
            if not reach:
                continue
            measured += RUN * WIDTH
            for a in range(run * RUN, last + 1, TILE_ROWS):
                b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
                keys = tile(points, a, b, c, d, panels, panel, code)
                if at_most(
                    lesser(lesser(keys[0], keys[1]), lesser(keys[2], keys[3])), load(lanes, WIDTH)
                ):
                    for row in range(a, d + 1):
                        if classes[row] != current:
                            _offer(lists, lanes, running, current)
                            running, current = splat(np.inf), classes[row]
                        running = lesser(running, keys[row - a])
        _offer(lists, lanes, running, current)
    return measured


@helper
def _offer(lists: Neighbours, lanes: Floats, keys: Floats, other: int) -> None:
    """Enter class `other`, at each lane's key, in the list of that lane's class."""
    entering = (
        at_most(keys, load(lanes, WIDTH)) & ~equal(load(lanes, 0), float(other))
        if other >= 0
        else 0
    )
    last = lists.keys.shape[1] - 1
    while entering:
        lane = first_lane(entering)
        entering &= entering - 1
        own, key = int(lanes[0, lane]), pick(keys, lane)
        place = 0  # its present entry, or else the one that would fall off
        while place < last and lists.classes[own, place] != other:
            place += 1
        if (key, other) < (lists.keys[own, place], lists.classes[own, place]):
            while place and (key, other) < (
                lists.keys[own, place - 1],
                lists.classes[own, place - 1],
            ):
                lists.keys[own, place] = lists.keys[own, place - 1]
                lists.classes[own, place] = lists.classes[own, place - 1]
                place -= 1
            lists.keys[own, place], lists.classes[own, place] = key, other
        lanes[1, lane] = lists.keys[own, last]
