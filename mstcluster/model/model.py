"""What a fit leaves behind for labelling and judging later rows."""

from dataclasses import dataclass

from mstcluster.arrays import Floats, Ints
from mstcluster.features.preparation import Preparation
from mstcluster.settings.inputs import Features
from mstcluster.settings.kinds import join_list


@dataclass(frozen=True)
class Spread:
    """Of each coordinate of the points."""

    mean: Floats
    deviation: Floats
    mean_gap: Floats  # the mean absolute deviation


@dataclass(frozen=True)
class Fitted:
    """Clusters stay in the order of the fit, because that order breaks ties between centers."""

    method: str
    preparation: Preparation
    weights: str | None
    centers: Floats
    numbers: Ints
    next_number: int
    rows: int
    shares: Floats
    cutoffs: Floats
    missing_share: float
    spread: Spread

    @property
    def features(self) -> Features:
        """The options that choose and prepare other rows as this model's were."""
        recipe = self.preparation
        return Features(
            columns=tuple(recipe.names),
            scale=recipe.scale,
            missing=recipe.missing,
            log=tuple(feature.name for feature in recipe.features if feature.log),
            categorical=tuple(f.name for f in recipe.features if f.kind == "category"),
            ordinal=tuple(
                f"{f.name}:{join_list(f.levels)}" for f in recipe.features if f.kind == "ordinal"
            ),
            weights=self.weights,
            metric=recipe.metric.name,
        )
