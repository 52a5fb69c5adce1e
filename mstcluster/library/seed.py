"""The function `seed`, and its result."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from mstcluster.jobs import seed as command
from mstcluster.library.context import Context
from mstcluster.library.keywords import keywords_of
from mstcluster.library.result import Result
from mstcluster.report.centers import centers_table
from mstcluster.report.seed import report
from mstcluster.report.value import Report
from mstcluster.settings.commands import accept
from mstcluster.tables.staging import OutputPath

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@keywords_of("seed")
def seed(data: Any, k: int, **options: Any) -> Seeding:
    """Find K rows that are good starting centers.

    >>> import mstcluster
    >>> mstcluster.seed({"spend": [10, 12, 11, 95, 99, 96]}, k=2).seeds["spend"].tolist()
    [11.0, 96.0]
    """
    context = Context("seed", data, accept("seed", {"k": k, **options}))
    with context.starting() as origin:
        return Seeding(context, command.seed(origin, context.plan))


class Seeding(Result[command.SeedRun]):
    """What `seed` returns."""

    @cached_property
    def seeds(self) -> pd.DataFrame:
        """A table with a row for each seed. It can start a run, as `init_file`."""
        return self._frame(lambda: centers_table(self._run.labelled))

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A table of the tree's edges: `from_row`, `to_row`, `distance`. It needs `edges=True`."""
        return self._frame(self._run.edges)

    def save_seeds(self, path: OutputPath) -> None:
        self._save_table(lambda: centers_table(self._run.labelled), path)

    def save_edges(self, path: OutputPath) -> None:
        self._save_table(self._run.edges, path)

    def save_plot(self, path: OutputPath) -> None:
        """Draw the tree, its cuts and the seeds, as .png, .svg or .pdf."""
        self._save_plot(path)

    def _draw(self, figure: Figure) -> None:
        from mstcluster.report import plots

        plots.draw_seeds(self._run, figure)

    def _make_report(self) -> Report:
        return report(self._run)
