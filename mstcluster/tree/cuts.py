"""Cutting a spanning tree into K parts."""

from dataclasses import dataclass

from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.groups import group_means
from mstcluster.kernels.metrics import Metric
from mstcluster.kernels.union_find import components
from mstcluster.settings.method import Method
from mstcluster.tree.balanced_cut import balanced_cut
from mstcluster.tree.edges import Edges
from mstcluster.tree.gain_cut import gain_cut
from mstcluster.tree.ward import merge_order, merged_groups

PIECES_A_CLUSTER = 6  # our own choice; the `seedings` benchmark measures what it gives


def cut_tree(
    points: Floats, weights: Floats, edges: Edges, k: int, method: Method, metric: Metric
) -> Ints:
    """Cut the tree into K parts by the method's rule, and return each point's part."""
    if method.cut == "longest":
        kept = edges.take(slice(len(points) - k))
        return components(len(points), kept.low, kept.high)
    if method.cut == "balanced":
        return balanced_cut(weights, edges, k, method.max_gini)
    if method.cut == "sparse":
        from mstcluster.tree.sparse_cut import sparse_cut

        return sparse_cut(points, weights, edges, k, metric)
    return Pieces.of(points, weights, edges, k, k).parts(k)


@dataclass(frozen=True)
class Pieces:
    """The tree cut by gain into more pieces than are wanted, and the order in which they merge."""

    labels: Ints
    means: Floats
    weights: Floats
    merges: Ints

    @classmethod
    def of(cls, points: Floats, weights: Floats, edges: Edges, fewest: int, most: int) -> "Pieces":
        labels = gain_cut(points, weights, edges, PIECES_A_CLUSTER * most)
        means, mass = group_means(points, weights, labels)
        return cls(labels, means, mass, merge_order(means, mass, fewest))

    def parts(self, k: int) -> Ints:
        return merged_groups(len(self.means), self.merges, k)[self.labels]

    def centers(self, k: int) -> Floats:
        groups = merged_groups(len(self.means), self.merges, k)
        return group_means(self.means, self.weights, groups)[0]
