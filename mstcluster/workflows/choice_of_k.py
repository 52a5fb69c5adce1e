"""Reading K off an SSE curve, and telling a real bend from one that any cloud of points has.

The Calinski-Harabasz index names the candidate. The candidate is *clear* if the curve bends there
much more sharply than it does for structureless points of the same spread.
"""

from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.data.sample import Sample
from mstcluster.kernels.metrics import EUCLIDEAN
from mstcluster.workflows.curve import solutions

LOOK_AHEAD = 3  # the bend at K needs the curve this far beyond it
CLEAR_BEND = 2.0  # times the bend of structureless points
STEEP = 0.5  # the SSE falls at least half as fast as K grows
REFERENCE_ROWS, REFERENCE_COLUMNS = 3000, 64

Curve = dict[int, float]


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
    return (curve[1] - curve[k]) / (k - 1) / (curve[k] / (rows - k)) if curve[k] else np.inf


def bend(curve: Curve, k: int) -> float:
    """The fall of the SSE into K over its mean fall just after."""
    beyond = min(k + LOOK_AHEAD, max(curve))
    after = (curve[k] - curve[beyond]) / (beyond - k) if beyond > k else 0.0
    return (curve[k - 1] - curve[k]) / after if after > 0 else np.inf


def choose_k(curve: Curve, k_min: int, k_max: int, rows: int, sample: Sample) -> Verdict:
    scores = {
        k: score for k in range(k_min, k_max + 1) if (score := calinski_harabasz(curve, k, rows))
    }
    if not scores:
        return Verdict(k_max, None, False, "The range, or the data, leaves no other choice.", False)
    by_score = sorted(scores, key=lambda k: -scores[k])
    by_bend = sorted(scores, key=lambda k: -bend(curve, k))
    best = by_score[0]
    for k in dict.fromkeys([best, by_bend[0]]):
        if _is_clear(curve, k, sample):
            reason = "It has the highest Calinski-Harabasz index, and the" if k == best else "The"
            reason += " SSE bends there more sharply than it does for structureless data."
            return Verdict(k, next((n for n in by_bend if n != k), None), True, reason, False)
    steep = curve[k_max - 1] - curve[k_max] >= STEEP / k_max * curve[k_max - 1]
    at_limit = best >= k_max - 1 and steep and k_max < len(sample)
    knee = max(scores, key=lambda k: _knee_depth(curve, k, k_max))
    runner_up = next((k for k in by_score if k != knee), None)
    reason = (
        "The data show no distinct clusters in this range. Past this K, more clusters gain little."
    )
    return Verdict(knee, runner_up, False, reason, at_limit)


def _knee_depth(curve: Curve, k: int, k_max: int) -> float:
    """How far the curve hangs below the straight line between its ends."""
    return (curve[1] - curve[k]) / (curve[1] - curve[k_max]) - (k - 1) / max(k_max - 1, 2)


def _is_clear(curve: Curve, k: int, sample: Sample) -> bool:
    if curve[k] == 0:
        return True
    ks = range(k - 1, min(k + LOOK_AHEAD, max(curve)) + 1)
    bends = []
    for points in _structureless(sample, max(min(len(sample), REFERENCE_ROWS), 20 * k)):
        found = solutions(points, np.ones(len(points)), EUCLIDEAN, ks)
        bends.append(bend({n: settled.sse for n, settled in found.items()}, k))
    return bend(curve, k) >= CLEAR_BEND * max(*bends, 1)


def _structureless(sample: Sample, rows: int) -> list[Floats]:
    """A uniform box and a Gaussian cloud, with the sample's principal deviations."""
    few = sample.thinned(1000)
    centered = few.points - np.average(few.points, axis=0, weights=few.weights)
    deviations = np.linalg.svd(centered * np.sqrt(few.weights)[:, None], compute_uv=False)
    deviations = deviations[:REFERENCE_COLUMNS] / deviations[0]
    rng, shape = np.random.default_rng(0), (rows, len(deviations))
    return [rng.uniform(size=shape) * deviations, rng.normal(size=shape) * deviations]
