"""`elbow`: the SSE curve, a suggested K, and scores at the values that matter."""

import math
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from mstcluster import watch
from mstcluster.data.groups import Groups
from mstcluster.data.prepare import Prepared, prepare
from mstcluster.data.survey import Origin
from mstcluster.describe.choice_of_k import SMALL_KS, Soundness, Verdict, choose_k, soundness_at
from mstcluster.describe.clarity import Columns, is_clear
from mstcluster.describe.curve import LOOK_AHEAD, TOLERANCE, Curve, calinski_harabasz, solutions
from mstcluster.describe.error import one_cluster_sse
from mstcluster.describe.long_curve import LONG, PIECES_A_CLUSTER, ROWS_A_CLUSTER, long_curve
from mstcluster.describe.silhouette import mean_silhouette
from mstcluster.errors import UserError, option
from mstcluster.features.feature import owners, values_of_kind
from mstcluster.jobs.rules import Plan, method_from
from mstcluster.kernels.metrics import Metric
from mstcluster.points.dataset import FIRST_DRAW, Dataset
from mstcluster.points.sample import Sample
from mstcluster.seeding.mst import rough_pieces
from mstcluster.seeding.seeds import choose_seeds, sample_for
from mstcluster.settings.method import Method

DEFAULT_K_MAX = 100
TABULATED = 12
TOLERANCES = {"quick": 10 * TOLERANCE, "normal": TOLERANCE, "thorough": TOLERANCE / 20}
SILHOUETTE_ROWS = 2000


class Step(NamedTuple):
    """One K of the curve. None stands for what was not, or cannot be, computed."""

    k: int
    sse: float
    drop: float | None
    calinski_harabasz: float | None
    silhouette: float | None
    stability: float | None = None
    smallest: float | None = None


@dataclass(frozen=True)
class Elbow:
    plan: Plan
    prepared: Prepared
    sample: Sample
    curve: list[Step]
    notable: list[int]
    verdict: Verdict


def elbow(origin: Origin, plan: Plan) -> Groups[Elbow]:
    groups = prepare(origin, plan.features, plan.method.random_state)
    return groups.map(lambda _, prepared: trace_curve(prepared, plan), "Trying each group")


def trace_curve(prepared: Prepared, plan: Plan, tabulated: bool = True) -> Elbow:
    dataset, k_min = prepared.dataset, plan.given.get("k_min", 1)
    if not dataset.metric.has_means:
        raise UserError(
            f"K is chosen from squared errors, which {option('metric', dataset.metric.name)} "
            f"lacks. Give {option('k')}."
        )
    if plan.features.by:  # a small group does not stop the run
        k_min = min(k_min, len(dataset.sample(k_min)))
    k_max = plan.given.get("k_max") or max(min(math.isqrt(dataset.size), DEFAULT_K_MAX), k_min + 1)
    rows = plan.method.sample_size or max(
        plan.method.rows_to_sample(min(k_max, LONG)), ROWS_A_CLUSTER * k_max
    )
    with watch.stage("seed"):
        sample = sample_for(dataset, k_min, rows).in_canonical_order()
    with watch.stage("fit"):
        found = _curve(sample, min(k_max + LOOK_AHEAD, len(sample)), dataset.metric, plan.method)
        k_max = min(k_max, max(found))
        # The total is known exactly, so a sample's curve is scaled to start from it.
        calibration = 1 if sample.is_complete else one_cluster_sse(dataset) / found[1].sse
        sse = {k: settled.sse * calibration for k, settled in found.items()}
    with watch.stage("score"):
        small = dataset.sample(FIRST_DRAW).in_canonical_order()
        soundness = cache(partial(soundness_at, sample=small, metric=dataset.metric))
        columns = _columns(prepared, rows)
        clear = partial(is_clear, found, sample=sample, metric=dataset.metric, columns=columns)
        considered = range(k_min, k_max + 1)
        smallest = cache(partial(_smallest_share, dataset, plan.method.effort))
        verdict = choose_k(found, considered, dataset.size, clear, soundness, smallest)
        indexes = {k: calinski_harabasz(found, k, dataset.size) for k in considered}
        notable = _notable(indexes, verdict) if tabulated else []
        scored = sample.thinned(SILHOUETTE_ROWS)
        silhouettes = {
            k: mean_silhouette(sample, found[k].labels, scored, dataset.metric) for k in notable
        }
        sound = {1: Soundness(1.0, 1.0)}
        if any(k in SMALL_KS for k in notable):
            sound |= soundness(SMALL_KS)
        if larger := tuple(k for k in notable if SMALL_KS[-1] < k <= LONG):
            sound |= soundness(larger)
    curve = [
        Step(
            k,
            sse[k],
            1 - sse[k] / sse[k - 1] if sse.get(k - 1) else None,
            None if index == math.inf else index,
            silhouettes.get(k),
            *(sound.get(k, ()) if k in notable else ()),
        )
        for k, index in indexes.items()
    ]
    return Elbow(plan, prepared, sample, curve, notable, verdict)


def _curve(sample: Sample, highest: int, metric: Metric, method: Method) -> Curve:
    if highest > LONG + LOOK_AHEAD and len(sample) > 2 * PIECES_A_CLUSTER * highest:
        return long_curve(sample, metric, highest)
    pieces = None if method.sample_size else rough_pieces(sample, 1, highest, metric, method.effort)
    return solutions(
        sample.points,
        sample.weights,
        metric,
        range(1, highest + 1),
        pieces,
        TOLERANCES[method.effort],
    )


def _smallest_share(dataset: Dataset, effort: str, k: int) -> float:
    seeds = choose_seeds(dataset, k, method_from({"effort": effort}, dataset.metric))
    if not len(seeds.parts):  # among many centers, every share is small
        return 0.0
    return float(np.bincount(seeds.parts, seeds.sample.weights).min() / seeds.sample.weights.sum())


def _columns(prepared: Prepared, sample_size: int) -> Columns | None:
    features, dataset = prepared.preparation.features, prepared.dataset
    if not dataset.metric.is_columnwise:
        return None
    gaps = np.isnan(dataset.sample_with_gaps(sample_size).in_canonical_order().points)
    return Columns(owners(features), values_of_kind(features, "category"), gaps)


def _notable(indexes: dict[int, float | None], verdict: Verdict) -> list[int]:
    """The suggestion and its neighbours, the runner-up, the ends, and then the best scores."""
    best, ends = verdict.suggested, (min(indexes), max(indexes))
    by_score = sorted(indexes, key=lambda k: -(indexes[k] or 0))
    wanted = [best, verdict.runner_up, best - 1, best + 1, *ends, best - 2, best + 2, *by_score]
    return sorted([k for k in dict.fromkeys(wanted) if k and k in indexes][:TABULATED])
