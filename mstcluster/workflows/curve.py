"""The SSE at many values of K, from one tree and one merge order."""

from collections.abc import Iterable

from mstcluster import watch
from mstcluster.arrays import Floats
from mstcluster.kernels.metrics import Metric
from mstcluster.resources import stream_in_threads
from mstcluster.seeding.polish import Polisher, Settled
from mstcluster.tree.build import spanning_tree
from mstcluster.tree.cuts import PIECES_A_CLUSTER
from mstcluster.tree.gain_cut import gain_cut
from mstcluster.tree.ward import group_means, merge_order, merged_groups

TOLERANCE = 2e-4


def solutions(
    points: Floats, weights: Floats, metric: Metric, ks: Iterable[int]
) -> dict[int, Settled]:
    """For consecutive, rising values of K. The SSE never rises."""
    ks = list(ks)
    pieces = gain_cut(
        points, weights, spanning_tree(points, metric).edges, PIECES_A_CLUSTER * ks[-1]
    )
    means, mass = group_means(points, weights, pieces)
    merges = merge_order(means, mass, ks[0])
    polisher = Polisher(points, weights, metric)

    def solve(k: int) -> Settled:
        return polisher.settle(
            group_means(means, mass, merged_groups(len(means), merges, k))[0], TOLERANCE
        )

    found: dict[int, Settled] = {}
    for k, settled in zip(
        ks, watch.track(stream_in_threads(solve, ks), "Trying each K", len(ks)), strict=True
    ):
        if k - 1 in found and settled.sse > found[k - 1].sse:  # one more center cannot do worse
            settled = polisher.settle(polisher.with_more(found[k - 1], 1), TOLERANCE)
        found[k] = settled
    return found
