"""How far today's rows have drifted from those that a model was fitted to."""

from dataclasses import dataclass, replace

from mstcluster.data.prepare import Prepared
from mstcluster.model.checks import Check
from mstcluster.model.distributions import Distribution, distributions_of
from mstcluster.model.drift import clusters, rows, values
from mstcluster.model.drift.allowance import Allowance
from mstcluster.model.drift.calendar import at_any_time, calendar_features, tells_time
from mstcluster.model.model import Fitted
from mstcluster.points.dataset import Labels
from mstcluster.settings.results import Limits


@dataclass(frozen=True)
class Drift:
    checks: list[Check]
    today: dict[str, Distribution]  # by feature
    excused: list[str]  # calendar features, which only show that time has passed


def find_drift(
    prepared: Prepared, model: Fitted, labels: Labels, limits: Limits, groups: int
) -> Drift:
    allowance = Allowance(prepared.source.survey.rows, model.rows, groups)
    missing = rows.missing(prepared, model, allowance, limits.max_missing)
    if not prepared.dataset.size:
        return Drift([*clusters.unjudged(limits), missing], {}, [])
    today, excused = _today(prepared, model)
    dataset = prepared.dataset
    allowance = replace(allowance, rows=prepared.dataset.size)
    if stand_in := at_any_time(prepared, model, excused):
        dataset, labels = stand_in, stand_in.nearest(model.centers, model.prices)
    outliers, shift, shrink = clusters.check_clusters(
        dataset, labels, model, excused, allowance, limits
    )
    checks = [outliers, shift, missing, shrink]
    if model.distributions is not None:
        columns = values.columns_of(prepared, model.distributions, today, excused, groups)
        checks += [values.check(name, columns, prepared, limits) for name in values.MEASURES]
    if model.singles:
        checks.append(rows.duplicates(prepared, model.singles, allowance, limits.max_duplicates))
    return Drift([check.explained_if_failed() for check in checks], today, excused)


def bad_values(prepared: Prepared, model: Fitted, groups: int) -> list[Check]:
    """The checks that guard a refit. Without distributions, the spread stands in for them."""
    today, excused = _today(prepared, model)
    then = model.distributions or values.guessed_from_spread(model)
    columns = values.columns_of(prepared, then, today, excused, groups)
    names = ["range", "spike"] if model.distributions else ["range"]
    return [values.check(name, columns, prepared, Limits()).explained_if_failed() for name in names]


def excused_features(prepared: Prepared, model: Fitted) -> list[str]:
    """Those that only show that time has passed."""
    return _today(prepared, model)[1] if any(map(tells_time, model.preparation.features)) else []


def _today(prepared: Prepared, model: Fitted) -> tuple[dict[str, Distribution], list[str]]:
    then = model.distributions or values.guessed_from_spread(model)
    today = distributions_of(prepared, {name: values.probes(known) for name, known in then.items()})
    return today, calendar_features(model.preparation.features, then, today)
