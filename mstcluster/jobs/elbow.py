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
from mstcluster.describe.error import one_cluster_sse
from mstcluster.describe.silhouette import mean_silhouette
from mstcluster.errors import UserError, option
from mstcluster.evidence.choice_of_k import SMALL_KS, Verdict, clear_k, usable_k
from mstcluster.evidence.clarity import ColumnOrigins, is_clear
from mstcluster.evidence.curve import LOOK_AHEAD, TOLERANCE, Curve, calinski_harabasz, solutions
from mstcluster.evidence.long_curve import LONG, PIECES_A_CLUSTER, ROWS_A_CLUSTER, long_curve
from mstcluster.evidence.trial import Trial
from mstcluster.features.feature import owners, values_of_kind
from mstcluster.jobs.rules import Plan, method_from
from mstcluster.kernels.distinct import count_distinct
from mstcluster.kernels.metrics import Metric
from mstcluster.points.dataset import Dataset
from mstcluster.points.sample import Sample
from mstcluster.seeding.mst import rough_pieces
from mstcluster.seeding.seeds import sample_for
from mstcluster.settings.method import Method

# Our own choices, which keep the table to a screen and the run to seconds.
DEFAULT_K_MAX = 100
TABULATED = 12
TOLERANCES = {"quick": 10 * TOLERANCE, "normal": TOLERANCE, "thorough": TOLERANCE / 20}
SILHOUETTE_ROWS = 2000
SEARCH_OPTIONS = "effort", "sample_size", "random_state"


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
class ElbowRun:
    plan: Plan
    prepared: Prepared
    sample: Sample
    curve: list[Step]
    notable: list[int]
    verdict: Verdict


def elbow(origin: Origin, plan: Plan) -> Groups[ElbowRun]:
    groups = prepare(origin, plan.features, plan.method.random_state)
    return groups.map(lambda _, prepared: trace_curve(prepared, plan), "Trying each group")


def trace_curve(prepared: Prepared, plan: Plan, tabulated: bool = True) -> ElbowRun:
    dataset = prepared.dataset
    sample, found, ks, clear = _traced(prepared, plan)
    searching = {name: getattr(plan.method, name) for name in SEARCH_OPTIONS}
    method = method_from({n: v for n, v in searching.items() if v is not None}, dataset.metric)
    trial = cache(lambda k: Trial(dataset, k, method))
    with watch.stage("score"):
        verdict = clear or usable_k(found, ks, dataset.size, trial, tabulated)
        indexes = {k: calinski_harabasz(found[1].sse, found[k].sse, k, dataset.size) for k in ks}
        notable = _notable(indexes, verdict) if tabulated else []
        contenders = {*SMALL_KS, verdict.suggested, verdict.runner_up, 1}
        trials = {k: trial(k) for k in notable if k in contenders and k <= LONG}
        steps = _steps(dataset, sample, found, ks, notable, trials)
    return ElbowRun(plan, prepared, sample, steps, notable, verdict)


def has_clear_k(prepared: Prepared, plan: Plan, k: int) -> bool:
    """Look as far as `elbow` does by default, and at least to this K."""
    return _traced(prepared, plan, k).clear is not None


class _Traced(NamedTuple):
    sample: Sample
    curve: Curve
    ks: range  # that are considered
    clear: Verdict | None


def _traced(prepared: Prepared, plan: Plan, reach: int = 0) -> _Traced:
    dataset, k_min = prepared.dataset, plan.k_min
    if not dataset.metric.has_means:
        raise UserError(
            f"K is chosen from squared errors, which {option('metric', dataset.metric.name)} "
            f"lacks. Give {option('k')}."
        )
    if plan.features.by:  # a small group does not stop the run
        k_min = min(k_min, len(dataset.sample(k_min)))
    usual = min(math.isqrt(dataset.size), DEFAULT_K_MAX)
    k_max = plan.k_max or max(usual, k_min + 1, reach)
    enough = max(plan.method.rows_to_sample(min(k_max, LONG)), ROWS_A_CLUSTER * k_max)
    rows = plan.method.sample_size or enough
    with watch.stage("seed"):
        sample = sample_for(dataset, k_min, rows).in_canonical_order()
    with watch.stage("fit"):
        # Filled gaps may have made some rows alike.
        distinct = count_distinct(sample.points)
        found = _curve(sample, min(k_max + LOOK_AHEAD, distinct), dataset.metric, plan.method)
    with watch.stage("score"):
        ks = range(min(k_min, distinct), min(k_max, max(found)) + 1)
        columns = _columns(prepared, rows)
        clear = partial(is_clear, found, sample=sample, metric=dataset.metric, columns=columns)
        return _Traced(sample, found, ks, clear_k(found, ks, dataset.size, clear))


def _steps(
    dataset: Dataset,
    sample: Sample,
    found: Curve,
    ks: range,
    notable: list[int],
    trials: dict[int, Trial],
) -> list[Step]:
    """Make a step for each K. Where there is a trial, its scores replace the curve's rough ones."""
    metric, scored = dataset.metric, sample.thinned(SILHOUETTE_ROWS)
    # The total is known exactly, so a curve of sampled or filled rows is scaled to start from it.
    is_exact = sample.is_complete and not dataset.moments.has_gaps
    scale = 1 if is_exact or not found[1].sse else one_cluster_sse(dataset) / found[1].sse
    sse = {k: scale * solution.sse for k, solution in found.items()}
    silhouettes = {}
    for k in notable:
        if k in trials and (scores := trials[k].scores(len(sample), SILHOUETTE_ROWS)):
            sse[k], silhouettes[k] = scores
        else:
            silhouettes[k] = mean_silhouette(sample, found[k].labels, scored, metric)
    sse = dict(zip(sse, np.minimum.accumulate(list(sse.values())).tolist(), strict=True))
    steps = []
    for k in ks:
        index = calinski_harabasz(sse[1], sse[k], k, dataset.size)
        drop = 1 - sse[k] / sse[k - 1] if sse.get(k - 1) else None
        step = Step(k, sse[k], drop, None if index == math.inf else index, silhouettes.get(k))
        if k in trials:
            step = step._replace(stability=trials[k].stability, smallest=trials[k].smallest)
        steps.append(step)
    return steps


def _curve(sample: Sample, highest: int, metric: Metric, method: Method) -> Curve:
    if highest > LONG + LOOK_AHEAD and len(sample) > 2 * PIECES_A_CLUSTER * highest:
        return long_curve(sample, metric, highest)
    pieces = None if method.sample_size else rough_pieces(sample, 1, highest, metric, method.effort)
    ks, tol = range(1, highest + 1), TOLERANCES[method.effort]
    return solutions(sample.points, sample.weights, metric, ks, pieces, tol)


def _columns(prepared: Prepared, sample_size: int) -> ColumnOrigins | None:
    features, dataset = prepared.recipe.features, prepared.dataset
    if not dataset.metric.is_columnwise:
        return None
    gaps = np.isnan(dataset.sample_with_gaps(sample_size).in_canonical_order().points)
    return ColumnOrigins(owners(features), values_of_kind(features, "category"), gaps)


def _notable(indexes: dict[int, float | None], verdict: Verdict) -> list[int]:
    """Choose the K to tabulate: the suggestions, their neighbours, the ends, the best scores."""
    best, ends = verdict.suggested, (min(indexes), max(indexes))
    by_score = sorted(indexes, key=lambda k: -(indexes[k] or 0))
    wanted = [best, verdict.runner_up, best - 1, best + 1, *ends, best - 2, best + 2, *by_score]
    return sorted([k for k in dict.fromkeys(wanted) if k and k in indexes][:TABULATED])
