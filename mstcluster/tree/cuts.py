"""Cutting a spanning tree into K parts."""

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.union_find import components
from mstcluster.settings import Method
from mstcluster.tree.balanced_cut import balanced_cut
from mstcluster.tree.edges import Edges
from mstcluster.tree.gain_cut import gain_cut
from mstcluster.tree.ward import group_means, merge_order, merged_groups

PIECES_A_CLUSTER = 6


def cut_tree(points: Floats, weights: Floats, edges: Edges, k: int, method: Method) -> Ints:
    """Each point's part."""
    if method.cut == "longest":
        kept = edges.take(slice(len(points) - k))
        return components(len(points), kept.low, kept.high)
    if method.cut == "balanced":
        return balanced_cut(weights, edges, k, method.max_gini)
    pieces = gain_cut(points, weights, edges, PIECES_A_CLUSTER * k)
    means, mass = group_means(points, weights, pieces)
    return merged_groups(len(means), merge_order(means, mass, k), k)[pieces]
