"""The results of a model's `predict` and `check`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from mstcluster.jobs.check import CheckRun
from mstcluster.jobs.predict import PredictRun
from mstcluster.library.labelled import LabelledResult
from mstcluster.library.result import Result
from mstcluster.model.checks import Check
from mstcluster.report import check_page, cluster_page
from mstcluster.report.checks import check_records
from mstcluster.report.predict import check_report, report
from mstcluster.report.value import Report
from mstcluster.tables.staging import OutputPath

if TYPE_CHECKING:
    import pandas as pd


class Prediction(LabelledResult[PredictRun]):
    """What `Model.predict` returns. It also stands for its labels: `frame["segment"] = result`."""

    def __len__(self) -> int:
        return self._source.survey.rows

    def __iter__(self) -> Iterator[Any]:
        return iter(self.labels)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.labels, dtype)

    def save_report(self, path: OutputPath) -> None:
        """Write one HTML page that needs nothing else."""
        added = self._context.plan.added
        self._save_page(lambda: cluster_page.of_predictions(self._run, added, self._map), path)

    def _make_report(self) -> Report:
        return report(self._run, self._context.plan.added)


class CheckResult(Result[CheckRun]):
    """What `Model.check` returns. It is true if every check passed."""

    def __bool__(self) -> bool:
        return self.passed

    @property
    def checks(self) -> pd.DataFrame:
        """A table with each check's value and limit and, if it failed, the cause."""
        return self._frame(lambda: pa.Table.from_pylist(check_records(self._run.checks)))

    def save_report(self, path: OutputPath) -> None:
        """Write one HTML page that sets the baseline against today."""
        self._save_page(lambda: check_page.page(self._run), path)

    @cached_property
    def _checks(self) -> list[Check]:
        return self._run.checks

    def _make_report(self) -> Report:
        return check_report(self._run)
