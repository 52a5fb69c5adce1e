"""The results that give each row a cluster."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from mstcluster.data.output import Labelling, added_table, write_rows
from mstcluster.jobs import predict
from mstcluster.library.result import J, Result, as_frame
from mstcluster.report import predict as predict_report
from mstcluster.report.checks import check_records
from mstcluster.report.value import Report
from mstcluster.settings.results import Added
from mstcluster.tables.staging import Place, staged_rows

if TYPE_CHECKING:
    import pandas as pd


class Labelled(Result[J]):
    @cached_property
    def labels(self) -> pd.Series:
        """Each row's cluster, on the input's index. It is missing where a row has none."""
        return self._added(Added())["cluster"]

    @cached_property
    def distances(self) -> pd.Series:
        """Each row's distance to its center, on the prepared features."""
        return self._added(Added(distance=True))["distance"]

    @cached_property
    def added(self) -> pd.DataFrame:
        """The columns that the options add to the rows: `frame.join(result.added)`."""
        return self._added(self._context.plan.added)

    def save_rows(self, path: Place) -> None:
        """Write the input with the added columns, in the format that the name asks for."""
        plan, listing = self._context.plan, self._context.listing
        with staged_rows(path, listing, plan.running.uses_dask) as target, self._writing():
            write_rows(target, self._outcome.prepared, self._labelling, plan.added)

    @property
    def _labelling(self) -> Labelling:
        raise NotImplementedError

    def _added(self, added: Added) -> pd.DataFrame:
        import pandas as pd

        with self._context.working():
            cells = added_table(self._outcome.prepared, self._labelling, added)
        nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
        frame = cells.to_pandas(types_mapper=nullable.get, use_threads=False)
        return frame if self._context.index is None else frame.set_axis(self._context.index)


class Prediction(Labelled[predict.Prediction]):
    """What `Model.predict` returns. It also stands for its labels: `frame["segment"] = result`."""

    def __len__(self) -> int:
        return self._outcome.prepared.source.survey.rows

    def __iter__(self) -> Iterator[Any]:
        return iter(self.labels)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.labels, dtype)

    @property
    def _labelling(self) -> Labelling:
        model = self._outcome.model
        return Labelling(self._outcome.labels, model.numbers, model.centers)

    def _make_report(self) -> Report:
        return predict_report.report(self._outcome)


class CheckResult(Result[predict.Prediction]):
    """What `Model.check` returns. It is true if every check passed."""

    def __bool__(self) -> bool:
        return self.passed

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self._outcome.checks)

    @property
    def checks(self) -> pd.DataFrame:
        """A row for each check: its value, its limit and, if it failed, the cause."""
        return as_frame(pa.Table.from_pylist(check_records(self._outcome.checks)))

    def _make_report(self) -> Report:
        return predict_report.report(self._outcome)
