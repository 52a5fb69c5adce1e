"""The public model."""

import os
from typing import Any

from mstcluster.errors import UserError
from mstcluster.jobs import rules
from mstcluster.jobs.check import check
from mstcluster.jobs.predict import predict
from mstcluster.library.context import Context
from mstcluster.library.keywords import keywords_of
from mstcluster.library.labelled import CheckResult, Prediction
from mstcluster.model.file import model_json, read_model
from mstcluster.model.model import Fitted
from mstcluster.settings.jobs import accept
from mstcluster.tables.staging import Place, staged_file
from mstcluster.wording import counted, listed


class Model:
    """Centers, and the recipe that prepares rows for them. It holds no row of the input.

    >>> import mstcluster
    >>> mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2).model
    <Model of 2 clusters on spend>
    """

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted

    def __repr__(self) -> str:
        names = listed(self.fitted.preparation.names, 6)
        return f"<Model of {counted(len(self.fitted.centers), 'cluster')} on {names}>"

    @keywords_of("predict")
    def predict(self, data: Any, **options: Any) -> Prediction:
        """Put new rows in the model's clusters. Columns are matched by name.

        >>> import mstcluster
        >>> model = mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2).model
        >>> model.predict({"spend": [90, None]}).labels.tolist()
        [1, <NA>]
        """
        context = Context(data, rules.plan_predict(accept("predict", options)))
        with context.starting() as origin:
            return Prediction(context, predict(origin, context.plan, self.fitted))

    @keywords_of("check")
    def check(self, data: Any, **options: Any) -> CheckResult:
        """Test whether a table still looks like the one that the model was fitted to.

        >>> import mstcluster
        >>> spend = [10, 12, 11, 95, 99] * 20
        >>> model = mstcluster.cluster({"spend": spend}, k=2).model
        >>> model.check({"spend": [100 * amount for amount in spend]}).passed
        False
        """
        context = Context(data, rules.plan_predict(accept("check", options)))
        with context.starting() as origin:
            return CheckResult(context, check(origin, context.plan, self.fitted))

    def save(self, path: Place) -> None:
        """Write the model as JSON, whole or not at all."""
        with staged_file(path) as destination, destination.open() as file:
            file.write(model_json(self.fitted).encode())


def as_model(model: Any) -> Model:
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise UserError(f"A {type(model).__name__} is no model. Give a model, or the path of one.")
    return Model(read_model(os.fsdecode(model)))
