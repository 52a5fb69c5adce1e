"""Choosing K: one whose clusters are clear, or else a small one whose clusters can be relied on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.describe.curve import Curve, bend, calinski_harabasz, solutions
from mstcluster.describe.stability import STABLE, stabilities
from mstcluster.kernels.metrics import Metric
from mstcluster.points.sample import Sample

SHARP_BEND = 3.0
STEEP = 0.5  # the SSE falls at least half as fast as K grows
SMALL_KS = range(2, 9)
TINY = 0.025  # of the weight
RESAMPLED_ROWS, DRAWS = 2500, 10


@dataclass(frozen=True)
class Verdict:
    suggested: int
    runner_up: int | None
    clear: bool
    reason: str
    look_further: bool


class Soundness(NamedTuple):
    stability: float  # of the least stable cluster
    smallest: float  # cluster, as a share of the weight


def choose_k(
    curve: Curve,
    ks: range,
    rows: int,
    is_clear: Callable[[int], bool],
    soundness: Callable[[Sequence[int]], dict[int, Soundness]],
    smallest: Callable[[int], float],
) -> Verdict:
    """`smallest` is the least share in the full search at a K, which may find other clusters."""
    scores = {k: score for k in ks if (score := calinski_harabasz(curve, k, rows))}
    if not scores:
        return Verdict(ks[-1], None, False, "The range or the data leave no other choice.", False)
    ranked = sorted(scores, key=lambda k: -scores[k])
    best, sharpest = ranked[0], max(scores, key=lambda k: bend(curve, k))
    look_further = best >= ks[-1] - 1 and _is_steep(curve, ks[-1])
    if k := next(filter(is_clear, dict.fromkeys([best, sharpest])), None):
        merit = "the highest Calinski-Harabasz index" if k == best else "the sharpest bend"
        reason = f"It has {merit}, and its clusters stand out from structureless data."
        rivals = [best, *(n for n in ranked if bend(curve, n) >= SHARP_BEND), *ranked]
        return Verdict(k, next((n for n in rivals if n != k), None), True, reason, look_further)
    small = {k: found for k, found in soundness(SMALL_KS).items() if k in scores}
    return _usable(small or soundness((min(scores),)), smallest, look_further)


def soundness_at(ks: Sequence[int], sample: Sample, metric: Metric) -> dict[int, Soundness]:
    """On a sample and a tree of its own, so that the range of the curve plays no part."""
    sample = sample.thinned(max(RESAMPLED_ROWS, 30 * max(ks)))

    def refit(points: Floats, weights: Floats) -> dict[int, Ints]:
        found = solutions(points, weights, metric, [k for k in ks if k <= len(points)])
        return {k: settled.labels for k, settled in found.items()}

    labellings = refit(sample.points, sample.weights)
    return {
        k: Soundness(
            float(np.nan_to_num(by_cluster).min()),
            float(np.bincount(labellings[k], sample.weights).min() / sample.weights.sum()),
        )
        for k, by_cluster in stabilities(sample, labellings, refit, DRAWS).items()
    }


def _usable(
    candidates: dict[int, Soundness], smallest: Callable[[int], float], look_further: bool
) -> Verdict:
    def merit(k: int) -> tuple[bool, float, int]:
        return candidates[k].smallest >= TINY, min(candidates[k].stability, STABLE), k

    candidates, searched = dict(candidates), set()
    while (k := max(candidates, key=merit)) not in searched:
        searched.add(k)
        candidates[k] = candidates[k]._replace(smallest=min(candidates[k].smallest, smallest(k)))
    others = sorted(candidates.keys() - {k}, key=merit, reverse=True)
    if merit(k)[:2] == (True, STABLE):
        why = f"This is the highest K up to {max(candidates)} with no unstable or tiny cluster."
    else:
        why = "No small K is stable under resampling either; this one comes nearest."
    reason = f"The rows form no clearly separate clusters. {why}"
    return Verdict(k, others[0] if others else None, False, reason, look_further)


def _is_steep(curve: Curve, k: int) -> bool:
    """Beyond the limit, and not just the ordinary fall that follows a sharp bend."""
    if k + 1 not in curve or max(bend(curve, n) for n in (k - 1, k) if n > 1) > 3 * SHARP_BEND:
        return False
    return curve[k].sse - curve[k + 1].sse >= STEEP / (k + 1) * curve[k].sse
