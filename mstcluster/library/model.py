"""The public model."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from mstcluster import watch
from mstcluster.errors import UserError, option
from mstcluster.jobs.check import check
from mstcluster.jobs.predict import predict, renamed
from mstcluster.jobs.rules import plan_for
from mstcluster.library.context import Context, PythonWatch
from mstcluster.library.keywords import keywords_of
from mstcluster.library.predict import CheckResult, Prediction
from mstcluster.model.checks import Check
from mstcluster.model.file import model_json, read_model
from mstcluster.model.model import SavedModel
from mstcluster.settings.commands import accept
from mstcluster.tables.staging import OutputPath, staged
from mstcluster.wording import counted, listed

FailedGuards = dict[Path, list[Check]]  # by the file that they protect


class Model:
    """Centers, and the recipe that prepares rows for them. A medoid is a real row's features.

    >>> import mstcluster
    >>> mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2).model
    <Model of 2 clusters on spend>
    """

    def __init__(
        self, saved: SavedModel, name: str = "", failed: FailedGuards | None = None
    ) -> None:
        """Wrap a saved model. `name` is the file that it came from, if any."""
        self.saved, self._name, self._failed_guards = saved, name, failed or {}
        self.path = Path(name).resolve() if name else None

    def __repr__(self) -> str:
        saved, names = self.saved, listed(self.saved.first.recipe.names, 6)
        clusters = counted(sum(len(one.centers) for one in saved.members.values()), "cluster")
        groups = f" in {counted(len(saved.members), 'group')}" if saved.by else ""
        return f"<Model of {clusters}{groups} on {names}>"

    @keywords_of("predict")
    def predict(self, data: Any, **options: Any) -> Prediction:
        """Put new rows in the model's clusters. Columns are matched by name.

        >>> import mstcluster
        >>> model = mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2).model
        >>> model.predict({"spend": [90, None]}).labels.tolist()
        [1, <NA>]
        """
        context = self._context("predict", data, options)
        with context.starting() as origin:
            return Prediction(context, predict(origin, context.plan, self.saved))

    @keywords_of("check")
    def check(self, data: Any, **options: Any) -> CheckResult:
        """Test whether a table still looks like the one that the model was fitted to.

        >>> import mstcluster
        >>> spend = [10, 12, 11, 95, 99] * 20
        >>> model = mstcluster.cluster({"spend": spend}, k=2).model
        >>> model.check({"spend": [100 * amount for amount in spend]}).passed
        False
        """
        context = self._context("check", data, options)
        with context.starting() as origin:
            return CheckResult(context, check(origin, context.plan, self.saved))

    @keywords_of("sql")
    def sql(self, table: str, **options: Any) -> str:
        """Write one SELECT that returns a table's columns and `cluster`.

        >>> import sqlite3, mstcluster
        >>> model = mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2).model
        >>> database = sqlite3.connect(":memory:")
        >>> _ = database.execute("CREATE TABLE sales AS SELECT 90 AS spend")
        >>> database.execute(model.sql("sales", dialect="sqlite")).fetchall()
        [(90, 1)]
        """
        from mstcluster.model.sql import select

        given = accept("sql", {"table": table, **options})
        added = plan_for("sql", given, self.saved.options).added
        members = {key: renamed(one, added.names) for key, one in self.saved.members.items()}
        with watch.watching(watch.installed() or PythonWatch()):
            return select(
                replace(self.saved, members=members),
                table=given["table"],
                dialect=given.get("dialect", "postgres"),
                label=added.label_column,
                quoted_columns=given.get("quoted_columns"),
            )

    def save(self, path: OutputPath) -> None:
        """Write the model as JSON, whole or not at all."""
        with staged(path) as destination:
            if failed := destination.location and self._failed_guards.get(destination.location):
                raise UserError(
                    f"{destination.name} was not replaced. "
                    f"{' '.join(check.detail for check in failed)} "
                    f"If the change is real, fit with {option('accept_change', True)}."
                )
            with destination.open() as file:
                file.write(model_json(self.saved).encode())

    def _context(self, command: str, data: Any, options: dict[str, Any]) -> Context:
        # A page ends with the command that repeats it, which needs some name for the model.
        given = accept(command, options) | {"model": self._name or "MODEL"}
        return Context(command, data, given, self.saved.options)


def as_model(model: Any) -> Model:
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise UserError(f"A {type(model).__name__} is no model. Give a model, or the path of one.")
    return Model(read_model(os.fsdecode(model)), os.fsdecode(model))


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a model that this or an earlier release saved.

    >>> import mstcluster
    >>> mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2).model.save("model.json")
    >>> mstcluster.load_model("model.json").predict({"spend": [90, 15]}).labels.tolist()
    [1, 0]
    """
    return as_model(path)
