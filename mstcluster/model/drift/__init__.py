"""How far today's rows have drifted from those that a model was fitted to."""

from dataclasses import dataclass, replace

from mstcluster.data.prepare import Prepared
from mstcluster.describe.labelled import LabelledTable
from mstcluster.model.checks import Check
from mstcluster.model.distributions import Distribution, distributions_of
from mstcluster.model.drift import clusters, rows, values
from mstcluster.model.drift.allowance import Allowance
from mstcluster.model.model import GroupModel
from mstcluster.settings.results import Limits


@dataclass(frozen=True)
class Drift:
    checks: list[Check]
    today: dict[str, Distribution]  # by feature


def find_drift(labelled: LabelledTable, model: GroupModel, limits: Limits, groups: int) -> Drift:
    prepared = labelled.prepared
    allowance = Allowance(prepared.source.survey.rows, model.rows, groups)
    missing = rows.missing(prepared, model, allowance, limits.max_missing)
    if not prepared.dataset.size:
        return Drift([*clusters.unjudged(limits), missing], {})
    today = _today(prepared, model.distributions or {})
    allowance = replace(allowance, rows=prepared.dataset.size)
    outliers, shift, shrink = clusters.check_clusters(labelled, model, allowance, limits)
    checks = [outliers, shift, missing, shrink]
    if model.distributions is not None:
        columns = values.columns_of(prepared, model.distributions, today, groups)
        checks += [values.check(name, columns, prepared, limits) for name in values.MEASURES]
    if model.unique_rows:
        limit = limits.max_duplicates
        checks.append(rows.duplicates(prepared, model.unique_rows, allowance, limit))
    return Drift([check.explained_if_failed() for check in checks], today)


def guessed_range(prepared: Prepared, model: GroupModel) -> Check:
    """Check `range` for a model that has no distributions, by guessing them from its spread."""
    then = values.guessed_from_spread(model)
    columns = values.columns_of(prepared, then, _today(prepared, then), 1)
    return values.check("range", columns, prepared, Limits()).explained_if_failed()


def _today(prepared: Prepared, then: dict[str, Distribution]) -> dict[str, Distribution]:
    return distributions_of(prepared, {name: values.probes(known) for name, known in then.items()})
