"""Each column's ends and exact power sums, over the rows that have weight. Gaps are passed over."""

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.kernels.access import item, load, load_first, store
from mstcluster.kernels.exact_sums import deposit
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.lanes import (
    WIDTH,
    add,
    divide,
    equal,
    greater,
    known_or,
    lesser,
    multiply,
    select,
    splat,
    subtract,
)


def column_ends(points: Floats, weights: Floats) -> tuple[Floats, Floats, bool]:
    """Return each column's lowest and highest value, and whether there is any gap."""
    width = points.shape[1]
    found = np.repeat([[np.inf], [-np.inf], [0.0]], _padded(width), axis=1)
    _ends(points, weights, found)
    return found[0, :width], found[1, :width], bool(np.isnan(found[2]).any())


def power_sums(
    points: Floats, weights: Floats, middle: Floats, radius: Floats, extractors: Floats, gaps: bool
) -> Floats:
    """Sum u = (value - middle) / radius, u² and the weight of the gaps, by bin and column."""
    width = points.shape[1]
    scaling = np.ones((2, _padded(width)))
    sums = np.zeros((3, len(extractors), _padded(width)))
    scaling[:, :width] = middle, radius
    _power_sums(points, weights, scaling, np.ascontiguousarray(extractors), gaps, sums)
    return sums[:, :, :width]


def _padded(width: int) -> int:
    return width + -width % WIDTH


@kernel
def _ends(points: Floats, weights: Floats, found: Floats) -> None:
    width, stride = points.shape[1], found.shape[1]
    for row in range(len(points)):
        for at in range(0, width if item(weights, row) else 0, WIDTH):
            values = load_first(points, row * width + at, width - at)
            store(found, at, lesser(values, load(found, at)))
            store(found, stride + at, greater(values, load(found, stride + at)))
            store(found, 2 * stride + at, add(load(found, 2 * stride + at), multiply(values, 0.0)))


@kernel
def _power_sums(
    points: Floats, weights: Floats, scaling: Floats, extractors: Floats, gaps: bool, sums: Floats
) -> None:
    width, (_, bins, stride) = points.shape[1], sums.shape
    for row in range(len(points)):
        weight = item(weights, row)
        for at in range(0, width if weight else 0, WIDTH):
            values = load_first(points, row * width + at, width - at)
            middle = load(scaling, at)
            units = divide(subtract(known_or(values, middle), middle), load(scaling, stride + at))
            first = multiply(units, weight)
            second = multiply(first, units)
            absent = select(equal(values, values), splat(0.0), weight) if gaps else splat(0.0)
            for level in range(bins):
                extractor, index = splat(item(extractors, level)), level * stride + at
                first = deposit(first, extractor, sums, index)
                second = deposit(second, extractor, sums, bins * stride + index)
                if gaps:
                    absent = deposit(absent, extractor, sums, 2 * bins * stride + index)
