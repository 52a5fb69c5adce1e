"""What a labelling's clusters are like, worked out when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.data.prepare import Prepared
from mstcluster.describe.profile import Profile, profile_of
from mstcluster.describe.traits import Line, Traits, lines_of, traits_of
from mstcluster.features.feature import value_names
from mstcluster.points.dataset import Labels


@dataclass(frozen=True)
class Description:
    """The arrays are in the order of the fit."""

    prepared: Prepared
    labels: Labels
    centers: Floats
    numbers: Ints
    sizes: Ints
    spread: tuple[Floats, Floats]  # the mean and the deviation of the points
    weights: str | None

    @cached_property
    def profile(self) -> Profile:
        """The part that a summary draws on."""
        return self._profile(is_full=False)

    @cached_property
    def lines(self) -> list[Line]:
        recipe, (mean, deviation), leanings = self.prepared.recipe, self.spread, {}
        if not recipe.metric.has_fixed_units:
            by_value = (self.centers - mean) / np.where(deviation > 0, deviation, np.inf)
            leanings = dict(zip(value_names(recipe.features), by_value.T, strict=True))
        lines = lines_of(self.profile, self.sizes, leanings)
        return sorted(lines, key=lambda line: not line.column.is_feature)

    @cached_property
    def traits(self) -> list[Traits]:
        return traits_of(self.lines, len(self.numbers))

    def table(self) -> pa.Table:
        return self._profile(is_full=True).table(self.numbers)

    def _profile(self, is_full: bool) -> Profile:
        with watch.stage("score"):
            return profile_of(self.prepared, self.labels, len(self.numbers), self.weights, is_full)
