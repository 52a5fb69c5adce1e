"""The recipe that turns features in the user's units into points, and points back."""

import math
from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.errors import UserError
from mstcluster.kernels.metrics import EARTH_RADIUS_KM, Metric
from mstcluster.threads import in_threads, spans
from mstcluster.wording import quoted

LARGEST_COORDINATE = 1e100  # squares of distances, weighted and summed, stay finite


@dataclass(frozen=True)
class Feature:
    """A column of the input. It gives one value, one for each level, or a vector's worth."""

    name: str
    log: bool = False
    levels: tuple[str, ...] = ()
    size: int = 0
    unit: str | None = None  # as written in the cells, such as $ or %; None accepts any

    @property
    def width(self) -> int:
        return len(self.levels) or self.size or 1

    @property
    def value_names(self) -> list[str]:
        if self.levels:
            return [f"{self.name}={level}" for level in self.levels]
        return [f"{self.name}[{n}]" for n in range(self.size)] or [self.name]


def value_names(features: tuple[Feature, ...]) -> list[str]:
    return [name for feature in features for name in feature.value_names]


def value_starts(features: tuple[Feature, ...]) -> Ints:
    """The column of the values at which each feature begins."""
    widths = np.array([feature.width for feature in features], np.int64)
    return np.cumsum(widths) - widths


def each_value(features: tuple[Feature, ...], flags: list[bool]) -> Flags:
    return np.repeat(flags, [feature.width for feature in features])


def take_logs(values: Floats, features: tuple[Feature, ...]) -> None:
    """log(1 + x), mirrored below zero so that no later file can hold a value it cannot take."""
    for column in np.flatnonzero(each_value(features, [feature.log for feature in features])):
        values[:, column] = np.copysign(np.log1p(np.abs(values[:, column])), values[:, column])


@dataclass(frozen=True)
class Preparation:
    """After the logs: fill gaps, then (value - shift) / factor, then any projection."""

    features: tuple[Feature, ...]
    metric: Metric
    scale: str
    missing: str
    fill: Floats | None
    shift: Floats
    factor: Floats

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def to_points(self, values: Floats) -> Floats:
        """From logged and filled values, in place where the shape allows."""
        if self.metric.is_geographic:
            latitude, longitude = np.radians(values.T)
            ring = np.cos(latitude)
            axes = ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)
            return np.column_stack(axes) * EARTH_RADIUS_KM
        rows = max(1, (1 << 16) // values.shape[1])
        # Whole-block operands let numpy run one long loop, not a short one for each row.
        shift, factor = (np.tile(a, (min(rows, len(values)), 1)) for a in (self.shift, self.factor))

        def place(span: slice) -> None:
            block = values[span]
            if self.scale != "none":
                with np.errstate(over="ignore"):
                    block -= shift[: len(block)]
                    block /= factor[: len(block)]
            if max(block.max(), -block.min()) > LARGEST_COORDINATE:
                raise self._too_large(int(np.abs(block).max(axis=0).argmax()))
            if self.metric.radius:
                block[:] = self.metric.project(block)

        in_threads(place, spans(len(values), rows))
        return values

    def from_units(self, values: Floats) -> Floats:
        values = np.array(values, order="C")
        take_logs(values, self.features)
        return self.to_points(values)

    def to_units(self, points: Floats) -> Floats:
        if self.metric.is_matrix:
            return points[:, 1:]
        if self.metric.is_geographic:
            x, y, z = points.T
            angles = np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)
            return np.degrees(np.column_stack(angles)).round(12) + 0.0
        values = points * self.factor + self.shift
        if self.scale != "none":
            _round_off_noise(values, np.abs(self.shift))
        logged = each_value(self.features, [feature.log for feature in self.features])
        values[:, logged] = np.copysign(np.expm1(np.abs(values[:, logged])), values[:, logged])
        return values

    def _too_large(self, column: int) -> UserError:
        return UserError(
            f"Column {quoted(value_names(self.features)[column])} reaches beyond "
            f"{LARGEST_COORDINATE:g} with --scale {self.scale}. "
            "Use --scale standard or --log, or mend the value."
        )


def _round_off_noise(values: Floats, shifts: Floats) -> None:
    """Undoing the scaling turns 0.5 into 0.49999999999999994. Keep the 15 digits that are real."""
    sizes = np.maximum(np.abs(values), shifts)
    for place in zip(*np.nonzero(sizes), strict=True):
        values[place] = round(float(values[place]), 14 - math.floor(math.log10(sizes[place]))) + 0.0
