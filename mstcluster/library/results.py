"""What `cluster`, `seed`, `elbow` and `compare` return."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from mstcluster.data.output import Labelling
from mstcluster.jobs import cluster, compare, elbow, seed
from mstcluster.library.labelled import Labelled
from mstcluster.library.model import Model
from mstcluster.library.result import Result, as_frame
from mstcluster.library.spelling import as_flag, next_options
from mstcluster.report import cluster as cluster_report
from mstcluster.report import compare as compare_report
from mstcluster.report import elbow as elbow_report
from mstcluster.report import seed as seed_report
from mstcluster.report.as_json import plain_data
from mstcluster.report.value import Report
from mstcluster.tables.staging import Place

if TYPE_CHECKING:
    import pandas as pd


class Clustering(Labelled[cluster.Clustering]):
    """What `cluster` returns."""

    @property
    def k(self) -> int:
        return len(self._outcome.centers)

    @property
    def passed(self) -> bool:
        """Whether every gate passed."""
        return all(check.passed for check in self._outcome.checks)

    @cached_property
    def centers(self) -> pd.DataFrame:
        """A row for each cluster, as in the centers file."""
        return as_frame(self._outcome.centers.table())

    @cached_property
    def model(self) -> Model:
        """For labelling and checking later rows."""
        with self._context.working():
            return Model(self._outcome.model())

    def save_centers(self, path: Place) -> None:
        self._save_table(self._outcome.centers.table(), path)

    def save_plot(self, path: Place) -> None:
        """Draw the clusters and their centers, as .png, .svg or .pdf."""
        self._save_plot("draw_clusters", path)

    @property
    def _labelling(self) -> Labelling:
        centers = self._outcome.centers
        return Labelling(self._outcome.run.fit.labels, centers.numbers, centers.points)

    def _make_report(self) -> Report:
        return cluster_report.report(self._outcome)


class Seeding(Result[seed.Seeded]):
    """What `seed` returns."""

    @cached_property
    def seeds(self) -> pd.DataFrame:
        """A row for each seed. It can start a run, as `init_file`."""
        return as_frame(self._outcome.centers.table())

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The tree as `from_row`, `to_row` and `distance`, if it was asked for."""
        return as_frame(self._edges)

    def save_seeds(self, path: Place) -> None:
        self._save_table(self._outcome.centers.table(), path)

    def save_edges(self, path: Place) -> None:
        self._save_table(self._edges, path)

    def save_plot(self, path: Place) -> None:
        """Draw the tree, its cuts and the seeds, as .png, .svg or .pdf."""
        self._save_plot("draw_seeds", path)

    @property
    def _edges(self) -> pa.Table:
        with self._context.working():
            return self._outcome.edges()

    def _make_report(self) -> Report:
        return seed_report.report(self._outcome)


class Elbow(Result[elbow.Elbow]):
    """What `elbow` returns."""

    @property
    def suggested_k(self) -> int:
        return self._outcome.verdict.suggested

    @property
    def clear(self) -> bool:
        """Whether the suggested clusters stand out from structureless data."""
        return self._outcome.verdict.clear

    @cached_property
    def curve(self) -> pd.DataFrame:
        """A row for each K."""
        return as_frame(self._curve)

    def save_curve(self, path: Place) -> None:
        self._save_table(self._curve, path)

    def save_plot(self, path: Place) -> None:
        """Draw the curve, as .png, .svg or .pdf."""
        self._save_plot("draw_curve", path)

    @property
    def _curve(self) -> pa.Table:
        types = [(name, pa.int64() if name == "k" else pa.float64()) for name in elbow.Step._fields]
        return pa.Table.from_pylist([s._asdict() for s in self._outcome.curve], pa.schema(types))

    def _make_report(self) -> Report:
        given = next_options(self._outcome.plan, self.suggested_k)
        return elbow_report.report(self._outcome, self._command("Next", "cluster", given))


class Comparison(Result[compare.Comparison]):
    """What `compare` returns."""

    @property
    def winners(self) -> list[str]:
        """The best method, or all that tie for it."""
        return [method.name for method in self._outcome.winners]

    @cached_property
    def methods(self) -> pd.DataFrame:
        """A row for each method."""
        return as_frame(self._methods)

    def save_methods(self, path: Place) -> None:
        self._save_table(self._methods, path)

    def save_plot(self, path: Place) -> None:
        """Draw the comparison, as .png, .svg or .pdf."""
        self._save_plot("draw_comparison", path)

    @property
    def _methods(self) -> pa.Table:
        return pa.Table.from_pylist(plain_data(self._outcome.entries, as_flag))

    def _make_report(self) -> Report:
        outcome = self._outcome
        given = next_options(outcome.plan, outcome.k, outcome.winners[0])
        return compare_report.report(outcome, self._command("Next", "cluster", given))
