"""What a fit leaves behind for labelling and judging later rows."""

from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.data.groups import Key
from mstcluster.features.recipe import Recipe
from mstcluster.model.copies import UniqueRowShares
from mstcluster.model.distributions import Distribution
from mstcluster.settings.declare import Given
from mstcluster.settings.kinds import join_list

REMEMBERED = "algorithm", "trim", "balance", "sizes"  # the options in `SavedModel.fitting`


@dataclass(frozen=True)
class Spread:
    """The mean and the spread of each coordinate of the points."""

    mean: Floats
    deviation: Floats
    mean_gap: Floats  # the mean absolute deviation


@dataclass(frozen=True)
class GroupModel:
    """The model of one group. Clusters keep the order of the fit, which breaks ties in distance."""

    method: str
    recipe: Recipe
    weights: str | None
    centers: Floats
    lacking: Flags | None  # by cluster and value: whether none of its rows had one
    prices: Floats | None
    numbers: Ints
    names: list[str | None] | None
    next_number: int
    rows: int
    shares: Floats
    cutoffs: Floats
    stability: Floats | None
    missing_share: float  # of the rows
    missing_by_feature: Floats
    outlier_share: float
    spread: Spread
    distributions: dict[str, Distribution] | None  # by feature; format 1 has none
    unique_rows: UniqueRowShares | None

    @property
    def center_values(self) -> Floats:
        """Return the centers in the input's units, with NaN for a value that a cluster lacks."""
        values = self.recipe.to_units(self.centers)
        return values if self.lacking is None else np.where(self.lacking, np.nan, values)

    @property
    def name_by_number(self) -> dict[int, str]:
        pairs = zip(self.numbers.tolist(), self.names or (), strict=False)
        return {number: name for number, name in pairs if name}


@dataclass(frozen=True)
class SavedModel:
    """What a model file holds: a model for each group, or just one. All use the same columns."""

    by: tuple[str, ...]
    members: dict[Key, GroupModel]
    na: tuple[str, ...]
    fitting: Given  # the algorithm, and any trimming or size limits
    ungrouped_share: float  # of the rows: those of groups that could not be clustered

    @property
    def first(self) -> GroupModel:
        return next(iter(self.members.values()))

    @property
    def recipes(self) -> dict[Key, Recipe]:
        return {key: fit.recipe for key, fit in self.members.items()}

    @property
    def options(self) -> Given:
        """Return the options that read, choose, prepare and fit other rows as this model's were."""
        recipe, features = self.first.recipe, self.first.recipe.features
        ordinals = (f"{f.name}:{join_list(f.levels)}" for f in features if f.kind == "ordinal")
        return self.fitting | {
            "na": self.na,
            "by": self.by,
            "columns": tuple(recipe.names),
            "scale": recipe.scale,
            "missing": recipe.missing,
            "log": tuple(feature.name for feature in features if feature.log),
            "categorical": tuple(f.name for f in features if f.kind == "category"),
            "ordinal": tuple(ordinals),
            "weights": self.first.weights,
            "metric": recipe.metric.name,
        }
