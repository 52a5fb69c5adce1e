"""Choosing K: one whose clusters are clear, or else a small one whose clusters can be relied on."""

from collections.abc import Callable
from dataclasses import dataclass

from mstcluster.evidence.curve import Curve, bend, calinski_harabasz
from mstcluster.evidence.stability import STABLE
from mstcluster.evidence.trial import Trial

# Our own choices. The `honest-k` benchmark measures what they give.
SHARP_BEND = 3.0  # as `bend` measures it: enough to make a K the runner-up
STEEP = 0.5  # the SSE falls at least half as fast as K grows
SMALL_KS = range(2, 9)
TINY = 0.025  # of the weight: a smaller cluster rules an unclear K out
ONE_CLOUD = "The rows form no clearly separate clusters."


@dataclass(frozen=True)
class Verdict:
    suggested: int
    reason: str
    runner_up: int | None = None
    look_further: bool = False
    clear: bool = False


def clear_k(curve: Curve, ks: range, rows: int, is_clear: Callable[[int], bool]) -> Verdict | None:
    scores = _scores(curve, ks, rows)
    if not scores:
        return None
    ranked = sorted(scores, key=lambda k: -scores[k])
    best, sharpest = ranked[0], max(scores, key=lambda k: bend(curve, k))
    if not (k := next(filter(is_clear, dict.fromkeys([best, sharpest])), None)):
        return None
    merit = "the highest Calinski-Harabasz index" if k == best else "the sharpest bend"
    reason = f"It has {merit}, and its clusters stand out from structureless data."
    rivals = [best, *(n for n in ranked if bend(curve, n) >= SHARP_BEND), *ranked]
    runner_up = next((n for n in rivals if n != k), None)
    return Verdict(k, reason, runner_up, _may_lie_further(curve, scores), clear=True)


def usable_k(
    curve: Curve, ks: range, rows: int, fit_at: Callable[[int], Trial], is_ranked: bool
) -> Verdict:
    """Suggest a K for rows that have no clear one. Only if it `is_ranked` is a runner-up fitted."""
    scores = _scores(curve, ks, rows)
    if not scores:
        return Verdict(ks[-1], "The range or the data leave no other choice.")
    small = [k for k in SMALL_KS if k in scores] or [min(scores)]

    def merit(k: int) -> tuple[bool, float, int]:
        return fit_at(k).smallest >= TINY, min(fit_at(k).stability, STABLE), k

    sound = (k for k in small[::-1] if fit_at(k).smallest >= TINY and fit_at(k).stability >= STABLE)
    if best := next(sound, None):
        why = f"This is the highest K up to {small[-1]} with no unstable or tiny cluster."
    else:
        best = max([k for k in small if fit_at(k).smallest >= TINY] or small, key=merit)
        why = "No small K is stable under resampling either; this one comes nearest."
    runner_up = max(set(small) - {best}, key=merit, default=None) if is_ranked else None
    return Verdict(best, f"{ONE_CLOUD} {why}", runner_up, _may_lie_further(curve, scores))


def _scores(curve: Curve, ks: range, rows: int) -> dict[int, float]:
    return {k: n for k in ks if (n := calinski_harabasz(curve[1].sse, curve[k].sse, k, rows))}


def _may_lie_further(curve: Curve, scores: dict[int, float]) -> bool:
    last = max(scores)
    return max(scores, key=scores.__getitem__) >= last - 1 and _is_steep(curve, last)


def _is_steep(curve: Curve, k: int) -> bool:
    """Tell whether the SSE still falls fast beyond K, and not just as it does after a bend."""
    if k + 1 not in curve or max(bend(curve, n) for n in (k - 1, k) if n > 1) > 3 * SHARP_BEND:
        return False
    return curve[k].sse - curve[k + 1].sse >= STEEP / (k + 1) * curve[k].sse
