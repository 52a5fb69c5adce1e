"""The function `cluster`, and its result."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mstcluster.data.groups import Groups
from mstcluster.jobs import cluster as job, saving
from mstcluster.library.context import Context
from mstcluster.library.keywords import keywords_of
from mstcluster.library.labelled import LabelledResult
from mstcluster.library.model import Model, as_model
from mstcluster.model.checks import Check
from mstcluster.report import cluster_page
from mstcluster.report.centers import centers_table
from mstcluster.report.cluster import report
from mstcluster.report.labelled import MOST_CLUSTERS
from mstcluster.report.value import Report
from mstcluster.settings.commands import accept
from mstcluster.tables.staging import OutputPath

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@keywords_of("cluster")
def cluster(data: Any, k: int | None = None, **options: Any) -> Clustering:
    """Put each row in a cluster.

    `data` is a pandas, polars or Arrow table, a NumPy array, or the path of a file or folder.

    >>> import mstcluster
    >>> result = mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2)
    >>> result.labels.tolist()
    [0, 0, 0, 1, 1]
    >>> result.centers["spend"].tolist()
    [11.0, 97.0]
    """
    given = accept("cluster", {"k": k, **options})
    matched = as_model(given["match"]) if "match" in given else None
    earlier = matched.saved if matched else None
    context = Context("cluster", data, given, earlier.options if earlier else None)
    with context.starting() as origin:
        return Clustering(context, job.cluster(origin, context.plan, earlier), matched)


class Clustering(LabelledResult[job.ClusterRun]):
    """What `cluster` returns."""

    def __init__(
        self, context: Context, run: Groups[job.ClusterRun], matched: Model | None
    ) -> None:
        super().__init__(context, run)
        self._matched, self._earlier = matched, matched.saved if matched else None

    @property
    def k(self) -> int:
        """The number of clusters. With groups, it counts those of all groups together."""
        return sum(labelled.k for labelled in self._labelled)

    @cached_property
    def centers(self) -> pd.DataFrame:
        """A table with a row for each cluster, as in the centers file."""
        return self._frame(self._centers)

    @cached_property
    def model(self) -> Model:
        """The model of these clusters, which labels and checks later rows."""
        with self._context.working():
            saved = saving.model_of(self._run, self._earlier)
            if not (path := self._matched and self._matched.path):
                return Model(saved)
            if self._context.plan.renew:
                guards = self._checks
            else:
                guards = saving.gates_of(self._run, self._earlier, is_renewal=True)
            return Model(saved, failed={path: [check for check in guards if not check.passed]})

    def save_centers(self, path: OutputPath) -> None:
        self._save_table(self._centers, path)

    def save_plot(self, path: OutputPath) -> None:
        """Draw the clusters and their centers, as .png, .svg or .pdf."""
        self._save_plot(path)

    def save_report(self, path: OutputPath) -> None:
        """Write one HTML page that needs nothing else."""
        self._save_page(self._page, path)

    @cached_property
    def _checks(self) -> list[Check]:
        with self._context.working():
            return saving.gates_of(self._run, self._earlier, self._context.plan.renew)

    def _page(self) -> Report:
        first, picture = self._run.first, self._map()
        stability = first.stability
        if not (stability or self._run.by) and first.labelled.k <= MOST_CLUSTERS:
            stability = job.measure_stability(first)
        return cluster_page.of_clusters(self._run, self._checks, stability, picture)

    def _centers(self) -> pa.Table:
        return self._labelled.table(centers_table)

    def _draw(self, figure: Figure) -> None:
        from mstcluster.report import plots

        plots.draw_groups(plots.draw_clusters, self._labelled, figure)

    def _make_report(self) -> Report:
        return report(self._run, self._checks)
