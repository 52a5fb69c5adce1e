"""The function `compare`, and its result."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mstcluster.jobs import compare as job
from mstcluster.library.context import Context
from mstcluster.library.keywords import keywords_of
from mstcluster.library.result import Result
from mstcluster.library.spelling import as_flag, next_options
from mstcluster.report.as_json import plain_data
from mstcluster.report.compare import report
from mstcluster.report.value import Report
from mstcluster.settings.commands import accept
from mstcluster.tables.staging import OutputPath

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@keywords_of("compare")
def compare(data: Any, k: int, **options: Any) -> Comparison:
    """Find out which method works best on a table.

    >>> import mstcluster
    >>> found = mstcluster.compare({"spend": [10, 12, 11, 95, 99]}, k=2, methods="kmeans,tree")
    >>> found.methods["method"].tolist()
    ['kmeans:mst:gain', 'tree:mst:sparse']
    """
    context = Context("compare", data, accept("compare", {"k": k, **options}))
    with context.starting() as origin:
        return Comparison(context, job.compare(origin, context.plan))


class Comparison(Result[job.CompareRun]):
    """What `compare` returns."""

    @property
    def winners(self) -> list[str]:
        """The name of the best method, or the names of all that tie for it."""
        return [method.name for method in self._run.winners]

    @cached_property
    def methods(self) -> pd.DataFrame:
        """A table with a row of scores for each method."""
        return self._frame(self._methods)

    def save_methods(self, path: OutputPath) -> None:
        self._save_table(self._methods, path)

    def save_plot(self, path: OutputPath) -> None:
        """Draw the comparison, as .png, .svg or .pdf."""
        self._save_plot(path)

    def save_report(self, path: OutputPath) -> None:
        """Write one HTML page that needs nothing else."""
        self._save_page(lambda: self._picture_and_report("Each method's scores"), path)

    def _methods(self) -> pa.Table:
        return pa.Table.from_pylist(plain_data(self._run.entries, as_flag))

    def _draw(self, figure: Figure) -> None:
        from mstcluster.report import plots

        plots.draw_comparison(self._run, figure)

    def _make_report(self) -> Report:
        run = self._run
        given = next_options(self._context.given, run.k, run.winners[0])
        return report(run, self._command("Next", "cluster", given))
