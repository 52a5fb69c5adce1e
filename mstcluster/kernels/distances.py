"""Distances between whole arrays of points, in blocks that stay in the cache."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.access import store
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.lanes import WIDTH, root
from mstcluster.kernels.metrics import EUCLIDEAN, Metric
from mstcluster.kernels.tiles import TILE_ROWS, aligned_empty, pair_rdist, panels_of, tile
from mstcluster.threads import in_threads, spans

R = TypeVar("R")

BLOCK_PAIRS = 1 << 17


class Targets:
    """Points laid out once, to be measured against many times."""

    def __init__(self, points: Floats, metric: Metric) -> None:
        self.count = len(points)
        self.metric = metric
        self.panels = panels_of(points, metric.code)

    def rdists_from(self, points: Floats, rooted: bool = False) -> Floats:
        """Return the rdist from each point to each target, or its root if `rooted`."""
        rdists = aligned_empty(len(points), len(self.panels) * WIDTH)
        _fill_rdists(points, self.panels, self.metric.code, rooted, rdists)
        watch.count_distances(len(points) * self.count)
        return rdists[:, : self.count]

    def lengths_from(self, points: Floats) -> Floats:
        if self.metric is EUCLIDEAN:  # the roots are free while the rdists are in registers
            return self.rdists_from(points, rooted=True)
        return self.metric.lengths(self.rdists_from(points))

    def map_blocks(
        self, points: Floats, reduce: Callable[[Floats, slice], R], rdists: bool = False
    ) -> list[R]:
        """Call `reduce(distances, span)` on spans of the points, so no whole matrix is held."""
        measure = self.rdists_from if rdists else self.lengths_from
        # Wide panels are costly to read, so more rows share each reading.
        rows = max(BLOCK_PAIRS // self.count, min(self.panels.shape[1], 32), TILE_ROWS)
        blocks = spans(len(points), rows - rows % TILE_ROWS)
        return in_threads(lambda span: reduce(measure(points[span]), span), blocks)


def distance_sums(points: Floats, targets: Floats, weights: Floats, metric: Metric) -> Floats:
    """Return each point's weighted sum of distances to all the targets."""
    sums = Targets(targets, metric).map_blocks(points, lambda lengths, _: lengths @ weights)
    return np.concatenate(sums)


def paired_rdists(points: Floats, others: Floats, partners: Ints, metric: Metric) -> Floats:
    """Return the rdist from `points[i]` to `others[partners[i]]`, for every i."""
    rdists = np.empty(len(points))
    in_threads(
        lambda span: _fill_paired(points[span], others, partners[span], metric.code, rdists[span]),
        spans(len(points), (1 << 20) // points.shape[1]),
    )
    watch.count_distances(len(points))
    return rdists


@kernel
def _fill_rdists(points: Floats, panels: Floats, code: int, rooted: bool, rdists: Floats) -> None:
    last = len(points) - 1
    for panel in range(len(panels)):
        for a in range(0, last + 1, TILE_ROWS):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            to_a, to_b, to_c, to_d = tile(points, a, b, c, d, panels, panel, code)
            if rooted:
                to_a, to_b, to_c, to_d = root(to_a), root(to_b), root(to_c), root(to_d)
            store(rdists, (a * len(panels) + panel) * WIDTH, to_a)
            store(rdists, (b * len(panels) + panel) * WIDTH, to_b)
            store(rdists, (c * len(panels) + panel) * WIDTH, to_c)
            store(rdists, (d * len(panels) + panel) * WIDTH, to_d)


@kernel
def _fill_paired(points: Floats, others: Floats, partners: Ints, code: int, rdists: Floats) -> None:
    for row in range(len(points)):
        rdists[row] = pair_rdist(points, row, others, partners[row], code)
