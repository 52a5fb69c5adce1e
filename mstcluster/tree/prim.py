"""Prim: grow one tree by the nearest outside row. O(n²) time, O(n) memory, one thread.

Rows that join the tree are swapped out of the panels, so each step measures only what is left.
"""

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.access import load
from mstcluster.kernels.jit import kernel
from mstcluster.kernels.lanes import WIDTH, at_most, first_lane, pick
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.tiles import panels_of, tile
from mstcluster.threads import spans
from mstcluster.tree.edges import Edges, blank_edges, in_order, pair_code


def build(points: Floats, metric: Metric) -> Edges:
    count = len(points)
    panels = panels_of(points, metric.code)
    # Each outside row (`low`) has its best edge into the tree. The last row starts the tree.
    links = blank_edges(len(panels) * WIDTH)
    links.low[:] = np.arange(len(links.low))
    links.rdists[:] = np.nan  # fails every comparison
    links.rdists[: count - 1] = np.inf
    found = blank_edges(count)
    found.low[0] = count - 1
    for steps in watch.track(spans(count - 1, (1 << 31) // panels.size), "Prim"):
        _grow(points, panels, metric.code, links, found, steps.start, steps.stop)
    watch.count_distances(count * (count - 1) // 2)
    return in_order(found.take(slice(1, None)))


@kernel
def _grow(
    points: Floats, panels: Floats, code: int, links: Edges, found: Edges, start: int, stop: int
) -> None:
    rows: Ints = links.low
    partners, rdists = links.high, links.rdists
    for step in range(start, stop):
        newest, last = found.low[step], len(points) - 2 - step
        chosen, least, chosen_code = 0, np.inf, 0
        for panel in range(last // WIDTH + 1):
            offered = tile(points, newest, newest, newest, newest, panels, panel, code)[0]
            nearer = at_most(offered, load(rdists, panel * WIDTH))
            while nearer:
                lane = first_lane(nearer)
                nearer &= nearer - 1
                index, rdist = panel * WIDTH + lane, pick(offered, lane)
                if rdist < rdists[index] or newest < partners[index]:
                    rdists[index], partners[index] = rdist, newest
            rivals = at_most(load(rdists, panel * WIDTH), least)
            while rivals:
                index = panel * WIDTH + first_lane(rivals)
                rivals &= rivals - 1
                pair = pair_code(rows[index], partners[index])
                if rdists[index] < least or (rdists[index] == least and pair < chosen_code):
                    chosen, least, chosen_code = index, rdists[index], pair
        found.low[step + 1], found.high[step + 1] = rows[chosen], partners[chosen]
        found.rdists[step + 1] = least
        rows[chosen], partners[chosen], rdists[chosen] = rows[last], partners[last], rdists[last]
        rdists[last] = np.nan
        for column in range(panels.shape[1]):
            moved = panels[last // WIDTH, column, last % WIDTH]
            panels[chosen // WIDTH, column, chosen % WIDTH] = moved
