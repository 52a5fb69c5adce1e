"""Working out how to put the columns on one scale."""

import math
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Flags, Floats, Ints
from mstcluster.data.encoded import Encoded, apply_caps
from mstcluster.engines.engine import Partitioned
from mstcluster.errors import option
from mstcluster.features.far_values import CAP, FEWEST_ROWS, Caps, far_deviations, find_caps
from mstcluster.features.feature import FeatureSet, owners, value_starts, values_of_kind
from mstcluster.features.recipe import undo_logs
from mstcluster.kernels.metrics import Metric
from mstcluster.points.moments import Moments, moments_of
from mstcluster.points.quantiles import column_quantiles
from mstcluster.points.sample import SamplingRule, draw
from mstcluster.threads import in_threads
from mstcluster.wording import quoted

JUDGED_ROWS = 10_000  # from which caps are found: a group of 1% then has a hundred of them


@dataclass(frozen=True)
class Scaling:
    encoded: Partitioned[Encoded]  # capped, but not yet scaled
    moments: Moments
    caps: Floats
    shift: Floats
    factor: Floats
    damped: list[str] = field(default_factory=list)  # rare values that count less, uncapped


def no_caps(width: int) -> Floats:
    return np.repeat([[-np.inf], [np.inf]], width, axis=1)


def find_scaling(
    scale: str, encoded: Partitioned[Encoded], features: FeatureSet, metric: Metric
) -> Scaling:
    moments = moments_of(encoded)
    width = len(moments.mean)
    caps, reach = no_caps(width), np.zeros(width)
    if scale == "auto":
        for column, found in _caps_by_column(encoded, features, moments).items():
            caps[:, column], reach[column] = (found.low, found.high), found.reach
    is_capped = np.isfinite(caps).any(axis=0)
    if is_capped.any():
        encoded = encoded.keep("Capping", partial(apply_caps, caps=caps))
        moments = moments_of(encoded)
    shift, spread = _center_and_spread(scale, encoded, moments)
    factor = np.maximum(spread, reach / CAP)
    damped = [features[n].name for n in owners(features)[(factor > spread) & ~is_capped]]
    if scale != "none" and not metric.is_angular:
        # Distances do not depend on the shift, and this one costs no value its precision.
        shift = np.clip(0, moments.extent.low, moments.extent.high)
    indicators = values_of_kind(features, "category")
    shift = np.where(indicators, 0, shift)
    level_factors = _level_factors(features, moments) if scale == "auto" else 1
    factor = np.where(indicators, level_factors, factor)
    return Scaling(encoded, moments, caps, shift, np.where(factor > 0, factor, 1.0), damped)


def _center_and_spread(
    scale: str, encoded: Partitioned[Encoded], moments: Moments
) -> tuple[Floats, Floats]:
    if scale == "none":
        return np.zeros_like(moments.mean), np.ones_like(moments.mean)
    if scale == "minmax":
        return moments.extent.low, moments.extent.high - moments.extent.low
    if scale == "robust":
        lower, middle, upper = column_quantiles(encoded, (0.25, 0.5, 0.75))
        # A column that is mostly one value has no interquartile range.
        return middle, np.where(upper > lower, upper - lower, moments.deviation)
    return moments.mean, moments.deviation


def _level_factors(features: FeatureSet, moments: Moments) -> Floats:
    """Scale a category's levels to the variance of one number together, at most CAP apart."""
    variances = np.add.reduceat(moments.deviation.clip(max=1) ** 2, value_starts(features))
    return np.maximum(np.sqrt(variances), math.sqrt(2) / CAP)[owners(features)]


def _caps_by_column(
    encoded: Partitioned[Encoded], features: FeatureSet, moments: Moments
) -> dict[int, Caps]:
    """Find the caps of the columns that may have far values. Most tables need no sample."""
    extent = moments.extent
    rows = max(extent.rows, moments.weight)  # a weight of 3 counts as three rows
    if rows < FEWEST_ROWS:
        return {}
    ends = np.array([extent.low, extent.high])
    is_far = np.abs(ends - moments.mean).max(axis=0) > far_deviations(rows) * moments.deviation
    is_open = ~values_of_kind(features, "category", "vector") & (moments.deviation > 0)
    halves = partial(_halves_in_use, ends, np.flatnonzero(is_open & ~is_far))
    lower, upper = np.any(encoded.gather("Measuring", halves), axis=0)
    suspects = np.flatnonzero(is_open & (is_far | (lower != upper))).tolist()
    if not suspects:
        return {}
    sample = draw(encoded, SamplingRule(moments, "scaled", 0), JUDGED_ROWS).in_canonical_order()

    def caps_of(column: int) -> Caps:
        known = ~np.isnan(sample.points[:, column])
        if not known.any():
            return Caps()
        count = max(rows * moments.present[column] / moments.weight, 2)
        low, high = ends[:, column]
        return find_caps(sample.points[known, column], sample.weights[known], count, low, high)

    by_column = dict(zip(suspects, in_threads(caps_of, suspects, len(sample)), strict=True))
    for column, found in by_column.items():
        feature = features[owners(features)[column]]
        for value in found.repeated if feature.kind == "number" else ():
            text = f"{undo_logs(np.array([value]), (feature,))[0]:.12g}"
            watch.warn(
                f"{quoted(feature.name)} repeats the far value {text}. "
                f"If it means missing, add {option('na', text)}."
            )
    return {c: found for c, found in by_column.items() if is_far[c] or found.repeated}


def _halves_in_use(ends: Floats, columns: Ints, partition: Encoded) -> Flags:
    """Tell, for each half of these columns' ranges, whether a value other than its end lies there.

    A repeated far value has a half to itself. For most columns the first rows rule that out.
    """
    found = np.zeros(ends.shape, np.bool_)
    for points in (partition.points[:100], partition.points):
        for column in columns[~found[:, columns].all(axis=0)]:
            values, (low, high) = points[:, column], ends[:, column]
            middle = low / 2 + high / 2
            found[0, column] = ((low < values) & (values <= middle)).any()
            found[1, column] = ((middle <= values) & (values < high)).any()
    return found
