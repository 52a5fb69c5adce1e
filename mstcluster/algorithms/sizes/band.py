"""The least and the most that a cluster may hold, from the options and the rows' weights."""

import math
from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.errors import UserError, option
from mstcluster.points.partition import Partition
from mstcluster.settings.kinds import split_range
from mstcluster.settings.method import Method
from mstcluster.wording import number

ROUNDING = 1e-9  # of a load: far more than a sum's rounding error


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    is_strict: bool = True  # otherwise it is only an aim

    def scaled(self, factor: float) -> "Band":
        return Band(self.low * factor, self.high * factor, self.is_strict)

    def misses(self, loads: Floats) -> Floats:
        """Return how far each load lies outside the band."""
        outside = np.maximum(self.low - loads, loads - self.high)
        return np.where(outside > ROUNDING * self.high, outside, 0)


def band_for(rows: Partition, k: int, method: Method) -> tuple[Band, Floats]:
    """Return the band that the options ask for, and how much each row counts toward it."""
    weights, (low, high) = rows.weights, split_range(method.sizes or ":")
    total, are_counts = weights.sum(), bool(np.isin(weights, (0, 1)).all())
    if are_counts:
        low, high = max(math.ceil(low), 1), math.floor(min(high, total))
    _require_room(low, high, total, k, "rows" if are_counts else "of weight")
    if method.balance == 0 and not are_counts and not method.sizes:
        weights = np.minimum(weights, _level(weights, k))
        return Band(weights.sum() / k, weights.sum() / k, is_strict=False), weights
    if method.balance is not None:
        least, most = (total / k * (1 + way * method.balance) for way in (-1, 1))
        if are_counts:  # as equal as whole rows can be is always near enough
            least = min(math.ceil(least - ROUNDING), total // k)
            most = max(math.floor(most + ROUNDING), -(-total // k))
        low, high = max(low, least), min(high, most)
    band = Band(low, min(high, total))
    if weights.max() > band.high * (1 + ROUNDING):
        raise unmet(band, rows, int(weights.argmax()), "alone is more")
    return band, weights


def unmet(band: Band, rows: Partition, index: int, fault: str) -> UserError:
    return UserError(
        f"Each cluster must weigh {number(band.low, 6)} to {number(band.high, 6)}, but row "
        f"{rows.rows_at(np.array(index))} (counted from 0), of weight "
        f"{number(rows.weights[index], 6)}, {fault}. Widen the limits, lower {option('k')}, or "
        f"use {option('balance', 0)} for as equal as can be."
    )


def _require_room(low: float, high: float, total: float, k: int, unit: str) -> None:
    if k * low > total * (1 + ROUNDING):
        fault = f"at least {number(low, 9)} need {number(k * low, 9)} {unit}"
    elif k * high < total * (1 - ROUNDING):
        fault = f"at most {number(high, 9)} hold {number(k * high, 9)} {unit}"
    else:
        return
    raise UserError(
        f"{k:,} clusters of {fault}, and the input has {number(total, 9)}. "
        f"Change {option('sizes')} or {option('k')}."
    )


def _level(weights: Floats, k: int) -> float:
    """Return the weight above which a row fills a cluster alone, while the rest share equally."""
    heaviest = np.sort(weights)[::-1][:k]
    rests = weights.sum() - np.cumsum(heaviest) + heaviest
    return float((rests / (k - np.arange(len(heaviest)))).min())
