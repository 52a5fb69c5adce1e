"""`predict`: label new rows with a saved model."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Ints
from mstcluster.data.groups import Groups, Key
from mstcluster.data.prepare import Prepared, prepare_like
from mstcluster.data.survey import Origin, open_input
from mstcluster.describe.added import Legend
from mstcluster.describe.description import Description
from mstcluster.describe.names import cluster_names
from mstcluster.jobs.rules import Plan
from mstcluster.model.drift.calendar import warn_of_later_dates
from mstcluster.model.model import Fitted, Saved
from mstcluster.points.dataset import Dataset, Labels
from mstcluster.settings.results import Added


@dataclass(frozen=True)
class Prediction:
    """For one group."""

    prepared: Prepared
    model: Fitted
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
            model.preparation,
            model.centers,
            model.shares,
            model.numbers,
            model.names,
            model.cutoffs,
        )
        return self.prepared.dataset, self.labels, legend


def predict(origin: Origin, plan: Plan, saved: Saved) -> Groups[Prediction]:
    with watch.stage("read"):
        recipes = {key: model.preparation for key, model in saved.members.items()}
        groups = prepare_like(open_input(origin, lambda _: {}), saved.by, recipes)

    def label(key: Key, prepared: Prepared) -> Prediction:
        model = renamed(saved.members[key], plan.added.names)
        warn_of_later_dates(prepared.dataset, model)
        labels = prepared.dataset.nearest(model.centers, model.prices)
        sizes = labels.add_up("Counting", partial(np.bincount, minlength=len(model.centers)))
        return Prediction(prepared, model, labels, sizes)

    with watch.stage("fit"):
        return groups.map(label, "Labelling")


def renamed(model: Fitted, names: tuple[str, ...]) -> Fitted:
    return replace(model, names=cluster_names(names, model.numbers, model.name_by_number))
