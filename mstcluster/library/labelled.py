"""The results that give each row a cluster."""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING, Generic, TypeVar

import pyarrow as pa

from mstcluster.data.groups import Groups
from mstcluster.data.output import Additions, added_table, write_rows
from mstcluster.data.survey import require_free_names
from mstcluster.describe.added import additions_for
from mstcluster.describe.labelled import LabelledTable
from mstcluster.engines.engine import Partitioned
from mstcluster.jobs.cluster import ClusterRun
from mstcluster.jobs.predict import PredictRun
from mstcluster.jobs.refusals import refuse_twin_columns
from mstcluster.library.context import Context
from mstcluster.library.result import Result
from mstcluster.report.value import Picture
from mstcluster.settings.results import Added
from mstcluster.tables.staging import OutputPath, Outputs, staged

if TYPE_CHECKING:
    import pandas as pd


M = TypeVar("M", bound=ClusterRun | PredictRun)


class LabelledResult(Result[Groups[M]], Generic[M]):
    def __init__(self, context: Context, run: Groups[M]) -> None:
        super().__init__(context, run)
        self._labelled = run.map(lambda _, member: member.labelled)
        self._are_named = any(labelled.names for labelled in self._labelled)

    @cached_property
    def labels(self) -> pd.Series:
        """Each row's cluster, on the input's index. It is missing where a row has none."""
        return self._added(Added())["cluster"]

    @cached_property
    def distances(self) -> pd.Series:
        """Each row's distance to its center, on the scaled features."""
        return self._added(Added(distance=True))["distance"]

    @cached_property
    def added(self) -> pd.DataFrame:
        """The columns that the options add to the rows: `frame.join(result.added)`."""
        return self._added(self._context.plan.added)

    @cached_property
    def profile(self) -> pd.DataFrame:
        """Means, medians, missing shares and shares of levels, for each cluster and column."""
        return self._frame(self._profile)

    def save_profile(self, path: OutputPath) -> None:
        self._save_table(self._profile, path)

    def save_rows(self, path: OutputPath) -> None:
        """Write the input with the added columns, in the format that the name asks for."""
        plan, listing = self._context.plan, self._context.listing
        reserve = partial(Outputs.reserve_rows, listing=listing, folder=plan.running.uses_dask)
        with staged(path, listing, reserve) as target, self._writing():
            require_free_names(self._source.survey, plan.added.columns(self._are_named))
            write_rows(target, self._source, self._additions(plan.added))

    def _profile(self) -> pa.Table:
        return self._labelled.table(LabelledTable.profile_table)

    def _additions(self, added: Added) -> Partitioned[Additions]:
        refuse_twin_columns(added, self._are_named)  # which a model's names may bring about
        return additions_for(self._labelled, added)

    def _added(self, added: Added) -> pd.DataFrame:
        import pandas as pd

        cells = self._made(lambda: added_table(self._source, self._additions(added)))
        nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
        frame = cells.to_pandas(types_mapper=nullable.get, use_threads=False)
        return frame if self._context.index is None else frame.set_axis(self._context.index)

    def _map(self) -> Picture:
        """Draw the map of the rows for a page, on which no row is named."""
        from mstcluster.report import plots

        panel = partial(plots.draw_clusters, names_rows=False)
        draw = partial(plots.draw_groups, panel, self._labelled)
        return self._picture("A map of the rows, coloured by cluster", draw)
