"""Kruskal: take edges in rising order, skipping those that close a cycle. O(n²) time, O(n) memory.

Nearly every edge is dropped before it is sorted. Given any spanning tree, an edge that is longer
than the whole path between its ends would close a cycle (Katriel, Sanders and Träff, 2003). With
the rows laid out in the order in which that tree joins them, the longest edge on a path is the
largest *link* between two rows, which is cheap to track. So the pairs are visited in a few
sweeps, each denser than the last and each filtered by the tree of the edges seen so far.
"""

from typing import NamedTuple

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.access import load
from mstcluster.kernels.distances import paired_rdists
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.lanes import WIDTH, at_most, first_lane, greater, pick
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.tiles import TILE_ROWS, panels_of, tile
from mstcluster.kernels.union_find import find
from mstcluster.threads import spans, stream_in_threads
from mstcluster.tree.edges import Edges, blank_edges, in_order, joined, lightest_forest, pair_code

DENSER = 6  # each sweep visits this many times the pairs of the one before
BAND = 32  # rows that share one reading of each panel
EDGES_HELD = 1 << 20


class Lineup(NamedTuple):
    """The rows in the order of joining. Link i, an edge's rank, lies between rows i - 1 and i."""

    rows: Ints
    points: Floats
    panels: Floats
    links: Ints
    links_in_panel: Ints  # the largest link from a panel's first row to this one
    rdists_in_panel: Floats
    link_rdists: Floats  # by rank
    link_codes: Ints


def build(points: Floats, metric: Metric) -> Edges:
    count = len(points)
    chain = np.arange(count - 1)
    tree = in_order(Edges(chain, chain + 1, paired_rdists(points[:-1], points, chain + 1, metric)))
    strides = [1]
    while strides[0] * DENSER * WIDTH < count:
        strides.insert(0, strides[0] * DENSER)
    for stride in strides:
        tree = _sweep(points, metric, tree, stride)
    return tree


def _sweep(points: Floats, metric: Metric, tree: Edges, stride: int) -> Edges:
    """Improve the tree with the pairs in every `stride`-th panel after each row's own."""
    lineup = _line_up(points, metric, tree)

    def survivors(bands: slice) -> Edges:
        batches, found = [], blank_edges(1 << 15)
        reach = np.empty(BAND, np.int64)
        cursor = np.array([bands.start * BAND, 0, 0])  # first row, panel, pairs measured
        stop = min(bands.stop * BAND, len(points))
        while cursor[0] < stop:
            filled = _filter(lineup, metric.code, stride, cursor, stop, reach, found)
            batches.append(found.take(np.arange(filled)))
            if len(batches) * len(found.rdists) > EDGES_HELD:
                batches = [lightest_forest(len(points), batches)]
        watch.count_distances(int(cursor[2]))
        return joined(batches)

    bands = -(-len(points) // BAND)
    tasks = spans(bands, min((1 << 28) * stride // (lineup.panels.size * BAND), bands // 8 + 16))
    held, size = [tree], 0
    for batch in watch.track(stream_in_threads(survivors, tasks, ahead=4), "Kruskal", len(tasks)):
        held.append(batch)
        size += len(batch.rdists)
        if size > max(EDGES_HELD, len(points)):
            held, size = [lightest_forest(len(points), held)], 0
    return lightest_forest(len(points), held)


def _line_up(points: Floats, metric: Metric, tree: Edges) -> Lineup:
    count = len(points)
    rows, links = np.arange(count), np.zeros(count + -count % WIDTH, np.int64)
    following, link_before = np.empty((2, count), np.int64)
    _chain_sets(tree, np.arange(count), np.arange(count), following, link_before, rows, links)
    inner = links.reshape(-1, WIDTH).copy()
    inner[:, 0] = 0
    since_start = np.maximum.accumulate(inner, axis=1).ravel()
    rdists_since_start = tree.rdists[since_start]
    placed = points[rows]
    codes = tree.low << 32 | tree.high
    panels = panels_of(placed, metric.code)
    return Lineup(rows, placed, panels, links, since_start, rdists_since_start, tree.rdists, codes)


@kernel
def _chain_sets(
    tree: Edges,
    parents: Ints,
    tails: Ints,
    following: Ints,
    link_before: Ints,
    rows: Ints,
    links: Ints,
) -> None:
    """Replay the tree, with each set a list that starts at its root. Sets join end to end."""
    for rank in range(len(tree.rdists)):
        a, b = find(parents, tree.low[rank]), find(parents, tree.high[rank])
        following[tails[a]], link_before[b] = b, rank
        tails[a], parents[b] = tails[b], a
    rows[0] = find(parents, 0)
    for index in range(1, len(rows)):
        rows[index] = following[rows[index - 1]]
        links[index] = link_before[rows[index]]


@kernel
def _filter(
    lineup: Lineup, code: int, stride: int, cursor: Ints, stop: int, reach: Ints, found: Edges
) -> int:
    """Collect the edges that beat their path in the tree, until `stop` or until `found` is full.

    `reach` holds, for each row of the band, the largest link up to the panel's first row.
    """
    filled, count = 0, len(lineup.rows)
    while cursor[0] < stop:
        first, last = cursor[0], min(cursor[0] + BAND, count) - 1
        passed = 0  # the largest link in the panels that were skipped since the last visit
        for panel in range(max(cursor[1], first // WIDTH), len(lineup.panels)):
            start = panel * WIDTH
            if start > first:
                passed = max(passed, lineup.links[start], lineup.links_in_panel[start - 1])
            if start > last + WIDTH and (panel - first // BAND) % stride:
                continue
            if filled + BAND * WIDTH > len(found.rdists):
                cursor[1] = panel
                return filled
            if start <= last + WIDTH:
                largest = 0
                for index in range(min(start, count - 1), first, -1):
                    largest = max(largest, lineup.links[index])
                    if index - 1 <= last:
                        reach[index - 1 - first] = largest
                passed = 0
            for a in range(first, min(last + 1, start + WIDTH), TILE_ROWS):
                b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
                rdists = tile(lineup.points, a, b, c, d, lineup.panels, panel, code)
                limits = load(lineup.rdists_in_panel, start)
                for row in range(a, d + 1):
                    if row < start:
                        reach[row - first] = link = max(reach[row - first], passed)
                        light = at_most(rdists[row - a], greater(limits, lineup.link_rdists[link]))
                    else:  # within its own panel a row has few pairs, so all are kept
                        link, light = count - 2, (1 << WIDTH) - (2 << row - start)
                    if light:
                        offered = rdists[row - a]
                        filled = _keep(lineup, row, start, link, offered, light, found, filled)
            cursor[2] += (last + 1 - first) * WIDTH
        cursor[0], cursor[1] = last + 1, 0
    return filled


@helper
def _keep(
    lineup: Lineup,
    row: int,
    start: int,
    link: int,
    rdists: Floats,
    light: int,
    found: Edges,
    filled: int,
) -> int:
    """Settle ties with the longest edge of the path by the canonical order."""
    while light:
        lane = first_lane(light)
        light &= light - 1
        if start + lane < len(lineup.rows):
            a, b, rdist = lineup.rows[row], lineup.rows[start + lane], pick(rdists, lane)
            longest = max(link, lineup.links_in_panel[start + lane])
            if rdist < lineup.link_rdists[longest] or pair_code(a, b) < lineup.link_codes[longest]:
                found.low[filled], found.high[filled], found.rdists[filled] = a, b, rdist
                filled += 1
    return filled
