"""`predict`: label new rows with a saved model."""

from dataclasses import replace
from typing import NamedTuple

from mstcluster import watch
from mstcluster.data.groups import Groups, Key
from mstcluster.data.prepare import Prepared, prepare_like
from mstcluster.data.survey import Input, Origin, open_input
from mstcluster.describe.labelled import Baseline, LabelledTable
from mstcluster.describe.names import cluster_names
from mstcluster.errors import option
from mstcluster.features.feature import value_starts
from mstcluster.jobs.rules import Plan
from mstcluster.model.model import GroupModel, SavedModel
from mstcluster.points.dataset import Dataset, cluster_sizes
from mstcluster.wording import quoted

LATER = 0.1  # of the time that the baseline spans: later dates get a warning. A rule of thumb


class PredictRun(NamedTuple):
    """The rows of one group, labelled by that group's model."""

    labelled: LabelledTable
    model: GroupModel

    @property
    def prepared(self) -> Prepared:
        return self.labelled.prepared


def predict(origin: Origin, plan: Plan, saved: SavedModel) -> Groups[PredictRun]:
    with watch.stage("read"):
        source = open_input(origin, lambda _: {})
    return label_rows(source, saved, plan.added.names)


def label_rows(source: Input, saved: SavedModel, names: tuple[str, ...] = ()) -> Groups[PredictRun]:
    with watch.stage("read"):
        groups = prepare_like(source, saved.by, saved.recipes)

    def label(key: Key, prepared: Prepared) -> PredictRun:
        model = renamed(saved.members[key], names)
        _warn_of_later_dates(prepared.dataset, model)
        labels = prepared.dataset.nearest(model.centers, model.prices)
        sizes = cluster_sizes(labels, len(model.centers))
        mean, deviation = model.spread.mean, model.spread.deviation
        baseline = Baseline(mean, deviation, model.shares, model.cutoffs, model.weights)
        labelled = LabelledTable(prepared, model.centers, model.numbers, sizes, labels, model.names)
        return PredictRun(replace(labelled, baseline=baseline), model)

    with watch.stage("fit"):
        return groups.map(label, "Labelling")


def renamed(model: GroupModel, names: tuple[str, ...]) -> GroupModel:
    return replace(model, names=cluster_names(names, model.numbers, model.name_by_number))


def _warn_of_later_dates(dataset: Dataset, model: GroupModel) -> None:
    """Warn if a date has run past the model's, which pulls every row to its latest clusters."""
    recipe, known = model.recipe, model.distributions or {}
    if not (dataset.size and recipe.metric.is_columnwise):
        return
    for feature, column in zip(recipe.features, value_starts(recipe.features), strict=True):
        if feature.kind == "date" and (then := known.get(feature.name)):
            latest = recipe.to_units(dataset.moments.extent.high)[column]
            if latest > then.high + LATER * (then.high - then.low):
                watch.warn(
                    f"{quoted(feature.name)} is a feature, and has run past the model's dates, "
                    "so time alone moves rows between clusters. To avoid that, fit again with "
                    f"{option('exclude', feature.name)}."
                )
