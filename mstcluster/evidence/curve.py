"""The SSE at many values of K, from one tree and one merge order."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.kernels.metrics import Metric
from mstcluster.seeding.settle import Settled, Settler
from mstcluster.threads import stream_in_threads
from mstcluster.tree.build import spanning_tree
from mstcluster.tree.cuts import Pieces

# Our own choices. The `choice-of-k` benchmark measures what they give.
TOLERANCE = 2e-4  # the share of the SSE that counts as no gain
LOOK_AHEAD = 3  # the bend at K needs the curve this far beyond it


class Solution(Protocol):
    @property
    def centers(self) -> Floats: ...
    @property
    def weights(self) -> Floats: ...
    @property
    def labels(self) -> Ints: ...
    @property
    def sse(self) -> float: ...


Curve = dict[int, Solution]


def solutions(
    points: Floats,
    weights: Floats,
    metric: Metric,
    ks: Sequence[int],
    pieces: Pieces | None = None,
    tol: float = TOLERANCE,
) -> Curve:
    """Settle centers for each of these rising values of K. The SSE never rises along them."""
    if not ks:
        return {}
    if pieces is None:
        pieces = Pieces.of(points, weights, spanning_tree(points, metric).edges, ks[0], ks[-1])
    settler, rng = Settler(points, weights, metric), np.random.default_rng(0)

    def solve(k: int) -> Settled:
        return settler.settle(pieces.centers(k), tol)

    found: dict[int, Settled] = {}
    solved = watch.track(stream_in_threads(solve, ks), "Trying each K", len(ks))
    for k, settled in zip(ks, solved, strict=True):
        if k - 1 in found and settled.sse > found[k - 1].sse:  # one more center cannot do worse
            settled = settler.settle(settler.with_more(found[k - 1], 1, rng), tol)
        found[k] = settled
    return dict(found)


def bend(curve: Curve, k: int) -> float:
    """Return the fall of the SSE into K, over its mean fall just after."""
    beyond = min(k + LOOK_AHEAD, max(curve))
    after = (curve[k].sse - curve[beyond].sse) / max(beyond - k, 1)
    return (curve[k - 1].sse - curve[k].sse) / after if after > 0 else math.inf


def calinski_harabasz(total: float, within: float, k: int, rows: int) -> float | None:
    if not 1 < k < rows:
        return None
    return (total - within) / (k - 1) / (within / (rows - k)) if within else math.inf
