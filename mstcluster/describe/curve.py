"""The SSE at many values of K, from one tree and one merge order."""

from collections.abc import Iterable

from mstcluster import watch
from mstcluster.arrays import Floats
from mstcluster.kernels.metrics import Metric
from mstcluster.seeding.polish import Polisher, Settled
from mstcluster.threads import stream_in_threads
from mstcluster.tree.build import spanning_tree
from mstcluster.tree.cuts import Pieces

TOLERANCE = 2e-4


def solutions(
    points: Floats, weights: Floats, metric: Metric, ks: Iterable[int]
) -> dict[int, Settled]:
    """For consecutive, rising values of K. The SSE never rises."""
    ks = list(ks)
    pieces = Pieces.of(points, weights, spanning_tree(points, metric).edges, ks[0], ks[-1])
    polisher = Polisher(points, weights, metric)

    def solve(k: int) -> Settled:
        return polisher.settle(pieces.centers(k), TOLERANCE)

    found: dict[int, Settled] = {}
    for k, settled in zip(
        ks, watch.track(stream_in_threads(solve, ks), "Trying each K", len(ks)), strict=True
    ):
        if k - 1 in found and settled.sse > found[k - 1].sse:  # one more center cannot do worse
            settled = polisher.settle(polisher.with_more(found[k - 1], 1), TOLERANCE)
        found[k] = settled
    return found
