"""From a clustering to its model, and the gates that it must pass to be kept."""

from mstcluster import watch
from mstcluster.data.groups import Groups, Key
from mstcluster.errors import option
from mstcluster.jobs.check import guards
from mstcluster.jobs.cluster import ClusterRun
from mstcluster.jobs.rules import Plan, require_model
from mstcluster.model.baseline import make_model
from mstcluster.model.checks import Check, apply_gates, worst_checks
from mstcluster.model.model import REMEMBERED, GroupModel, SavedModel
from mstcluster.model.numbering import check_moves
from mstcluster.settings.method import Method
from mstcluster.wording import counted


def model_of(runs: Groups[ClusterRun], earlier: SavedModel | None) -> SavedModel:
    plan = runs.first.plan
    require_model(plan, "A model")
    made = runs.map(lambda _, run: _group_model(run)).members
    members = {key: model for key, (model, _) in made.items()}
    if earlier:  # a group that is absent today keeps its clusters
        members |= {key: fit for key, fit in earlier.members.items() if key not in members}
    method, rows = plan.method, runs.source.survey.rows
    if strays := sum(count for _, count in made.values()):
        watch.warn(
            f"The size limits placed {counted(strays, 'row')} across a border, such as copies "
            "that had to be split. The model cannot repeat that, and labels each by where it lies."
        )
    chosen = [name for name in REMEMBERED if getattr(method, name) != getattr(Method, name)]
    fitting = {name: getattr(method, name) for name in ("algorithm", *chosen)}
    ungrouped = sum(n for key, n in runs.passed_over.items() if key not in members) / rows
    return SavedModel(runs.by, members, plan.reading.na, fitting, ungrouped)


def gates_of(runs: Groups[ClusterRun], earlier: SavedModel | None, is_renewal: bool) -> list[Check]:
    """Check the gates, and also the guards if this run's model is to replace the matched one."""
    gates = runs.first.plan.gates
    is_guarded = is_renewal and not gates.accept_change

    def checks_of(_: Key, run: ClusterRun) -> list[Check]:
        checks = apply_gates(gates, run.labelled, lambda: run.silhouette.value)
        if run.earlier and run.match and (is_guarded or gates.max_move is not None):
            checks.append(check_moves(run.match, run.earlier, gates.max_move))
        return checks

    with watch.stage("score"):
        checks = worst_checks(runs.map(checks_of))
    if not (earlier and is_guarded):
        return checks
    return guards(runs.source, earlier) + _forgotten_limits(earlier, runs.first.plan) + checks


def _group_model(run: ClusterRun) -> tuple[GroupModel, int]:
    """Make one group's model, and count the rows that it will label otherwise than the fit did."""
    fit, labels, strays = run.fit, run.fit.labels, 0
    if fit.prices is not None:  # size limits may have split rows that are alike to the model
        labels = run.prepared.dataset.nearest(fit.centers, fit.prices)
        strays = int((labels.whole != fit.labels.whole).sum())
    model = make_model(
        run.labelled,
        labels,
        method=run.plan.method.name,
        prices=fit.prices,
        next_number=run.match.next_number if run.match else run.labelled.k,
        stability=run.stabilities,
    )
    return model, strays


def _forgotten_limits(earlier: SavedModel, plan: Plan) -> list[Check]:
    """Return a failed check if a model of format 2 had size limits, which it did not record."""
    had_limits = any(fit.prices is not None for fit in earlier.members.values())
    if not had_limits or earlier.fitting.keys() & {"balance", "sizes"} or plan.method.limits_sizes:
        return []
    detail = (
        "The model had size limits, which its release did not record. "
        f"Give {option('balance')} or {option('sizes')} once more."
    )
    return [Check("limits", None, 0, detail)]
