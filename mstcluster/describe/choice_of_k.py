"""Reading K off an SSE curve, and telling real clusters from the pieces of one cloud.

The Calinski-Harabasz index names the candidate, but it names one for noise too. So the candidate
is *clear* only if it beats structureless points of the same spread, cut into as many pieces: by a
sharper bend in the curve, by fewer rows on the borders between clusters, or by some of each.
"""

import math
from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Flags, Floats, sum_by
from mstcluster.describe.curve import solutions
from mstcluster.kernels.distances import Targets, paired_keys
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.points.sample import Sample
from mstcluster.seeding.polish import Settled

LOOK_AHEAD = 3  # the bend at K needs the curve this far beyond it
# Relative to structureless points: the least bend and the most rows on borders, pair by pair.
CLEAR_IF = ((5.0, math.inf), (1.5, 0.85), (0.65, 0.5))
SHARP_BEND = 3.0
BORDER = 0.1  # of the way between two centers, on each side of the middle
STEEP = 0.5  # the SSE falls at least half as fast as K grows
REFERENCE_ROWS, REFERENCE_COLUMNS = (300, 3000), 64

Curve = dict[int, Settled]


@dataclass(frozen=True)
class Verdict:
    suggested: int
    runner_up: int | None
    clear: bool
    reason: str
    look_further: bool


def calinski_harabasz(curve: Curve, k: int, rows: int) -> float | None:
    if not 1 < k < rows:
        return None
    within, between = curve[k].sse, curve[1].sse - curve[k].sse
    return between / (k - 1) / (within / (rows - k)) if within else math.inf


def choose_k(curve: Curve, k_min: int, k_max: int, rows: int, sample: Sample) -> Verdict:
    scores = {k: s for k in range(k_min, k_max + 1) if (s := calinski_harabasz(curve, k, rows))}
    if not scores:
        return Verdict(k_max, None, False, "The range or the data leave no other choice.", False)
    ranked = sorted(scores, key=lambda k: -scores[k])
    best, sharpest = ranked[0], max(scores, key=lambda k: _bend(curve, k))
    bends = [k for k in ranked if _bend(curve, k) >= SHARP_BEND]
    look_further = best >= k_max - 1 and _is_steep(curve, k_max)
    for k in dict.fromkeys([best, sharpest]):
        if clear := _is_clear(curve, k, sample):
            merit = "the highest Calinski-Harabasz index" if k == best else "the sharpest bend"
            reason = f"It has {merit}, and its clusters stand out from structureless data."
            break
    else:
        k = best if best in bends else max(scores, key=lambda k: _knee_depth(curve, k, k_max))
        reason = "The data show no distinct clusters in this range; past this K, more gain little."
    runner_up = next((other for other in [best, *bends, *ranked] if other != k), None)
    return Verdict(k, runner_up, clear, reason, look_further)


def _bend(curve: Curve, k: int) -> float:
    """The fall of the SSE into K over its mean fall just after."""
    beyond = min(k + LOOK_AHEAD, max(curve))
    after = (curve[k].sse - curve[beyond].sse) / max(beyond - k, 1)
    return (curve[k - 1].sse - curve[k].sse) / after if after > 0 else math.inf


def _is_steep(curve: Curve, k: int) -> bool:
    """Beyond the limit, and not just the ordinary fall that follows a sharp bend."""
    if k + 1 not in curve or max(_bend(curve, n) for n in (k - 1, k) if n > 1) > 3 * SHARP_BEND:
        return False
    return curve[k].sse - curve[k + 1].sse >= STEEP / (k + 1) * curve[k].sse


def _knee_depth(curve: Curve, k: int, k_max: int) -> float:
    """How far the curve hangs below the straight line between its ends."""
    fallen = (curve[1].sse - curve[k].sse) / (curve[1].sse - curve[k_max].sse)
    return fallen - (k - 1) / max(k_max - 1, 2)


def _is_clear(curve: Curve, k: int, sample: Sample) -> bool:
    if curve[k].sse == 0:
        return True
    ks = range(k - 1, min(k + LOOK_AHEAD, max(curve)) + 1)
    bends, borders = [1.0], []
    for points in _structureless(sample, max(int(np.clip(len(sample), *REFERENCE_ROWS)), 4 * k)):
        weights = np.ones(len(points))
        reference = solutions(points, weights, EUCLIDEAN, ks)
        bends.append(_bend(reference, k))
        borders.append(_border_share(points, weights, reference[k]))
    bend, usual = _bend(curve, k) / max(bends), min(borders)
    border = _border_share(sample.points, sample.weights, curve[k])
    chance = 3 * math.sqrt(usual / len(sample))
    return any(
        bend >= least and (math.isinf(most) or border <= min(most * usual, usual - chance))
        for least, most in CLEAR_IF
    )


def _border_share(points: Floats, weights: Floats, settled: Settled) -> float:
    """The share of a cluster that is nearly as close to another, averaged over the clusters."""
    centers, labels = settled.centers, settled.labels

    def is_on_border(keys: Floats, span: slice) -> Flags:
        each, own = np.arange(len(keys)), labels[span]
        nearest = keys[each, own]
        keys[each, own] = np.inf
        second = keys.argmin(axis=1)
        sq_gaps = paired_keys(centers[own], centers, second, EUCLIDEAN)
        return keys[each, second] - nearest < 2 * BORDER * sq_gaps

    flags = np.concatenate(Targets(centers, EUCLIDEAN).map_blocks(points, is_on_border, keys=True))
    shares = sum_by(labels, flags * weights) / settled.weights
    return float(np.average(shares, weights=np.minimum(np.bincount(labels), 50)))  # not outliers


def _structureless(sample: Sample, rows: int) -> list[Floats]:
    """A uniform box and a Gaussian cloud, with the sample's principal deviations."""
    few = sample.thinned(1000)
    centered = few.points - np.average(few.points, axis=0, weights=few.weights)
    deviations = np.linalg.svd(centered * np.sqrt(few.weights)[:, None], compute_uv=False)
    deviations = deviations[:REFERENCE_COLUMNS] / deviations[0]
    rng, shape = np.random.default_rng(0), (rows, len(deviations))
    return [rng.uniform(size=shape) * deviations, rng.normal(size=shape) * deviations]
