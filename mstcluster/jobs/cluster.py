"""`cluster`: seed, fit, number and score."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from mstcluster import watch
from mstcluster.algorithms.fit import Fit, largest_first
from mstcluster.algorithms.run import run_method, warn_if_unfinished
from mstcluster.arrays import Floats
from mstcluster.data.groups import Groups
from mstcluster.data.prepare import Prepared, prepare
from mstcluster.data.starts import read_starts
from mstcluster.data.survey import Origin
from mstcluster.describe.agreement import agreement
from mstcluster.describe.centers import lacking_values
from mstcluster.describe.error import Tally, explained_variance, tally
from mstcluster.describe.labelled import LabelledTable
from mstcluster.describe.names import cluster_names
from mstcluster.describe.silhouette import Silhouette, silhouette
from mstcluster.errors import TooAlikeError, UserError, option
from mstcluster.evidence.choice_of_k import Verdict
from mstcluster.evidence.stability import cluster_stability
from mstcluster.jobs.elbow import has_clear_k, trace_curve
from mstcluster.jobs.rules import Plan
from mstcluster.model.model import GroupModel, SavedModel
from mstcluster.model.numbering import (
    Match,
    earlier_centers,
    match_numbers,
    require_comparable,
    usual_limit,
)
from mstcluster.points.dataset import Dataset
from mstcluster.settings.catalog import ALGORITHMS
from mstcluster.settings.limits import MAX_CURVE
from mstcluster.settings.method import Method

# Rules of thumb, which no benchmark has tuned.
NEARLY_AS_GOOD = 1.1  # times a fresh fit's SSE, up to which a fit nearer the model is preferred
MANY_GROUPS = 50  # beyond which each gets a quick search, unless an effort is given


class Stability(NamedTuple):
    by_cluster: Floats
    is_one_cloud: bool  # the rows have no clear K, however stable their cut into this one may be


@dataclass(frozen=True)
class ClusterRun:
    """The clusters of one group, and how they were found. Scores wait until they are read."""

    plan: Plan
    labelled: LabelledTable
    fit: Fit
    tally: Tally
    earlier: GroupModel | None
    match: Match | None
    asked_k: int = 0
    choice: Verdict | None = None  # if K was not given
    starts: Floats | None = None  # that the user gave
    is_continued: bool = False  # from the matched centers, where a fresh start strayed from them
    stability: Stability | None = None  # if it was asked for

    @property
    def prepared(self) -> Prepared:
        return self.labelled.prepared

    @property
    def stabilities(self) -> Floats | None:
        return self.stability.by_cluster if self.stability else None

    @property
    def farthest_move(self) -> float:
        return self.match.moves[0].deviations if self.match else 0.0

    @property
    def explained(self) -> float | None:
        return explained_variance(self.prepared.dataset, self.tally.sse)

    @cached_property
    def silhouette(self) -> Silhouette:
        with watch.stage("score"):
            return silhouette(self.prepared.dataset, self.fit.labels)

    @cached_property
    def ari(self) -> float | None:
        with watch.stage("score"):
            return agreement(self.prepared, self.fit.labels)


def cluster(origin: Origin, plan: Plan, earlier: SavedModel | None = None) -> Groups[ClusterRun]:
    recipes = earlier.recipes if earlier else None
    groups = prepare(origin, plan.features, plan.method.random_state, recipes)
    if earlier:
        require_comparable(groups, earlier)
    if len(groups.members) > MANY_GROUPS and not plan.effort:
        plan = replace(plan, method=replace(plan.method, effort="quick"))
    models = earlier.members if earlier else {}
    return groups.map(lambda key, prepared: _cluster(prepared, plan, models.get(key)), "Clustering")


def measure_stability(run: ClusterRun) -> Stability:
    """Refit on resampled rows, and find out whether the rows have any clear K."""
    dataset, method, k = run.prepared.dataset, run.plan.method, run.labelled.k
    with watch.stage("score"):
        by_cluster = cluster_stability(dataset, run.fit.labels, run.fit.centers, method, run.starts)
    if run.choice:
        return Stability(by_cluster, not run.choice.clear)
    # Clarity is judged on K-Means, which says nothing of clusters of other shapes.
    is_judged = ALGORITHMS[method.algorithm].centers and dataset.metric.has_means and k <= MAX_CURVE
    return Stability(by_cluster, bool(is_judged) and not has_clear_k(run.prepared, run.plan, k))


def _cluster(prepared: Prepared, plan: Plan, earlier: GroupModel | None) -> ClusterRun:
    method, dataset = plan.method, prepared.dataset
    starts = read_starts(method.init_file, prepared, plan.reading.decimal)
    k, choice = _given_k(plan.k, starts, earlier), None
    if not k and method.init:
        choice = trace_curve(prepared, plan, tabulated=False).verdict
        k = choice.suggested
    if plan.features.by and starts is None and k:
        run = _numbered(prepared, plan, earlier, _fit_at_most(dataset, k, method))
    else:
        run = _numbered(prepared, plan, earlier, run_method(dataset, k, method, starts))
    if earlier and starts is None:
        run = _steadied(run, earlier)
    warn_if_unfinished(run.fit, method)
    run = replace(run, asked_k=k, choice=choice, starts=starts)
    return replace(run, stability=measure_stability(run)) if plan.stability else run


def _steadied(fresh: ClusterRun, earlier: GroupModel) -> ClusterRun:
    """If a fresh fit strayed from the matched centers, prefer one that starts from them."""
    prepared, plan, k = fresh.prepared, fresh.plan, fresh.labelled.k
    if k != len(earlier.centers) or fresh.farthest_move <= usual_limit(earlier):
        return fresh
    starts = earlier_centers(earlier, prepared.recipe)
    fit = run_method(prepared.dataset, k, replace(plan.method, polish=False), starts)
    steady = replace(_numbered(prepared, plan, earlier, fit), is_continued=True)
    is_as_good = steady.tally.sse <= NEARLY_AS_GOOD * fresh.tally.sse
    return steady if is_as_good and steady.farthest_move < fresh.farthest_move else fresh


def _fit_at_most(dataset: Dataset, k: int, method: Method) -> Fit:
    """Fit K clusters, or as many as the rows allow, so that a small group does not stop the run."""
    for fewer in range(min(k, len(dataset.sample(k))), 1, -1):
        with suppress(TooAlikeError):
            return run_method(dataset, fewer, method)
    return run_method(dataset, 1, method)


def _numbered(prepared: Prepared, plan: Plan, earlier: GroupModel | None, fit: Fit) -> ClusterRun:
    dataset, centers, match = prepared.dataset, fit.centers, None
    with watch.stage("score"):
        counts = tally(dataset, fit.labels, centers)
        numbers = largest_first(counts.weights, centers)
        lacking = lacking_values(dataset, fit.labels, len(centers))
        if earlier:
            numbers, match = match_numbers(centers, lacking, prepared.recipe, numbers, earlier)
    labelled = LabelledTable(
        prepared,
        centers,
        numbers,
        counts.sizes,
        fit.labels,
        names=cluster_names(plan.added.names, numbers, earlier.name_by_number if earlier else {}),
        weights=counts.weights,
        center_rows=fit.center_rows,
        lacking=lacking,
        reach=fit.reach,
        has_size_limits=plan.method.limits_sizes,
    )
    return ClusterRun(plan, labelled, fit, counts, earlier, match)


def _given_k(k: int, starts: Floats | None, earlier: GroupModel | None) -> int:
    """Return the K that the option, the starting centers or the matched model set, or zero."""
    if starts is None:
        return k or (len(earlier.centers) if earlier else 0)
    if k not in (0, len(starts)):
        raise UserError(
            f"{option('init_file')} has {len(starts)} centers, but {option('k')} is {k}. "
            f"Leave out {option('k')}."
        )
    return len(starts)
