"""`check`: does a table still look like the one that a model was fitted to?"""

from dataclasses import dataclass, replace

from mstcluster import watch
from mstcluster.data.groups import Groups
from mstcluster.data.survey import Input, Origin, open_input
from mstcluster.errors import UserError, option
from mstcluster.jobs.predict import PredictRun, label_rows
from mstcluster.jobs.rules import Plan
from mstcluster.model.checks import Check, worst_checks
from mstcluster.model.drift import Drift, find_drift, guessed_range
from mstcluster.model.drift.rows import new_groups, row_count
from mstcluster.model.model import GroupModel, SavedModel
from mstcluster.settings.results import Limits
from mstcluster.wording import listed

FOLLOWED = "shift", "outliers"  # the changes that a refit is there to follow


@dataclass(frozen=True)
class CheckRun:
    predictions: Groups[PredictRun]
    drifts: Groups[Drift]
    checks: list[Check]

    @property
    def source(self) -> Input:
        return self.predictions.source


def check(origin: Origin, plan: Plan, saved: SavedModel) -> CheckRun:
    with watch.stage("read"):
        source = open_input(origin, lambda _: {})
    run = _inspect(source, saved, plan.limits)
    if saved.first.distributions is None:
        _explain_format_1(plan.limits)
    return run


def guards(source: Input, saved: SavedModel) -> list[Check]:
    """Return the checks that a table must pass before a model of it replaces this one."""
    try:
        with watch.watching(watch.Watch()):  # its warnings are about labels that nobody gets
            run = _inspect(source, saved, Limits())
    except UserError as error:  # such as a column in another unit
        return [Check("values", None, 0, error.message)]
    checks = [check for check in run.checks if check.name not in FOLLOWED]
    if saved.first.distributions is None:
        checks.append(guessed_range(run.predictions.first.prepared, saved.first))
    return checks


def _inspect(source: Input, saved: SavedModel, limits: Limits) -> CheckRun:
    members = {key: _counting_gaps(model) for key, model in saved.members.items()}
    found = label_rows(source, replace(saved, members=members))
    with watch.stage("score"):
        count, rows = len(found.members), found.source.survey.rows
        drifts = found.map(lambda _, p: find_drift(p.labelled, p.model, limits, count), "Checking")
        checks = worst_checks(drifts.map(lambda _, drift: drift.checks))
    if found.by:
        example = found.name_of(next(iter(found.passed_over))) if found.passed_over else ""
        unknown = sum(found.passed_over.values())
        checks.append(new_groups(unknown, rows, example, saved.ungrouped_share))
    return CheckRun(found, drifts, checks + row_count(rows, limits))


def _counting_gaps(model: GroupModel) -> GroupModel:
    """Have a model skip the rows with gaps that it would refuse, so that they can be counted."""
    if model.recipe.missing != "error":
        return model
    return replace(model, recipe=replace(model.recipe, missing="skip"))


def _explain_format_1(limits: Limits) -> None:
    lacking = "range", "spike", "distribution", "duplicates"
    for name in lacking:
        if getattr(limits, f"max_{name}") is not None:
            raise UserError(f"{option(f'max_{name}')} needs a newer model. Fit and save it again.")
    watch.warn(
        "This model is from an earlier release. Fit and save it again to add the checks "
        f"{listed(lacking)}."
    )
