"""The function `elbow`, and its result."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mstcluster.data.groups import Groups
from mstcluster.jobs import elbow as job
from mstcluster.library.context import Context
from mstcluster.library.keywords import keywords_of
from mstcluster.library.result import Result
from mstcluster.library.spelling import next_options
from mstcluster.report.elbow import report
from mstcluster.report.value import Report
from mstcluster.settings.commands import accept
from mstcluster.tables.staging import OutputPath

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@keywords_of("elbow")
def elbow(data: Any, **options: Any) -> Elbow:
    """Find out how many clusters there are, and whether they are clear.

    >>> import mstcluster
    >>> spend = [group + n / 7 for group in (10, 50, 95) for n in range(20)]
    >>> found = mstcluster.elbow({"spend": spend})
    >>> found.suggested_k, found.clear
    (3, True)
    """
    context = Context("elbow", data, accept("elbow", options))
    with context.starting() as origin:
        return Elbow(context, job.elbow(origin, context.plan))


class Elbow(Result[Groups[job.ElbowRun]]):
    """What `elbow` returns. With groups, a verdict is a dict by the groups' keys."""

    @property
    def suggested_k(self) -> Any:
        return self._each(lambda member: member.verdict.suggested)

    @property
    def clear(self) -> Any:
        """Whether the suggested clusters stand out from structureless data."""
        return self._each(lambda member: member.verdict.clear)

    @cached_property
    def curve(self) -> pd.DataFrame:
        """A table with the SSE and the scores at each K."""
        return self._frame(self._curve)

    def save_curve(self, path: OutputPath) -> None:
        self._save_table(self._curve, path)

    def save_plot(self, path: OutputPath) -> None:
        """Draw the curve, as .png, .svg or .pdf."""
        self._save_plot(path)

    def save_report(self, path: OutputPath) -> None:
        """Write one HTML page that needs nothing else."""
        self._save_page(lambda: self._picture_and_report("The SSE against K"), path)

    def _each(self, of: Callable[[job.ElbowRun], object]) -> Any:
        groups = self._run
        found = {key[0] if len(key) == 1 else key: of(run) for key, run in groups.members.items()}
        return found if groups.by else found[()]

    def _curve(self) -> pa.Table:
        schema = pa.schema((n, pa.int64() if n == "k" else pa.float64()) for n in job.Step._fields)
        return self._run.table(lambda run: pa.table([*zip(*run.curve, strict=True)], schema=schema))

    def _draw(self, figure: Figure) -> None:
        from mstcluster.report import plots

        plots.draw_groups(plots.draw_curve, self._run, figure)

    def _make_report(self) -> Report:
        given = next_options(self._context.given, None if self._run.by else self.suggested_k)
        return report(self._run, self._command("Next", "cluster", given))
