"""`check`: does a table still look like the one that a model was fitted to?"""

from dataclasses import replace

from mstcluster import watch
from mstcluster.data.survey import Origin
from mstcluster.jobs.predict import Prediction, predict
from mstcluster.jobs.rules import Plan
from mstcluster.model.drift import find_drift
from mstcluster.model.model import Fitted
from mstcluster.settings.declare import build
from mstcluster.settings.results import Limits


def check(origin: Origin, plan: Plan, model: Fitted) -> Prediction:
    if model.preparation.missing == "error":  # here a missing value is something to count
        model = replace(model, preparation=replace(model.preparation, missing="skip"))
    found = predict(origin, plan, model)
    with watch.stage("score"):
        limits = build(Limits, plan.given)
        checks = find_drift(found.prepared, model, found.labels, found.sizes, limits)
    return replace(found, checks=checks)
