"""`predict`: label new rows with a saved model."""

from dataclasses import dataclass, replace
from functools import cached_property

from mstcluster import watch
from mstcluster.arrays import Ints
from mstcluster.data.groups import Groups, Key
from mstcluster.data.prepare import Prepared, prepare_like
from mstcluster.data.survey import Input, Origin, open_input
from mstcluster.describe.added import Legend
from mstcluster.describe.description import Description
from mstcluster.describe.names import cluster_names
from mstcluster.errors import option
from mstcluster.features.feature import value_starts
from mstcluster.jobs.rules import Plan
from mstcluster.model.model import GroupModel, SavedModel
from mstcluster.points.dataset import Dataset, Labels, cluster_sizes
from mstcluster.settings.results import Added
from mstcluster.wording import quoted

LATER = 0.1  # of the time that the baseline spans


@dataclass(frozen=True)
class PredictRun:
    """For one group."""

    prepared: Prepared
    model: GroupModel
    labels: Labels
    sizes: Ints

    @property
    def names(self) -> list[str | None] | None:
        return self.model.names

    @cached_property
    def description(self) -> Description:
        model = self.model
        spread = model.spread.mean, model.spread.deviation
        return Description(
            self.prepared,
            self.labels,
            model.centers,
            model.numbers,
            self.sizes,
            spread,
            model.weights,
        )

    def labelling(self, _: Added) -> tuple[Dataset, Labels, Legend]:
        model = self.model
        legend = Legend(
            model.recipe, model.centers, model.shares, model.numbers, model.names, model.cutoffs
        )
        return self.prepared.dataset, self.labels, legend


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
        return PredictRun(prepared, model, labels, sizes)

    with watch.stage("fit"):
        return groups.map(label, "Labelling")


def renamed(model: GroupModel, names: tuple[str, ...]) -> GroupModel:
    return replace(model, names=cluster_names(names, model.numbers, model.name_by_number))


def _warn_of_later_dates(dataset: Dataset, model: GroupModel) -> None:
    """They pull every row toward the model's latest clusters."""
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
