"""Disjoint sets of rows, as an array of parents."""

import numpy as np

from mstcluster.arrays import Flags, Ints
from mstcluster.kernels.jit import helper, kernel


def components(count: int, starts: Ints, ends: Ints) -> Ints:
    """Label the connected parts of a graph 0, 1, ... in the order of their first rows."""
    parents = np.arange(count)
    join_all(parents, starts, ends, np.empty(len(starts), np.bool_))
    return number_sets(parents)


def number_sets(parents: Ints) -> Ints:
    flatten(parents)
    return (np.cumsum(parents == np.arange(len(parents))) - 1)[parents]


@helper
def find(parents: Ints, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def join_all(parents: Ints, starts: Ints, ends: Ints, joined: Flags) -> None:
    """Take the edges in order, marking those that join two sets. A set's root is its first row."""
    for edge in range(len(starts)):
        a, b = find(parents, starts[edge]), find(parents, ends[edge])
        joined[edge] = a != b
        parents[max(a, b)] = min(a, b)


@kernel
def flatten(parents: Ints) -> None:
    """Point every row straight at its root."""
    for row in range(len(parents)):
        parents[row] = find(parents, row)
