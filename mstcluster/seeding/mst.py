"""MST seeding: build the sample's minimum spanning tree and cut it into K parts."""

from mstcluster.kernels.metrics import Metric
from mstcluster.points.sample import Sample
from mstcluster.seeding.proposal import Proposal
from mstcluster.settings.method import Method
from mstcluster.tree.build import spanning_tree
from mstcluster.tree.cuts import Pieces, cut_tree

# The rows that a rough tree spans: at least, and for each cluster. They are our own choices, and
# the `seedings` benchmark measures what they give.
TREE_ROWS = {"quick": (250, 12), "normal": (2000, 30), "thorough": (2000, 30)}


def propose(sample: Sample, k: int, method: Method, metric: Metric) -> Proposal:
    if method.rough_tree and not method.shows_tree:
        return Proposal(centers=rough_pieces(sample, k, k, metric, method.effort).centers(k))
    tree = spanning_tree(sample.points, metric, method.mst)
    parts = cut_tree(sample.points, sample.weights, tree.edges, k, method, metric)
    return Proposal(parts=parts, tree=tree)


def rough_pieces(sample: Sample, fewest: int, most: int, metric: Metric, effort: str) -> Pieces:
    """Cut the tree of some of the sample's rows. Where settling follows, that is as good as all."""
    least, each = TREE_ROWS[effort]
    few = sample.thinned(max(least, each * most))
    return Pieces.of(few.points, few.weights, spanning_tree(few.points, metric).edges, fewest, most)
