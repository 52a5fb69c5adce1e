"""Boruvka on a k-d tree: every part takes its shortest outside edge, until one part is left.

About O(n log n) with few columns. WIDTH neighbouring rows search the tree together, one in each
lane. A row's nearest outsider stays valid until the two are joined, and bounds its next one.
"""

from typing import NamedTuple

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.access import load, store
from mstcluster.kernels.jit import helper, kernel
from mstcluster.kernels.kdtree import KdTree, build_kdtree
from mstcluster.kernels.lanes import WIDTH, at_most, below, equal, least, lesser, select, splat
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.tiles import TILE_ROWS, aligned_empty, box_rdists, pair_rdist, tile
from mstcluster.kernels.union_find import find
from mstcluster.threads import in_threads, spans
from mstcluster.tree.edges import Edges, blank_edges, in_order, pair_code

MIXED = -1  # a node with rows of several parts; also a row whose nearest outsider is not known
VISITORS_A_TASK = 8192


class Forest(NamedTuple):
    """The parts so far, each named by its root. Rows are in the order of the k-d tree."""

    parts: Ints
    node_parts: Ints
    nearest: Ints  # each row's nearest outsider
    rdists: Floats  # to it, or a lower bound where it is not known
    ceilings: Floats  # by part: some outside edge is this short
    choices: Ints  # by part: the row with its best edge


def build(points: Floats, metric: Metric) -> Edges:
    count = len(points)
    tree = build_kdtree(points)
    forest = Forest(
        parts=np.arange(count),
        node_parts=np.empty(len(tree.children), np.int64),
        nearest=np.full(count, MIXED),
        rdists=np.zeros(count),
        ceilings=np.full(count, np.inf),
        choices=np.full(count, MIXED),
    )
    found, joined = blank_edges(count - 1), 0

    def search(indices: slice) -> None:
        pairs = _search(tree, forest, metric.code, indices.start, indices.stop, *_scratch(tree))
        watch.count_distances(pairs)

    tasks = spans(count, min(count // 16 + 1024, (1 << 17) // points.shape[1] ** 2 + 1024))
    for _ in watch.track(range(count.bit_length()), "Boruvka"):
        if joined < count - 1:
            _prepare(tree, forest, metric.code)
            in_threads(search, tasks)
            joined = _join(tree, forest, found, joined)
    return in_order(found)


def nearest_rows(points: Floats, visitors: Floats, metric: Metric) -> Ints:
    """Find each visitor's nearest point by the same search. To a visitor, all are outsiders."""
    tree, queue = build_kdtree(points), build_kdtree(visitors)
    parts = np.zeros(len(points), np.int64)
    node_parts = np.zeros(len(tree.children), np.int64)
    indices, rows = np.empty((2, len(visitors)), np.int64)

    def search(span: slice) -> None:
        some, code = queue.points[span], metric.code
        pairs = _visit(tree, parts, node_parts, code, some, indices[span], *_scratch(tree))
        watch.count_distances(pairs)

    in_threads(search, spans(len(visitors), VISITORS_A_TASK))
    rows[queue.rows] = tree.rows[indices]
    return rows


def _scratch(tree: KdTree) -> tuple[Floats, Floats, Ints]:
    """Allocate a panel, its lanes' state, and a stack of nodes."""
    panel = aligned_empty(1, tree.points.shape[1], WIDTH)
    return panel, aligned_empty(4, WIDTH), np.empty(len(tree.children), np.int64)


@kernel
def _visit(
    tree: KdTree,
    parts: Ints,
    node_parts: Ints,
    code: int,
    visitors: Floats,
    indices: Ints,
    panel: Floats,
    lanes: Floats,
    stack: Ints,
) -> int:
    pairs = 0
    for start in range(0, len(visitors), WIDTH):
        used = min(WIDTH, len(visitors) - start)
        for lane in range(WIDTH):
            for column in range(panel.shape[1]):
                panel[0, column, lane] = visitors[start + min(lane, used - 1), column]
            lanes[1, lane], lanes[2, lane] = MIXED, np.inf
        pairs += _descend(tree, parts, node_parts, code, panel, lanes, stack) * used
        for lane in range(used):
            indices[start + lane] = int(lanes[3, lane])
    return pairs


@kernel
def _prepare(tree: KdTree, forest: Forest, code: int) -> None:
    """Forget neighbours that have been joined, and give every part a ceiling."""
    parts, node_parts, nearest, rdists, ceilings, _ = forest
    for index in range(len(parts)):
        part = parts[index]
        if nearest[index] != MIXED:
            if parts[nearest[index]] == part:
                nearest[index] = MIXED
            else:
                ceilings[part] = min(ceilings[part], rdists[index])
        if index and parts[index - 1] != part:
            rdist = pair_rdist(tree.points, index, tree.points, index - 1, code)
            ceilings[part] = min(ceilings[part], rdist)
            ceilings[parts[index - 1]] = min(ceilings[parts[index - 1]], rdist)
    for node in range(len(node_parts) - 1, -1, -1):
        child = tree.children[node]
        if child:
            part = node_parts[child] if node_parts[child] == node_parts[child + 1] else MIXED
        else:
            part = parts[tree.spans[node, 0]]
            for index in range(tree.spans[node, 0], tree.spans[node, 1]):
                if parts[index] != part:
                    part = MIXED
                    break
        node_parts[node] = part


@kernel
def _search(
    tree: KdTree,
    forest: Forest,
    code: int,
    start: int,
    stop: int,
    panel: Floats,
    lanes: Floats,
    stack: Ints,
) -> int:
    """Find the nearest outsider of each row that might have its part's best edge.

    Threads share the ceilings without a lock. A lost update only leaves one too high.
    """
    parts, node_parts, nearest, rdists, ceilings, _ = forest
    pairs = 0
    while start < stop:
        used = 0
        while start < stop and used < WIDTH:
            if nearest[start] == MIXED and rdists[start] <= ceilings[parts[start]]:
                for column in range(panel.shape[1]):
                    panel[0, column, used] = tree.points[start, column]
                lanes[0, used], lanes[1, used] = start, parts[start]
                lanes[2, used] = ceilings[parts[start]]
                used += 1
            start += 1
        for lane in range(used, WIDTH):
            lanes[2, lane] = -1.0  # nothing is this near
        pairs += _descend(tree, parts, node_parts, code, panel, lanes, stack) * used
        for lane in range(used):
            index, part = int(lanes[0, lane]), int(lanes[1, lane])
            rdists[index], nearest[index] = lanes[2, lane], int(lanes[3, lane])
            if rdists[index] < ceilings[part]:
                ceilings[part] = rdists[index]
    return pairs


@helper
def _descend(
    tree: KdTree,
    parts: Ints,
    node_parts: Ints,
    code: int,
    panel: Floats,
    lanes: Floats,
    stack: Ints,
) -> int:
    """Find each lane's nearest outsider. `lanes` has its index, part, best rdist and that row."""
    own, best = load(lanes, WIDTH), load(lanes, 2 * WIDTH)
    best_index, best_row = splat(float(MIXED)), splat(np.inf)
    stack[0], depth, visited = 0, 1, 0
    while depth:
        depth -= 1
        node = stack[depth]
        reach = at_most(box_rdists(tree.boxes, node, panel, 0, code), best)
        if not reach & ~equal(own, float(node_parts[node])):
            continue
        child = tree.children[node]
        if child:
            left = least(select(reach, box_rdists(tree.boxes, child, panel, 0, code), np.inf))
            right = least(select(reach, box_rdists(tree.boxes, child + 1, panel, 0, code), np.inf))
            stack[depth], stack[depth + 1] = child + (left <= right), child + (left > right)
            depth += 2
            continue
        first, last = tree.spans[node, 0], tree.spans[node, 1] - 1
        visited += last + 1 - first
        for a in range(first, last + 1, TILE_ROWS):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            rdists = tile(tree.points, a, b, c, d, panel, 0, code)
            if not at_most(
                lesser(lesser(rdists[0], rdists[1]), lesser(rdists[2], rdists[3])), best
            ):
                continue
            for offset in range(TILE_ROWS):
                index = min(a + offset, last)
                row = float(tree.rows[index])
                # From one row, equal edges rank as their other ends do.
                rdist = rdists[offset]
                wins = below(rdist, best) | equal(rdist, best) & below(row, best_row)
                wins &= ~equal(own, float(parts[index]))
                best = select(wins, rdist, best)
                best_row = select(wins, row, best_row)
                best_index = select(wins, float(index), best_index)
    store(lanes, 2 * WIDTH, best)
    store(lanes, 3 * WIDTH, best_index)
    return visited


@kernel
def _join(tree: KdTree, forest: Forest, found: Edges, joined: int) -> int:
    parts, _, nearest, rdists, ceilings, choices = forest
    rows = tree.rows
    for index in range(len(parts)):
        if nearest[index] != MIXED and rdists[index] <= ceilings[parts[index]]:
            rival = choices[parts[index]]
            if rival == MIXED or (rdists[index], pair_code(rows[index], rows[nearest[index]])) < (
                rdists[rival],
                pair_code(rows[rival], rows[nearest[rival]]),
            ):
                choices[parts[index]] = index
    for part in range(len(parts)):
        index = choices[part]
        if index != MIXED:
            choices[part], ceilings[part] = MIXED, np.inf
            a, b = find(parts, index), find(parts, nearest[index])
            if a != b:
                parts[max(a, b)] = min(a, b)
                found.low[joined], found.high[joined] = rows[index], rows[nearest[index]]
                found.rdists[joined] = rdists[index]
                joined += 1
    for index in range(len(parts)):  # a parent always comes before its child
        parts[index] = parts[parts[index]]
    return joined
