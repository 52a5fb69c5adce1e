"""A changing multiset of sizes that can sum its distances to any one size, in O(log n).

It is a treap with one node for each distinct size. Nodes are never removed; their counts fall to 0.
"""

from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.jit import helper

SIZE, COUNT, COUNT_BELOW, SUM_BELOW = range(4)  # "below" is in the node's subtree, with the node
LEFT, RIGHT, PARENT, PRIORITY = range(4)


class Census(NamedTuple):
    """A treap of sizes. Node 0 is none; its left child is the root, and its PARENT counts nodes."""

    values: Floats
    links: Ints

    @classmethod
    def with_room(cls, sizes: int) -> "Census":
        return cls(np.zeros((sizes + 1, 4)), np.zeros((sizes + 1, 4), np.int64))


@helper
def differences_from(census: Census, size: float) -> float:
    values, links = census
    differences, node = 0.0, links[0, LEFT]
    while node:
        side = LEFT if values[node, SIZE] < size else RIGHT  # the subtree wholly on one side
        child = links[node, side]
        differences += abs(values[child, SUM_BELOW] - size * values[child, COUNT_BELOW])
        differences += abs(values[node, SIZE] - size) * values[node, COUNT]
        node = links[node, 1 - side]
    return differences


@helper
def recount(census: Census, size: float, change: float) -> None:
    values, links = census
    parent, side, node = 0, LEFT, links[0, LEFT]
    while node and values[node, SIZE] != size:
        parent, side = node, LEFT if size < values[node, SIZE] else RIGHT
        node = links[parent, side]
    if not node:
        node = links[0, PARENT] = links[0, PARENT] + 1
        scrambled = node * 0x2545F4914F6CDD1D
        links[node, PRIORITY] = (scrambled ^ scrambled >> 29) * 0x2545F4914F6CDD1D
        values[node, SIZE], links[node, PARENT], links[parent, side] = size, parent, node
        while links[node, PARENT] and links[node, PRIORITY] > links[links[node, PARENT], PRIORITY]:
            _rotate_up(census, node)
    values[node, COUNT] += change
    while node:
        _sum_up(census, node)
        node = links[node, PARENT]


@helper
def _rotate_up(census: Census, node: int) -> None:
    links = census.links
    parent = links[node, PARENT]
    above, side = links[parent, PARENT], LEFT if links[parent, LEFT] == node else RIGHT
    inner = links[parent, side] = links[node, 1 - side]
    if inner:
        links[inner, PARENT] = parent
    links[above, LEFT if links[above, LEFT] == parent else RIGHT] = node
    links[node, 1 - side], links[node, PARENT], links[parent, PARENT] = parent, above, node
    _sum_up(census, parent)


@helper
def _sum_up(census: Census, node: int) -> None:
    values, left, right = census.values, census.links[node, LEFT], census.links[node, RIGHT]
    count, own = values[node, COUNT], values[node, COUNT] * values[node, SIZE]
    values[node, COUNT_BELOW] = count + values[left, COUNT_BELOW] + values[right, COUNT_BELOW]
    values[node, SUM_BELOW] = own + values[left, SUM_BELOW] + values[right, SUM_BELOW]
