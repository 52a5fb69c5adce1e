"""The kernel that brings labels up to date after the centers have moved.

A point remembers an upper bound on the distance to its center and a lower bound for each group of
centers (Yinyang; with one group, Hamerly). A move loosens the bounds by the drift. The rows whose
bound for a group then fails are gathered into a panel and measured against that group.

The measuring is in single precision, at twice the speed, and the bounds absorb its error. A row
whose bounds still overlap afterwards is a near tie, and is left for the caller to settle.
"""

from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Floats, Ints, Singles
from mstcluster.kernels.access import (
    BLOCK_COLUMNS,
    BLOCK_ROWS,
    append_lanes,
    gather,
    item,
    load,
    prefetch,
    put,
    store,
    transpose,
)
from mstcluster.kernels.center_groups import SINGLE_ROUNDING, GroupArrays
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.lanes import (
    WIDTH,
    Lanes,
    add,
    add_square,
    at_most,
    below,
    equal,
    greater,
    known_or,
    lesser,
    multiply,
    root,
    select,
    splat,
    subtract,
)
from mstcluster.kernels.tiles import TILE_ROWS, aligned_empty

CHUNK = 1024  # rows that go through the groups together
PANEL_ROWS = 2 * WIDTH
FAR = np.float32(1e37)  # rdists are capped here, short of overflow
SETTLED = -1.0  # in place of a row's own group, where its bounds hold


class Bounds(NamedTuple):
    """Each row's label and its bounds, padded to whole strips of WIDTH rows."""

    labels: Ints
    upper: Floats
    lower: Floats  # (strips, groups, WIDTH)

    @classmethod
    def unknown(cls, rows: int, groups: int) -> "Bounds":
        strips = -(-rows // WIDTH)
        upper = np.full(strips * WIDTH, np.inf)
        upper[rows:] = np.nan  # passes no comparison, so spare lanes are never doubtful
        return cls(np.zeros(len(upper), np.int64), upper, np.zeros((strips, groups, WIDTH)))

    def forget(self, rows: Ints) -> None:
        self.upper[rows] = np.inf
        self.lower[rows // WIDTH, :, rows % WIDTH] = 0

    def take(self, span: slice) -> "Bounds":
        first, last = span.start // WIDTH, -(-span.stop // WIDTH)
        rows = slice(first * WIDTH, last * WIDTH)
        return Bounds(self.labels[rows], self.upper[rows], self.lower[first:last])


class Scratch(NamedTuple):
    changed: Ints  # the rows that may have a new label
    former: Ints  # their labels before
    tied: Ints  # the rows among them that are near ties
    own_group: Floats  # for the chunk
    before: Floats  # for the chunk: a row's label before it first changed, or -1
    floor: Floats  # for the chunk: a lower bound on the distance to a row's center
    queue: Ints
    panel: Singles
    found: Singles

    @classmethod
    def for_points(cls, points: Floats) -> "Scratch":
        rows, columns = points.shape
        return cls(
            changed=np.empty(rows + WIDTH, np.int64),
            former=np.empty(rows, np.int64),
            tied=np.empty(rows + WIDTH, np.int64),
            own_group=aligned_empty(CHUNK),
            before=aligned_empty(CHUNK),
            floor=aligned_empty(CHUNK),
            queue=np.empty(CHUNK + 2 * PANEL_ROWS, np.int64),
            panel=aligned_empty(columns + BLOCK_COLUMNS, WIDTH).view(np.float32),
            found=aligned_empty(3, WIDTH).view(np.float32),
        )


@kernel
def search(
    points: Floats, groups: GroupArrays, scale: float, bounds: Bounds, scratch: Scratch
) -> tuple[int, int, int]:
    """Update the labels. Return the counts of `changed` rows, `tied` rows and distances."""
    labels, upper, lower = bounds
    own_group, before, queue = scratch.own_group, scratch.before, scratch.queue
    count = len(groups.group_drift)
    changed = tied = measured = 0
    for start in range(0, len(labels), CHUNK):
        stop = min(start + CHUNK, len(labels))
        for row in range(start, stop, WIDTH):
            store(upper, row, add(load(upper, row), gather(groups.drift, 0, labels, row)))
            others = splat(np.inf)
            for group in range(count):
                at = row * count + group * WIDTH
                store(lower, at, subtract(load(lower, at), item(groups.group_drift, group)))
                others = lesser(others, load(lower, at))
            own = gather(groups.group_of, 0, labels, row) if count > 1 else splat(0.0)
            store(own_group, row - start, select(at_most(others, load(upper, row)), own, SETTLED))
            if points.shape[1] <= 16 and at_most(others, load(upper, row)):
                for at in range(0, WIDTH * points.shape[1], 8):  # a narrow strip is cheap to fetch
                    prefetch(points, row * points.shape[1] + at)
            store(before, row - start, splat(-1.0))
            store(scratch.floor, row - start, splat(0.0))
        for group in range(count):
            waiting = 0
            for row in range(start, stop, WIDTH):
                own, reach = load(own_group, row - start), load(upper, row)
                needed = equal(own, group)
                if count > 1 and below(SETTLED, own):
                    at = row * count + group * WIDTH
                    apart = gather(groups.separations, group * len(groups.drift), labels, row)
                    store(lower, at, greater(load(lower, at), subtract(apart, reach)))
                    needed |= below(SETTLED, own) & at_most(load(lower, at), reach)
                waiting += append_lanes(queue, waiting, needed, row)
            for index in range(waiting, waiting + 2 * PANEL_ROWS):
                put(queue, index, start)  # spare lanes measure a row for nothing
            for index in range(0, waiting, PANEL_ROWS):
                measure_panel(points, groups, scale, group, scratch, index, None)
                _record(groups, scale, group, bounds, scratch, start, index, waiting - index)
            measured += waiting * (item(groups.starts, group + 1) - item(groups.starts, group))
        listed = changed
        for row in range(start, stop, WIDTH):
            others = splat(np.inf)
            for group in range(count):
                others = lesser(others, load(lower, row * count + group * WIDTH))
            unsure = at_most(others, load(upper, row))
            differing = unsure | at_most(0.0, load(before, row - start))
            if differing:
                tied += append_lanes(scratch.tied, tied, unsure, row)
                changed += append_lanes(scratch.changed, changed, differing, row)
        for index in range(listed, changed):
            row = item(scratch.changed, index)
            first = int(item(before, row - start))
            put(scratch.former, index, first if first >= 0 else item(labels, row))
    return changed, tied, measured


@helper
def measure_panel(
    points: Floats,
    groups: GroupArrays,
    scale: float,
    group: int,
    scratch: Scratch,
    index: int,
    factors: Singles | None,
) -> None:
    """Find, for a panel of queued rows, the group's nearest center and the two least distances.

    The rdist to each of the group's members is first multiplied by its factor.
    """
    queue, panel, singles, width = scratch.queue, scratch.panel, groups.singles, points.shape[1]
    for lane in range(0, PANEL_ROWS, BLOCK_ROWS):
        for at in range(0, width, BLOCK_COLUMNS):
            transpose(
                points, at, width, width - at, queue, index + lane,
                groups.origin, at, scale, panel, at * PANEL_ROWS + lane,
            )  # fmt: skip
    ranking = splat(FAR), splat(FAR), splat(np.float32(0))
    first, last = item(groups.starts, group), item(groups.starts, group + 1) - 1
    for at in range(first, last + 1, TILE_ROWS):
        # Each tile fetches eight rows of the next panel as it goes, so that memory keeps pace.
        ahead = index + PANEL_ROWS + min(2 * (at - first), PANEL_ROWS - 8)
        a, b = item(groups.members, at), item(groups.members, min(at + 1, last))
        c = item(groups.members, min(at + 2, last))
        d = item(groups.members, min(at + 3, last))
        to_a = to_b = to_c = to_d = splat(np.float32(0))
        for column in range(width if groups.has_gaps else 0):
            values = load(panel, column * PANEL_ROWS)
            to_a = _add_known(to_a, values, item(singles, a * width + column))
            to_b = _add_known(to_b, values, item(singles, b * width + column))
            to_c = _add_known(to_c, values, item(singles, c * width + column))
            to_d = _add_known(to_d, values, item(singles, d * width + column))
        for column in range(0 if groups.has_gaps else width):
            prefetch(points, item(queue, ahead + (column & 7)) * width + (column & -8))
            values = load(panel, column * PANEL_ROWS)
            to_a = add_square(to_a, values, item(singles, a * width + column))
            to_b = add_square(to_b, values, item(singles, b * width + column))
            to_c = add_square(to_c, values, item(singles, c * width + column))
            to_d = add_square(to_d, values, item(singles, d * width + column))
        if factors is not None:
            to_a = multiply(to_a, item(factors, at))
            to_b = multiply(to_b, item(factors, min(at + 1, last)))
            to_c = multiply(to_c, item(factors, min(at + 2, last)))
            to_d = multiply(to_d, item(factors, min(at + 3, last)))
        ranking = rank_center(ranking, to_a, a)
        if b != a:
            ranking = rank_center(ranking, to_b, b)
        if c != b:
            ranking = rank_center(ranking, to_c, c)
        if d != c:
            ranking = rank_center(ranking, to_d, d)
    store(scratch.found, 0, root(ranking[0]))
    store(scratch.found, PANEL_ROWS, root(ranking[1]))
    store(scratch.found, 2 * PANEL_ROWS, ranking[2])


@helper
def _add_known(rdists: Lanes, values: Lanes, center: float) -> Lanes:
    return add_square(rdists, known_or(values, center), center)


@helper
def rank_center(
    ranking: tuple[Lanes, Lanes, Lanes], rdists: Lanes, center: int
) -> tuple[Lanes, Lanes, Lanes]:
    first, second, winner = ranking
    winner = select(below(rdists, first), center, winner)
    return lesser(first, rdists), lesser(second, greater(first, rdists)), winner


@helper
def _record(
    groups: GroupArrays,
    scale: float,
    group: int,
    bounds: Bounds,
    scratch: Scratch,
    start: int,
    index: int,
    waiting: int,
) -> None:
    """Set a group's winners against the rows' own centers. A loser bounds its group."""
    labels, upper, lower = bounds
    found, count = scratch.found, len(groups.group_drift)
    error = (groups.singles.shape[1] / 2 + 8) * SINGLE_ROUNDING
    stretch, shrink = (1 + error) / scale, (1 - 2 * error) / scale
    for lane in range(min(waiting, PANEL_ROWS)):
        row = item(scratch.queue, index + lane)
        center = int(item(found, 2 * PANEL_ROWS + lane))
        label, rounding = item(labels, row), item(groups.rounding, center)
        distance = item(found, lane) * stretch + rounding if item(found, lane) < 1e18 else np.inf
        bound = item(found, PANEL_ROWS + lane) * shrink - rounding
        at = (row & -WIDTH) * count + (row & WIDTH - 1)
        if count > 1 and item(groups.group_of, label) != group:
            if distance >= item(upper, row):
                put(lower, at + group * WIDTH, item(found, lane) * shrink - rounding)
                continue
            beaten = at + int(item(groups.group_of, label)) * WIDTH
            put(lower, beaten, min(item(lower, beaten), item(scratch.floor, row - start)))
        if center != label and item(scratch.before, row - start) < 0:
            put(scratch.before, row - start, label)
        put(labels, row, center)
        put(upper, row, distance)
        put(lower, at + group * WIDTH, bound)
        if count > 1:
            put(scratch.floor, row - start, item(found, lane) * shrink - rounding)
