"""MST seeding: build the sample's minimum spanning tree and cut it into K parts."""

from mstcluster.kernels.metrics import Metric
from mstcluster.points.sample import Sample
from mstcluster.seeding.proposal import Proposal
from mstcluster.settings.method import Method
from mstcluster.tree.build import spanning_tree
from mstcluster.tree.cuts import cut_tree


def propose(sample: Sample, k: int, method: Method, metric: Metric) -> Proposal:
    tree = spanning_tree(sample.points, metric, method.mst)
    return Proposal(parts=cut_tree(sample.points, sample.weights, tree.edges, k, method), tree=tree)
