"""From a clustering to its model, and the gates that it must pass to be kept."""

from mstcluster import watch
from mstcluster.data.groups import Groups, Key
from mstcluster.errors import option
from mstcluster.jobs.check import guards
from mstcluster.jobs.cluster import ClusterRun
from mstcluster.jobs.rules import Plan, require_model
from mstcluster.model.checks import Check, apply_gates, worst_checks
from mstcluster.model.model import REMEMBERED, SavedModel
from mstcluster.model.numbering import check_moves
from mstcluster.settings.method import Method
from mstcluster.wording import counted


def model_of(results: Groups[ClusterRun], earlier: SavedModel | None) -> SavedModel:
    plan = results.first.plan
    require_model(plan, "A model")
    members = results.map(lambda _, result: result.fitted()).members
    if earlier:  # a group that is absent today keeps its clusters
        members |= {key: fit for key, fit in earlier.members.items() if key not in members}
    method, rows = plan.method, results.source.survey.rows
    limited = (result for result in results if result.fit.prices is not None)
    if strays := sum(int((r.model_labels.whole != r.fit.labels.whole).sum()) for r in limited):
        watch.warn(
            f"The size limits placed {counted(strays, 'row')} across a border, such as copies "
            "that had to be split. The model cannot repeat that, and labels each by where it lies."
        )
    chosen = [name for name in REMEMBERED if getattr(method, name) != getattr(Method, name)]
    fitting = {name: getattr(method, name) for name in ("algorithm", *chosen)}
    ungrouped = sum(n for key, n in results.passed_over.items() if key not in members) / rows
    return SavedModel(results.by, members, plan.reading.na, fitting, ungrouped)


def gates_of(
    results: Groups[ClusterRun], earlier: SavedModel | None, is_renewal: bool
) -> list[Check]:
    """A renewal is a run whose model is to replace the one that it matched."""
    gates = results.first.plan.gates
    is_guarded = is_renewal and not gates.accept_change

    def checks_of(_: Key, result: ClusterRun) -> list[Check]:
        checks = apply_gates(gates, result.centers, lambda: result.silhouette.value)
        if result.earlier and result.match and (is_guarded or gates.max_move is not None):
            checks.append(check_moves(result.match, result.earlier, gates.max_move))
        return checks

    with watch.stage("score"):
        checks = worst_checks(results.map(checks_of))
    if not (earlier and is_guarded):
        return checks
    return [
        *guards(results.source, earlier),
        *_forgotten_limits(earlier, results.first.plan),
        *checks,
    ]


def _forgotten_limits(earlier: SavedModel, plan: Plan) -> list[Check]:
    """A model of format 2 shows that it had size limits, but not which."""
    had_limits = any(fit.prices is not None for fit in earlier.members.values())
    if not had_limits or earlier.fitting.keys() & {"balance", "sizes"} or plan.method.limits_sizes:
        return []
    detail = (
        "The model had size limits, which its release did not record. "
        f"Give {option('balance')} or {option('sizes')} once more."
    )
    return [Check("limits", None, 0, detail)]
