"""The inner loop of every distance computation: four points against WIDTH points.

The WIDTH points come from a *panel*, which stores them column by column. Terms are summed from
direct differences in column order, so large offsets lose nothing and a pair has the same rdist, to
the last bit, in every kernel.
"""

import math

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.kernels.access import item, load
from mstcluster.kernels.jit import helper
from mstcluster.kernels.lanes import (
    WIDTH,
    Lanes,
    add_absolute,
    add_square,
    greater,
    known_or,
    lesser,
    select,
    splat,
)
from mstcluster.kernels.metrics import ABSOLUTE, LOOKUP, SQUARED

TILE_ROWS = 4


def aligned_empty(*shape: int) -> Floats:
    """Allocate an array whose lanes never straddle a cache line."""
    size = math.prod(shape)
    spare = np.empty(size + 7)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + size].reshape(shape)


def panels_of(points: Floats, code: int) -> Floats:
    """Lay points out as (panels, columns, WIDTH), repeating the last point to fill the end."""
    if code == LOOKUP:
        points = points[:, :1]
    full, rest = divmod(len(points), WIDTH)
    panels = aligned_empty(full + bool(rest), points.shape[1], WIDTH)
    by_point = panels.transpose(0, 2, 1)
    by_point[:full] = points[: full * WIDTH].reshape(full, WIDTH, points.shape[1])
    if rest:
        by_point[full, :rest] = points[-rest:]
        by_point[full, rest:] = points[-1]
    return panels


@helper
def tile(
    points: Floats, a: int, b: int, c: int, d: int, panels: Floats, panel: int, code: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return the rdists from points a, b, c and d to the points of one panel."""
    width = points.shape[1]
    a, b, c, d = a * width, b * width, c * width, d * width
    start = panel * panels.shape[1] * WIDTH
    to_a = to_b = to_c = to_d = splat(0.0)
    if code == SQUARED:
        for column in range(width):
            values = load(panels, start + column * WIDTH)
            to_a = add_square(to_a, values, item(points, a + column))
            to_b = add_square(to_b, values, item(points, b + column))
            to_c = add_square(to_c, values, item(points, c + column))
            to_d = add_square(to_d, values, item(points, d + column))
    elif code == ABSOLUTE:
        for column in range(width):
            values = load(panels, start + column * WIDTH)
            to_a = add_absolute(to_a, values, item(points, a + column))
            to_b = add_absolute(to_b, values, item(points, b + column))
            to_c = add_absolute(to_c, values, item(points, c + column))
            to_d = add_absolute(to_d, values, item(points, d + column))
    else:
        for lane in range(WIDTH):
            column = 1 + int(item(panels, start + lane))
            to_a = select(1 << lane, item(points, a + column), to_a)
            to_b = select(1 << lane, item(points, b + column), to_b)
            to_c = select(1 << lane, item(points, c + column), to_c)
            to_d = select(1 << lane, item(points, d + column), to_d)
    return to_a, to_b, to_c, to_d


@helper
def pair_rdist(points: Floats, row: int, others: Floats, other: int, code: int) -> float:
    """Return the rdist between one point and one other. A gap in the point adds nothing."""
    width = points.shape[1]
    if code == LOOKUP:
        return item(points, row * width + 1 + int(item(others, other * width)))
    rdist = 0.0
    for column in range(width):
        b = item(others, other * width + column)
        a = known_or(item(points, row * width + column), b)
        rdist = add_square(rdist, a, b) if code == SQUARED else add_absolute(rdist, a, b)
    return rdist


@helper
def box_rdists(boxes: Floats, box: int, panels: Floats, panel: int, code: int) -> Lanes:
    """Bound from below the rdists from a panel's points to any point in a box.

    `boxes[box]` holds the low corner and then the high one. Rounding is monotonic, so the bound
    holds for the computed rdists too.
    """
    rdists = splat(0.0)
    if code != LOOKUP:
        width = panels.shape[1]
        for column in range(width):
            values = load(panels, (panel * width + column) * WIDTH)
            low = item(boxes, 2 * box * width + column)
            high = item(boxes, (2 * box + 1) * width + column)
            inside = lesser(greater(values, low), high)
            if code == SQUARED:
                rdists = add_square(rdists, values, inside)
            else:
                rdists = add_absolute(rdists, values, inside)
    return rdists
