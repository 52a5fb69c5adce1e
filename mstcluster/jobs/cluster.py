"""`cluster`: seed, fit, number and score."""

from dataclasses import dataclass

from mstcluster import watch
from mstcluster.algorithms.fit import largest_first
from mstcluster.algorithms.run import Run, run_method, warn_if_unfinished
from mstcluster.arrays import Floats
from mstcluster.data.prepare import Prepared, prepare
from mstcluster.data.starts import read_starts
from mstcluster.data.survey import Origin
from mstcluster.describe.agreement import agreement
from mstcluster.describe.centers import Centers, center_values
from mstcluster.describe.error import Tally, explained_variance, tally
from mstcluster.describe.silhouette import Silhouette, silhouette
from mstcluster.errors import UserError, option
from mstcluster.jobs.elbow import Elbow, trace_curve
from mstcluster.jobs.rules import Plan, require_model
from mstcluster.model.baseline import make_model
from mstcluster.model.checks import Check, apply_gates
from mstcluster.model.model import Fitted
from mstcluster.model.numbering import Match, match_numbers, require_comparable
from mstcluster.settings.declare import build
from mstcluster.settings.results import Gates


@dataclass(frozen=True)
class Clustering:
    plan: Plan
    prepared: Prepared
    choice: Elbow | None  # if K was not given
    run: Run
    tally: Tally
    centers: Centers
    match: Match | None
    explained: float | None
    silhouette: Silhouette
    ari: float | None
    checks: list[Check]

    def model(self) -> Fitted:
        require_model(self.plan, "A model")
        next_number = self.match.next_number if self.match else len(self.centers)
        labels = self.run.fit.labels
        return make_model(self.prepared, self.plan.method.name, self.centers, labels, next_number)


def cluster(origin: Origin, plan: Plan, earlier: Fitted | None = None) -> Clustering:
    method = plan.method
    prepared = prepare(origin, plan.features, method.random_state)
    dataset, preparation = prepared.dataset, prepared.preparation
    if earlier:
        require_comparable(preparation, earlier)
    starts = read_starts(method.init_file, preparation, plan.reading.decimal)
    k, choice = _given_k(plan.given.get("k"), starts, earlier), None
    if not k and method.init:
        choice = trace_curve(prepared, plan, tabulated=False)
        k = choice.verdict.suggested
    run = run_method(dataset, k, method, starts)
    fit = run.fit
    warn_if_unfinished(fit, method)
    with watch.stage("score"):
        counts = tally(dataset, fit.labels, fit.centers)
        values = center_values(prepared, fit.centers, fit.center_rows)
        numbers, match = largest_first(counts.weights, fit.centers), None
        if earlier:
            numbers, match = match_numbers(values, preparation, numbers, earlier)
        weights = counts.weights if prepared.weights else None
        centers = Centers(
            preparation, numbers, counts.sizes, fit.centers, values, fit.center_rows, weights
        )
        shape = silhouette(dataset, fit.labels)
        return Clustering(
            plan=plan,
            prepared=prepared,
            choice=choice,
            run=run,
            tally=counts,
            centers=centers,
            match=match,
            explained=explained_variance(dataset, counts.sse),
            silhouette=shape,
            ari=agreement(prepared, fit.labels),
            checks=apply_gates(build(Gates, plan.given), centers, shape.value),
        )


def _given_k(k: int | None, starts: Floats | None, earlier: Fitted | None) -> int:
    """Zero if nothing settles it."""
    if starts is None:
        return k or (len(earlier.centers) if earlier else 0)
    if k not in (None, len(starts)):
        raise UserError(
            f"{option('init_file')} has {len(starts)} centers, but {option('k')} is {k}. "
            f"Leave out {option('k')}."
        )
    return len(starts)
