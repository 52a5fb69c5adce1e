"""`cluster`: seed, fit, number and score."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mstcluster import watch
from mstcluster.algorithms.fit import Fit, largest_first
from mstcluster.algorithms.run import run_method, warn_if_unfinished
from mstcluster.arrays import Floats
from mstcluster.data.groups import Groups
from mstcluster.data.prepare import Prepared, prepare
from mstcluster.data.starts import read_starts
from mstcluster.data.survey import Origin
from mstcluster.describe.added import Legend
from mstcluster.describe.agreement import agreement
from mstcluster.describe.centers import Centers, lacking_values
from mstcluster.describe.description import Description
from mstcluster.describe.error import Tally, explained_variance, tally
from mstcluster.describe.names import cluster_names
from mstcluster.describe.outliers import find_cutoffs
from mstcluster.describe.silhouette import Silhouette, silhouette
from mstcluster.errors import TooAlikeError, UserError, option
from mstcluster.evidence.stability import cluster_stability
from mstcluster.jobs.elbow import ElbowRun, has_clear_k, trace_curve
from mstcluster.jobs.rules import Plan
from mstcluster.model.baseline import make_model
from mstcluster.model.model import GroupModel, SavedModel
from mstcluster.model.numbering import (
    Match,
    earlier_centers,
    match_numbers,
    require_comparable,
    usual_limit,
)
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.settings.catalog import ALGORITHMS
from mstcluster.settings.limits import MAX_CURVE
from mstcluster.settings.method import Method
from mstcluster.settings.results import Added

NEARLY_AS_GOOD = 1.1  # times the SSE
MANY_GROUPS = 50  # beyond which each gets a quick search, unless an effort is given


@dataclass(frozen=True)
class ClusterRun:
    """Of one group. What only some callers need is worked out when they ask."""

    plan: Plan
    prepared: Prepared
    choice: ElbowRun | None  # if K was not given
    asked_k: int
    fit: Fit
    tally: Tally
    centers: Centers
    earlier: GroupModel | None
    match: Match | None
    starts: Floats | None = None  # that the user gave
    is_continued: bool = False  # from the matched centers, where a fresh start strayed from them

    @property
    def farthest_move(self) -> float:
        return self.match.moves[0].deviations if self.match else 0.0

    @cached_property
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

    @cached_property
    def stability(self) -> Floats:
        with watch.stage("score"):
            fit, dataset = self.fit, self.prepared.dataset
            return cluster_stability(
                dataset, fit.labels, fit.centers, self.plan.method, self.starts
            )

    @cached_property
    def is_one_cloud(self) -> bool:
        """Whether the rows have no clear K, however stable their cut into this one may be."""
        if self.choice:
            return not self.choice.verdict.clear
        # Clarity is judged on K-Means, which says nothing of clusters of other shapes.
        has_centers = ALGORITHMS[self.plan.method.algorithm].centers
        k = len(self.centers)
        is_judged = has_centers and self.prepared.dataset.metric.has_means and k <= MAX_CURVE
        return bool(is_judged) and not has_clear_k(self.prepared, self.plan, k)

    @property
    def names(self) -> list[str | None] | None:
        return self.centers.names

    @property
    def asked_stability(self) -> Floats | None:
        return self.stability if self.plan.stability else None

    @cached_property
    def cutoffs(self) -> Floats:
        fit = self.fit
        if fit.reach is not None:
            return np.full(len(self.centers), fit.reach)
        return find_cutoffs(self.prepared.dataset, fit.labels, fit.centers, self.centers.sizes)

    @cached_property
    def description(self) -> Description:
        centers, dataset = self.centers, self.prepared.dataset
        spread = dataset.moments.mean, dataset.moments.deviation
        return Description(
            self.prepared,
            self.fit.labels,
            centers.points,
            centers.numbers,
            centers.sizes,
            spread,
            self.prepared.weights,
        )

    def labelling(self, added: Added) -> tuple[Dataset, Labels, Legend]:
        centers, cutoffs = self.centers, self.cutoffs if added.outlier_name else None
        legend = Legend(
            centers.recipe, centers.points, centers.sizes, centers.numbers, centers.names, cutoffs
        )
        return self.prepared.dataset, self.fit.labels, legend

    @cached_property
    def model_labels(self) -> Labels:
        """As `predict` will give them. Size limits may have split rows that are alike to it."""
        fit = self.fit
        if fit.prices is None:
            return fit.labels
        return self.prepared.dataset.nearest(fit.centers, fit.prices)

    def fitted(self) -> GroupModel:
        next_number = self.match.next_number if self.match else len(self.centers)
        fit = replace(self.fit, labels=self.model_labels)
        known = self.centers, fit, self.cutoffs, next_number, self.asked_stability
        return make_model(self.prepared, self.plan.method.name, *known)


def cluster(origin: Origin, plan: Plan, earlier: SavedModel | None = None) -> Groups[ClusterRun]:
    groups = prepare(
        origin, plan.features, plan.method.random_state, earlier.recipes if earlier else None
    )
    if earlier:
        require_comparable(groups, earlier)
    if len(groups.members) > MANY_GROUPS and not plan.effort:
        plan = replace(plan, method=replace(plan.method, effort="quick"))
    models = earlier.members if earlier else {}
    return groups.map(lambda key, prepared: _cluster(prepared, plan, models.get(key)), "Clustering")


def _cluster(prepared: Prepared, plan: Plan, earlier: GroupModel | None) -> ClusterRun:
    method, dataset = plan.method, prepared.dataset
    starts = read_starts(method.init_file, prepared, plan.reading.decimal)
    asked_k, choice = _given_k(plan.k, starts, earlier), None
    if not asked_k and method.init:
        choice = trace_curve(prepared, plan, tabulated=False)
        asked_k = choice.verdict.suggested
    number = partial(_numbered, prepared, plan, choice, asked_k, earlier)
    if plan.features.by and starts is None and asked_k:
        result = number(_run_at_most(dataset, asked_k, method))
    else:
        result = replace(number(run_method(dataset, asked_k, method, starts)), starts=starts)
    k = len(result.centers)
    if (
        earlier
        and starts is None
        and k == len(earlier.centers)
        and result.farthest_move > usual_limit(earlier)
    ):
        starts = earlier_centers(earlier, prepared.recipe)
        steady = number(run_method(dataset, k, replace(method, polish=False), starts))
        if (
            steady.farthest_move < result.farthest_move
            and steady.tally.sse <= NEARLY_AS_GOOD * result.tally.sse
        ):
            result = replace(steady, is_continued=True)
    warn_if_unfinished(result.fit, method)
    return result


def _run_at_most(dataset: Dataset, k: int, method: Method) -> Fit:
    """A small group does not stop the run. Rows that differ only by their gaps may count as one."""
    for fewer in range(min(k, len(dataset.sample(k))), 1, -1):
        with suppress(TooAlikeError):
            return run_method(dataset, fewer, method)
    return run_method(dataset, 1, method)


def _numbered(
    prepared: Prepared,
    plan: Plan,
    choice: ElbowRun | None,
    asked_k: int,
    earlier: GroupModel | None,
    fit: Fit,
) -> ClusterRun:
    with watch.stage("score"):
        counts = tally(prepared.dataset, fit.labels, fit.centers)
        numbers, match = largest_first(counts.weights, fit.centers), None
        lacking = lacking_values(prepared.dataset, fit.labels, len(fit.centers))
        if earlier:
            numbers, match = match_numbers(fit.centers, lacking, prepared.recipe, numbers, earlier)
    weights = counts.weights if prepared.weights else None
    names = cluster_names(plan.added.names, numbers, earlier.name_by_number if earlier else {})
    centers = Centers(
        prepared, numbers, counts.sizes, fit.centers, fit.center_rows, weights, names, lacking
    )
    return ClusterRun(plan, prepared, choice, asked_k, fit, counts, centers, earlier, match)


def _given_k(k: int, starts: Floats | None, earlier: GroupModel | None) -> int:
    """Zero if nothing settles it."""
    if starts is None:
        return k or (len(earlier.centers) if earlier else 0)
    if k not in (0, len(starts)):
        raise UserError(
            f"{option('init_file')} has {len(starts)} centers, but {option('k')} is {k}. "
            f"Leave out {option('k')}."
        )
    return len(starts)
