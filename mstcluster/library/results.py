"""What `cluster`, `seed`, `elbow` and `compare` return."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mstcluster.data.groups import Groups
from mstcluster.jobs import cluster, compare, elbow, saving, seed
from mstcluster.library.context import Context
from mstcluster.library.labelled import Labelled
from mstcluster.library.model import Model
from mstcluster.library.result import Result
from mstcluster.library.spelling import as_flag, next_options
from mstcluster.model.checks import Check
from mstcluster.report import cluster as cluster_report
from mstcluster.report import cluster_page
from mstcluster.report import compare as compare_report
from mstcluster.report import elbow as elbow_report
from mstcluster.report import seed as seed_report
from mstcluster.report.as_json import plain_data
from mstcluster.report.centers import centers_table
from mstcluster.report.labelled import MOST_CLUSTERS
from mstcluster.report.value import Report
from mstcluster.tables.staging import OutputPath

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Clustering(Labelled[cluster.ClusterRun]):
    """What `cluster` returns."""

    def __init__(
        self, context: Context, run: Groups[cluster.ClusterRun], matched: Model | None
    ) -> None:
        super().__init__(context, run)
        self._matched, self._earlier = matched, matched.saved if matched else None

    @property
    def k(self) -> int:
        """With groups, the clusters of all together."""
        return sum(labelled.k for labelled in self._labelled)

    @property
    def passed(self) -> bool:
        """Whether every gate passed."""
        return all(check.passed for check in self._checks)

    @cached_property
    def centers(self) -> pd.DataFrame:
        """A row for each cluster, as in the centers file."""
        return self._frame(self._centers)

    @cached_property
    def model(self) -> Model:
        """For labelling and checking later rows."""
        with self._context.working():
            saved = saving.model_of(self._run, self._earlier)
            path = self._matched and self._matched.path
            if not path:
                return Model(saved)
            guards = (
                self._checks
                if self._context.plan.renew
                else saving.gates_of(self._run, self._earlier, True)
            )
            return Model(saved, objections={path: [check for check in guards if not check.passed]})

    def save_centers(self, path: OutputPath) -> None:
        self._save_table(self._centers, path)

    def save_plot(self, path: OutputPath) -> None:
        """Draw the clusters and their centers, as .png, .svg or .pdf."""
        self._save_plot(path)

    def save_report(self, path: OutputPath) -> None:
        """Write one HTML page that needs nothing else."""
        self._save_page("cluster", self._page, path)

    @cached_property
    def _checks(self) -> list[Check]:
        with self._context.working():
            return saving.gates_of(self._run, self._earlier, self._context.plan.renew)

    def _page(self) -> Report:
        first, picture = self._run.first, self._map()
        stability = first.stability
        if not (stability or self._run.by) and first.labelled.k <= MOST_CLUSTERS:
            stability = cluster.measure_stability(first)
        return cluster_page.of_clusters(self._run, self._checks, stability, picture)

    def _centers(self) -> pa.Table:
        return self._labelled.table(centers_table)

    def _draw(self, figure: Figure) -> None:
        from mstcluster.report import plots

        plots.draw_groups(plots.draw_clusters, self._labelled, figure)

    def _make_report(self) -> Report:
        return cluster_report.report(self._run, self._checks)


class Seeding(Result[seed.SeedRun]):
    """What `seed` returns."""

    @cached_property
    def seeds(self) -> pd.DataFrame:
        """A row for each seed. It can start a run, as `init_file`."""
        return self._frame(lambda: centers_table(self._run.labelled))

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The tree as `from_row`, `to_row` and `distance`, if it was asked for."""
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
        return seed_report.report(self._run)


class Elbow(Result[Groups[elbow.ElbowRun]]):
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
        """A row for each K."""
        return self._frame(self._curve)

    def save_curve(self, path: OutputPath) -> None:
        self._save_table(self._curve, path)

    def save_plot(self, path: OutputPath) -> None:
        """Draw the curve, as .png, .svg or .pdf."""
        self._save_plot(path)

    def save_report(self, path: OutputPath) -> None:
        """Write one HTML page that needs nothing else."""
        self._save_page(
            "elbow",
            lambda: Report(blocks=[self._picture("The SSE against K")]) + self._report,
            path,
        )

    def _each(self, of: Callable[[elbow.ElbowRun], object]) -> Any:
        groups = self._run
        found = {
            key if len(key) != 1 else key[0]: of(member) for key, member in groups.members.items()
        }
        return found if groups.by else found[()]

    def _curve(self) -> pa.Table:
        types = [(name, pa.int64() if name == "k" else pa.float64()) for name in elbow.Step._fields]
        return self._run.table(
            lambda member: pa.Table.from_pylist(
                [s._asdict() for s in member.curve], pa.schema(types)
            )
        )

    def _draw(self, figure: Figure) -> None:
        from mstcluster.report import plots

        plots.draw_groups(plots.draw_curve, self._run, figure)

    def _make_report(self) -> Report:
        given = next_options(self._context.given, None if self._run.by else self.suggested_k)
        return elbow_report.report(self._run, self._command("Next", "cluster", given))


class Comparison(Result[compare.CompareRun]):
    """What `compare` returns."""

    @property
    def winners(self) -> list[str]:
        """The best method, or all that tie for it."""
        return [method.name for method in self._run.winners]

    @cached_property
    def methods(self) -> pd.DataFrame:
        """A row for each method."""
        return self._frame(self._methods)

    def save_methods(self, path: OutputPath) -> None:
        self._save_table(self._methods, path)

    def save_plot(self, path: OutputPath) -> None:
        """Draw the comparison, as .png, .svg or .pdf."""
        self._save_plot(path)

    def save_report(self, path: OutputPath) -> None:
        """Write one HTML page that needs nothing else."""
        self._save_page(
            "compare",
            lambda: Report(blocks=[self._picture("Each method's scores")]) + self._report,
            path,
        )

    def _methods(self) -> pa.Table:
        return pa.Table.from_pylist(plain_data(self._run.entries, as_flag))

    def _draw(self, figure: Figure) -> None:
        from mstcluster.report import plots

        plots.draw_comparison(self._run, figure)

    def _make_report(self) -> Report:
        run = self._run
        given = next_options(self._context.given, run.k, run.winners[0])
        return compare_report.report(run, self._command("Next", "cluster", given))
