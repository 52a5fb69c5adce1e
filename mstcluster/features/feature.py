"""Features, and where each one's values lie among those of a row."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mstcluster.arrays import Flags, Ints

FeatureKind = Literal["number", "category", "ordinal", "date", "duration", "vector"]


@dataclass(frozen=True)
class Feature:
    """A column that is clustered on, and how its cells become values.

    A category gives a value for each level, a vector `size` values, and the other kinds one. An
    ordinal's is its rank from 1, a date's its days since 1970, a duration's its seconds.
    """

    name: str
    kind: FeatureKind = "number"
    log: bool = False
    levels: tuple[str, ...] = ()
    size: int = 0
    unit: str | None = None  # as in the cells: $ or %, a date's pattern, a tick box's tick

    @property
    def width(self) -> int:
        return len(self.levels) if self.kind == "category" else self.size or 1

    @property
    def value_names(self) -> list[str]:
        if self.kind == "category":
            return [f"{self.name}={level}" for level in self.levels]
        return [f"{self.name}[{n}]" for n in range(self.size)] or [self.name]


FeatureSet = tuple[Feature, ...]


def value_names(features: FeatureSet) -> list[str]:
    return [name for feature in features for name in feature.value_names]


def value_starts(features: FeatureSet) -> Ints:
    """Return the index, among a row's values, at which each feature begins."""
    widths = np.array([feature.width for feature in features], np.int64)
    return np.cumsum(widths) - widths


def owners(features: FeatureSet) -> Ints:
    """Return, for each of a row's values, the index of the feature that it belongs to."""
    return np.repeat(np.arange(len(features)), [feature.width for feature in features])


def values_of_kind(features: FeatureSet, *kinds: FeatureKind) -> Flags:
    return np.array([feature.kind in kinds for feature in features], np.bool_)[owners(features)]


def logged_values(features: FeatureSet) -> Flags:
    return np.array([feature.log for feature in features], np.bool_)[owners(features)]
