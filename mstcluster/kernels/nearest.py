"""Each point's nearest center, kept up to date as the centers move.

A point remembers an upper bound on the distance to its center and a lower bound for each group of
centers (Yinyang; with one group, Hamerly). A move loosens the bounds by the drift. The rows whose
bound for a group then fails are gathered into panels and measured against that group. The labels
are those of a full search, ties to the lowest.
"""

from typing import NamedTuple

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.center_groups import SLACK, CenterGroups, GroupArrays
from mstcluster.kernels.distances import Targets
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.lanes import (
    WIDTH,
    Lanes,
    add,
    append_lanes,
    at_most,
    below,
    equal,
    gather,
    greater,
    item,
    lesser,
    load,
    prefetch,
    put,
    root,
    select,
    splat,
    store,
    subtract,
    transpose,
)
from mstcluster.kernels.metrics import SQUARED, Metric
from mstcluster.kernels.tiles import TILE_ROWS, aligned_empty, tile
from mstcluster.resources import in_threads, spans

CHUNK = 1024  # rows that go through the groups together


class Bounds(NamedTuple):
    """Padded to whole strips of WIDTH rows."""

    labels: Ints
    upper: Floats
    lower: Floats  # (strips, groups, WIDTH)

    def take(self, span: slice) -> "Bounds":
        first, last = span.start // WIDTH, -(-span.stop // WIDTH)
        rows = slice(first * WIDTH, last * WIDTH)
        return Bounds(self.labels[rows], self.upper[rows], self.lower[first:last])


class Scratch(NamedTuple):
    moved: Ints  # the rows whose label changed
    former: Ints  # their labels before
    own_group: Floats  # for a chunk: the group of a doubtful row's center, else -1
    best: Floats  # for a chunk: the least key so far
    before: Ints  # for a chunk: the labels before the search
    queue: Ints
    panel: Floats
    found: Floats


def nearest_centers(points: Floats, centers: Floats, metric: Metric) -> Ints:
    if metric.code != SQUARED:
        found = Targets(centers, metric).map_blocks(points, lambda lengths, _: lengths.argmin(1))
        return np.concatenate([np.empty(0, np.int64), *found])
    groups = CenterGroups(centers)
    groups.move_to(centers)
    labels = np.empty(len(points), np.int64)

    def search(span: slice) -> None:
        block = points[span]
        bounds = unknown_bounds(len(block), groups)
        reassign(block, groups, bounds, new_scratch(block))
        labels[span] = bounds.labels[: len(block)]

    in_threads(search, row_blocks(points, len(centers)))
    return labels


def row_blocks(points: Floats, k: int) -> list[slice]:
    """Blocks worth a thread's while. The data alone decide them."""
    rows = min(max((1 << 25) // ((points.shape[1] + 4) * max(k, 16)), CHUNK), 1 << 17)
    blocks = max(1, round(len(points) / rows))
    return spans(len(points), -(-len(points) // (blocks * 16)) * 16)


def unknown_bounds(rows: int, groups: CenterGroups) -> Bounds:
    strips = -(-rows // WIDTH)
    upper = np.full(strips * WIDTH, np.inf)
    upper[rows:] = np.nan  # passes no comparison, so spare lanes are never doubtful
    return Bounds(np.zeros(len(upper), np.int64), upper, np.zeros((strips, groups.count, WIDTH)))


def new_scratch(points: Floats) -> Scratch:
    rows, columns = points.shape
    return Scratch(
        moved=np.empty(rows + 1, np.int64),
        former=np.empty(rows + 1, np.int64),
        own_group=aligned_empty(CHUNK),
        best=aligned_empty(CHUNK),
        before=np.empty(CHUNK, np.int64),
        queue=np.empty(CHUNK + 2 * WIDTH, np.int64),
        panel=aligned_empty(1, columns + 7, WIDTH),
        found=aligned_empty(4, WIDTH),
    )


def reassign(points: Floats, groups: CenterGroups, bounds: Bounds, scratch: Scratch) -> int:
    """Bring the labels up to date. Returns how many rows it lists in `scratch.moved`."""
    moved, measured = _reassign(points, groups.arrays, bounds, scratch)
    watch.count_distances(measured)
    return moved


@kernel
def _reassign(
    points: Floats, groups: GroupArrays, bounds: Bounds, scratch: Scratch
) -> tuple[int, int]:
    labels, upper, lower = bounds
    moved_rows, former, own_group, best, before, queue, _, _ = scratch
    count = len(groups.group_drift)
    moved = measured = 0
    for start in range(0, len(labels), CHUNK):
        stop = min(start + CHUNK, len(labels))
        for row in range(start, stop):
            put(before, row - start, item(labels, row))
        for row in range(start, stop, WIDTH):
            reach = add(load(upper, row), gather(groups.drift, 0, labels, row))
            store(upper, row, reach)
            others = splat(np.inf)
            for group in range(count):
                at = row * count + group * WIDTH
                store(lower, at, subtract(load(lower, at), item(groups.group_drift, group)))
                others = lesser(others, load(lower, at))
            own = gather(groups.group_of, 0, labels, row) if count > 1 else splat(0.0)
            store(own_group, row - start, select(at_most(others, reach), own, -1.0))
            store(best, row - start, splat(np.inf))
        for group in range(count):
            waiting = 0
            for row in range(start, stop, WIDTH):
                own, reach = load(own_group, row - start), load(upper, row)
                needed = equal(own, float(group))
                if count > 1 and at_most(0.0, own):
                    at = row * count + group * WIDTH
                    gaps = gather(groups.gaps, group * len(groups.centers), labels, row)
                    store(lower, at, greater(load(lower, at), subtract(gaps, reach)))
                    needed |= at_most(0.0, own) & at_most(load(lower, at), reach)
                waiting = append_lanes(queue, waiting, needed, row)
            for place in range(waiting, waiting + 2 * WIDTH):
                put(queue, place, start)  # spare lanes measure a row for nothing
            for place in range(0, waiting, WIDTH):
                _measure(points, groups, group, scratch, place)
                _record(groups, group, bounds, scratch, start, place, min(place + WIDTH, waiting))
            measured += waiting * (groups.starts[group + 1] - groups.starts[group])
        for row in range(start, stop):
            if item(labels, row) != item(before, row - start):
                moved_rows[moved], former[moved] = row, before[row - start]
                moved += 1
    return moved, measured


@helper
def _measure(points: Floats, groups: GroupArrays, group: int, scratch: Scratch, place: int) -> None:
    """For WIDTH queued rows, find the group's least key, its center, and the two least distances."""
    queue, panel, found = scratch.queue, scratch.panel, scratch.found
    centers, members = groups.centers, groups.members
    for lane in range(0, WIDTH, 8):
        for column in range(0, points.shape[1], 8):
            transpose(queue, place + lane, panel, lane, points, column)
    for lane in range(WIDTH, 2 * WIDTH):
        for column in range(0, points.shape[1], 8):
            prefetch(points, item(queue, place + lane) * points.shape[1] + column)
    ranking = splat(np.inf), splat(np.inf), splat(0.0)
    last = item(groups.starts, group + 1) - 1
    for at in range(item(groups.starts, group), last + 1, TILE_ROWS):
        a, b = item(members, at), item(members, min(at + 1, last))
        c, d = item(members, min(at + 2, last)), item(members, min(at + 3, last))
        to_a, to_b, to_c, to_d = tile(centers, a, b, c, d, panel, 0, SQUARED)
        ranking = _rank(ranking, to_a, a)
        if b != a:
            ranking = _rank(ranking, to_b, b)
        if c != b:
            ranking = _rank(ranking, to_c, c)
        if d != c:
            ranking = _rank(ranking, to_d, d)
    store(found, 0, ranking[0])
    store(found, WIDTH, ranking[2])
    store(found, 2 * WIDTH, root(ranking[0]))
    store(found, 3 * WIDTH, root(ranking[1]))


@helper
def _rank(ranking: tuple[Lanes, Lanes, Lanes], keys: Lanes, center: int) -> tuple[Lanes, ...]:
    first, second, winner = ranking
    winner = select(below(keys, first), float(center), winner)
    return lesser(first, keys), lesser(second, greater(first, keys)), winner


@helper
def _record(
    groups: GroupArrays,
    group: int,
    bounds: Bounds,
    scratch: Scratch,
    start: int,
    first: int,
    stop: int,
) -> None:
    """Set a group's winners against the rows' best so far. A loser bounds its own group."""
    labels, upper, lower = bounds
    best, found, count = scratch.best, scratch.found, len(groups.group_drift)
    for lane in range(stop - first):
        row = item(scratch.queue, first + lane)
        key, center = item(found, lane), int(item(found, WIDTH + lane))
        distance, bound = item(found, 2 * WIDTH + lane), item(found, 3 * WIDTH + lane)
        at = (row & -WIDTH) * count + (row & WIDTH - 1)
        if count == 1:
            put(labels, row, center)
            put(upper, row, distance * SLACK)
            put(lower, row, bound)
            continue
        held, label = item(best, row - start), item(labels, row)
        if distance <= item(upper, row) and (key < held or (key == held and center < label)):
            beaten = at + int(item(groups.group_of, label)) * WIDTH
            put(lower, beaten, min(item(lower, beaten), np.sqrt(held)))
            put(best, row - start, key)
            put(labels, row, center)
            put(upper, row, distance * SLACK)
        else:
            bound = distance
        put(lower, at + group * WIDTH, bound)
