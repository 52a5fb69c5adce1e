"""A k-d tree that halves each box at the middle of its longest side."""

from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.jit import kernel
from mstcluster.threads import in_threads

LEAF_ROWS = 32
SUBTREES = 16  # at most about this many are built side by side


class KdTree(NamedTuple):
    points: Floats  # reordered so that every node holds a run of them
    rows: Ints  # where each came from
    spans: Ints  # (nodes, 2): start and stop
    children: Ints  # the first of two, which follow their parent, or 0 for a leaf
    boxes: Floats  # (nodes, 2, columns): low and high corners


def build_kdtree(points: Floats) -> KdTree:
    points, rows = points.copy(), np.arange(len(points))
    top = _grow(points, rows, 0, len(points), max(LEAF_ROWS, len(points) // SUBTREES * 2))
    stumps = np.flatnonzero(top.children == 0)
    runs = list(top.spans[stumps])
    subtrees = in_threads(lambda run: _grow(points, rows, run[0], run[1], LEAF_ROWS), runs)
    # Graft each subtree on, less its root, which the top already has.
    count = len(top.children)
    for stump, subtree in zip(stumps, subtrees, strict=True):
        subtree.children[subtree.children > 0] += count - 1
        top.children[stump] = subtree.children[0]
        count += len(subtree.children) - 1
    spans, children, boxes = (
        np.concatenate([getattr(top, field), *(getattr(tree, field)[1:] for tree in subtrees)])
        for field in ("spans", "children", "boxes")
    )
    return KdTree(points, rows, spans, children, boxes)


def _grow(points: Floats, rows: Ints, start: int, stop: int, leaf_rows: int) -> KdTree:
    most = 2 * (stop - start)  # pages that are never touched cost nothing
    spans, children = np.empty((most, 2), np.int64), np.empty(most, np.int64)
    boxes = np.empty((most, 2, points.shape[1]))
    spans[0] = start, stop
    count = _split_nodes(points, rows, spans, children, boxes, leaf_rows, np.empty(most, np.int64))
    return KdTree(points, rows, spans[:count].copy(), children[:count].copy(), boxes[:count].copy())


@kernel
def _split_nodes(
    points: Floats,
    rows: Ints,
    spans: Ints,
    children: Ints,
    boxes: Floats,
    leaf_rows: int,
    stack: Ints,
) -> int:
    width = points.shape[1]
    count = depth = 1
    stack[0] = 0
    while depth:
        depth -= 1
        node = stack[depth]
        start, stop = spans[node, 0], spans[node, 1]
        longest, axis = 0.0, 0
        for column in range(width):
            low = high = points[start, column]
            for row in range(start, stop):
                low = min(low, points[row, column])
                high = max(high, points[row, column])
            boxes[node, 0, column], boxes[node, 1, column] = low, high
            if high - low > longest:
                longest, axis = high - low, column
        children[node] = 0
        if stop - start <= leaf_rows or longest == 0:
            continue
        middle = boxes[node, 0, axis] + longest / 2
        if middle == boxes[node, 1, axis]:  # the sides are neighbouring floats
            middle = boxes[node, 0, axis]
        cut = start
        for row in range(start, stop):  # swapping every row costs less than guessing which
            low_side = points[row, axis] <= middle
            for column in range(width):
                points[row, column], points[cut, column] = points[cut, column], points[row, column]
            rows[row], rows[cut] = rows[cut], rows[row]
            cut += low_side
        children[node] = count
        spans[count, 0], spans[count, 1] = start, cut
        spans[count + 1, 0], spans[count + 1, 1] = cut, stop
        stack[depth], stack[depth + 1] = count + 1, count
        count, depth = count + 2, depth + 2
    return count
