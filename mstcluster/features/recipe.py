"""The recipe that turns features in the user's units into points, and points back."""

from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats, has_gaps
from mstcluster.errors import UserError, option
from mstcluster.features.feature import FeatureSet, logged_values, value_names
from mstcluster.kernels.metrics import EARTH_RADIUS_KM, Metric
from mstcluster.settings.limits import LARGEST_COORDINATE
from mstcluster.threads import in_threads, spans
from mstcluster.wording import quoted

DIGITS = 15  # that survive scaling and its undoing


def take_logs(values: Floats, features: FeatureSet) -> None:
    """Take log(1 + x) in place. It is mirrored below zero, so that any later value has a log."""
    for column in np.flatnonzero(logged_values(features)):
        values[:, column] = np.copysign(np.log1p(np.abs(values[:, column])), values[:, column])


def undo_logs(values: Floats, features: FeatureSet) -> Floats:
    logged, values = logged_values(features), values.copy()
    values[..., logged] = np.copysign(np.expm1(np.abs(values[..., logged])), values[..., logged])
    return values


@dataclass(frozen=True)
class Recipe:
    """How values become points: log, fill gaps, cap, take (value - shift) / factor, project."""

    features: FeatureSet
    metric: Metric
    scale: str
    missing: str
    fill: Floats | None
    caps: Floats  # (2, values): the lowest and highest that count, or infinite
    shift: Floats
    factor: Floats

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def to_points(self, values: Floats, limited: bool = False) -> Floats:
        """Turn logged, filled and capped values into points, in place where the shape allows.

        A coordinate that is too large is an error, unless it is to be `limited`.
        """
        if self.metric.is_geographic:
            latitude, longitude = np.radians(values.T)
            ring = np.cos(latitude)
            axes = ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)
            return np.column_stack(axes) * EARTH_RADIUS_KM
        rows = max(1, (1 << 16) // values.shape[1])
        # Whole-block operands let numpy run one long loop, not a short one for each row.
        shift, factor = (np.tile(a, (min(rows, len(values)), 1)) for a in (self.shift, self.factor))

        def convert(span: slice) -> None:
            block = values[span]
            if self.scale != "none":
                with np.errstate(over="ignore"):
                    block -= shift[: len(block)]
                    block /= factor[: len(block)]
            if max(np.fmax.reduce(block, None), -np.fmin.reduce(block, None)) > LARGEST_COORDINATE:
                if not limited:
                    raise self._too_large(int(np.nan_to_num(np.abs(block)).max(axis=0).argmax()))
                block.clip(-LARGEST_COORDINATE, LARGEST_COORDINATE, out=block)
            if self.metric.is_angular:
                self._to_directions(block)

        in_threads(convert, spans(len(values), rows))
        return values

    def from_units(self, values: Floats) -> Floats:
        values = np.array(values, order="C")
        take_logs(values, self.features)
        return self.to_points(values.clip(*self.caps))

    def to_units(self, points: Floats, sizes: Floats | float = 0.0) -> Floats:
        """Turn points back into values. If they are means, `sizes` are those of their terms."""
        if self.metric.is_matrix:
            return points[:, 1:]
        if self.metric.is_geographic:
            x, y, z = points.T
            angles = np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)
            return np.degrees(np.column_stack(angles)).round(12) + 0.0
        values = points * self.factor + self.shift
        if self.scale != "none":
            offsets = np.maximum(np.abs(points), sizes) * self.factor
            values = _without_noise(values, offsets + np.abs(self.shift), self.factor)
        return undo_logs(values, self.features)

    def _to_directions(self, block: Floats) -> None:
        """Make unit vectors in place. A row with gaps gets only its values' share of the length."""
        if not has_gaps(block):
            block[:] = self.metric.project(block)
            return
        gaps = np.isnan(block)
        share = 1 - gaps.mean(axis=1, keepdims=True)
        neutral = np.nanmean(block, axis=1, keepdims=True) if self.metric.is_centered else 0.0
        units = self.metric.project(np.where(gaps, neutral, block))
        block[:] = np.where(gaps, np.nan, units * np.sqrt(share))

    def _too_large(self, column: int) -> UserError:
        fix = "" if self.scale == "standard" else f", or use {option('scale', 'standard')}"
        return UserError(
            f"Column {quoted(value_names(self.features)[column])} reaches beyond "
            f"{LARGEST_COORDINATE:g} with {option('scale', self.scale)}. Mend the value{fix}."
        )


def _without_noise(values: Floats, sizes: Floats, spread: Floats) -> Floats:
    """Round off the noise of undoing the scaling, which turns 0.5 into 0.49999999999999994.

    Where the spread itself lies in the last digits, as with microseconds since 1970, all are kept.
    """
    decimals = DIGITS - 1 - np.floor(np.log10(np.where(sizes > 0, sizes, 1)))
    powers = 10.0 ** np.abs(decimals).clip(max=22)  # these are exact
    with np.errstate(over="ignore"):
        fine, coarse = np.round(values * powers) / powers, np.round(values / powers) * powers
        rounded = np.where(decimals >= 0, fine, coarse)
    is_noise = (np.abs(decimals) <= 22) & (np.abs(rounded - values) <= 1e-6 * spread)
    return np.where(is_noise, rounded, values) + 0.0
