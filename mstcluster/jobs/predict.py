"""`predict`: label new rows with a saved model."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Ints
from mstcluster.data.prepare import Prepared, prepare_like
from mstcluster.data.survey import Origin, open_input
from mstcluster.jobs.rules import Plan
from mstcluster.model.checks import Check
from mstcluster.model.model import Fitted
from mstcluster.points.dataset import Labels


@dataclass(frozen=True)
class Prediction:
    plan: Plan
    prepared: Prepared
    model: Fitted
    labels: Labels
    sizes: Ints
    checks: list[Check]


def predict(origin: Origin, plan: Plan, model: Fitted) -> Prediction:
    with watch.stage("read"):
        prepared = prepare_like(open_input(origin, lambda _: {}), model.preparation)
    with watch.stage("fit"):
        labels = prepared.dataset.nearest(model.centers)
        sizes = labels.add_up("Counting", partial(np.bincount, minlength=len(model.centers)))
    return Prediction(plan, prepared, model, labels, sizes, [])
