"""A table whose rows have labels. Summaries, profiles, plots and pages read only this."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mstcluster import watch
from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.data.prepare import Prepared
from mstcluster.describe.centers import (
    cluster_means,
    lacking_values,
    values_of_means,
    values_of_rows,
)
from mstcluster.describe.names import row_names
from mstcluster.describe.outliers import count_outliers, find_cutoffs
from mstcluster.describe.profile import Profile, profile_of
from mstcluster.describe.traits import Line, Traits, lines_of, traits_of
from mstcluster.features.feature import value_names
from mstcluster.points.dataset import Labels, cluster_sizes


class Baseline(NamedTuple):
    """What a model knows of its own rows. New rows are judged by that, and not by each other."""

    mean: Floats  # of the points
    deviation: Floats
    shares: Floats  # of the rows, by cluster
    cutoffs: Floats
    weights: str | None  # the column


@dataclass(frozen=True)
class LabelledTable:
    """Prepared rows and their clusters. Whatever takes a pass over the rows waits until it is read.

    An array with an entry for each cluster is indexed by label. `numbers` has what users call each.
    """

    prepared: Prepared
    centers: Floats
    numbers: Ints
    sizes: Ints
    known_labels: Labels | None = None  # seeds have none, to save a pass over the rows
    names: list[str | None] | None = None
    baseline: Baseline | None = None  # if a saved model gave the labels
    # Only a fit knows the rest.
    weights: Floats | None = None  # of each cluster
    center_rows: Ints | None = None  # of the input, where the centers are rows
    lacking: Flags | None = None  # by cluster and value: whether none of its rows has one
    reach: float | None = None  # the distance beyond which rows were trimmed
    has_size_limits: bool = False

    @classmethod
    def of(cls, prepared: Prepared, labels: Labels, k: int) -> "LabelledTable":
        """Describe labels from 0 to K - 1 that came with no centers. Their means take that role."""
        means, sizes = cluster_means(prepared.dataset, labels, k), cluster_sizes(labels, k)
        lacking = lacking_values(prepared.dataset, labels, k)
        return cls(prepared, means, np.arange(k), sizes, labels, lacking=lacking)

    @property
    def k(self) -> int:
        return len(self.numbers)

    @property
    def order(self) -> list[int]:
        """Return the labels, in the order of their numbers."""
        return self.numbers.argsort().tolist()

    def name_of(self, label: int) -> str | None:
        return self.names[label] if self.names else None

    @cached_property
    def labels(self) -> Labels:
        return self.known_labels or self.prepared.dataset.nearest(self.centers)

    @cached_property
    def center_values(self) -> Floats:
        """Return the centers in the input's units, with NaN for a value that a cluster lacks."""
        if self.center_rows is not None and not self.prepared.recipe.metric.is_matrix:
            return values_of_rows(self.prepared, self.center_rows)
        values = values_of_means(self.prepared, self.centers)
        return values if self.lacking is None else np.where(self.lacking, np.nan, values)

    @cached_property
    def center_names(self) -> list[str] | None:
        """Return the names of the rows that are centers, if rows have names."""
        return None if self.center_rows is None else row_names(self.prepared, self.center_rows)

    @cached_property
    def cutoffs(self) -> Floats:
        """Return each cluster's cut-off: the distance beyond which a row is an outlier."""
        if self.baseline:
            return self.baseline.cutoffs
        if self.reach is not None:
            return np.full(self.k, self.reach)
        return find_cutoffs(self.prepared.dataset, self.labels, self.centers, self.sizes)

    @cached_property
    def outliers(self) -> int:
        return count_outliers(self.prepared.dataset, self.labels, self.centers, self.cutoffs)

    @cached_property
    def profile(self) -> Profile:
        """Measure the part of the profile that a summary draws on."""
        return self._profile(is_full=False)

    @cached_property
    def lines(self) -> list[Line]:
        """List every mean and share that might describe a cluster, the features' first."""
        recipe, leanings = self.prepared.recipe, {}
        usual = self.baseline or self.prepared.dataset.moments
        if not recipe.metric.has_fixed_units:
            deviation = np.where(usual.deviation > 0, usual.deviation, np.inf)
            by_value = (self.centers - usual.mean) / deviation
            leanings = dict(zip(value_names(recipe.features), by_value.T, strict=True))
        lines = lines_of(self.profile, self.sizes, leanings)
        return sorted(lines, key=lambda line: not line.column.is_feature)

    @cached_property
    def traits(self) -> list[Traits]:
        return traits_of(self.lines, self.k)

    def profile_table(self) -> pa.Table:
        return self._profile(is_full=True).table(self.numbers)

    def _profile(self, is_full: bool) -> Profile:
        weights = (self.baseline or self.prepared).weights
        with watch.stage("score"):
            return profile_of(self.prepared, self.labels, self.k, weights, is_full)
