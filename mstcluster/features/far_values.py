"""Where to cap a column, so that its far values neither take a cluster nor squash the rest.

A tail thins out, but a group stands apart. A tail is capped at three deviations of the capped
column. A group that holds enough of the rows is left as it is.
"""

import math
from dataclasses import dataclass

import numpy as np

from mstcluster.arrays import Floats, sum_by

# These, and the numbers in the functions, were tuned on the `labelled` sets and the tables of
# `tables.txt`. The `raw-tables` benchmark measures them on other tables.
FEWEST_ROWS = 20  # below this, nothing says that a value is unusual
FAR = 5.0  # deviations that a column must reach to be capped at all
CAP = 3.0  # deviations, at which it is then capped
MOST_CAPPED = 0.05  # of the rows, on each side
SMALLEST_GROUP = 0.01  # of the rows: a smaller far group is capped like a tail
FEW_VALUES = 10  # a column with no more lists prices or codes, between which any step is natural


@dataclass(frozen=True)
class Caps:
    low: float = -math.inf
    high: float = math.inf
    reach: float = 0.0  # no value that counts should be more than CAP deviations over this away
    repeated: tuple[float, ...] = ()  # far values that look like marks for a missing one


def far_deviations(rows: float) -> float:
    """Return the deviations beyond a normal column of this length, but short of one slip in it."""
    return min(max(FAR, math.sqrt(2 * math.log(rows)) + 1), 0.9 * math.sqrt(rows - 1))


def find_caps(sampled: Floats, weights: Floats, rows: float, low: float, high: float) -> Caps:
    """Find the caps of a column of `rows` values from `low` to `high`, from a weighted sample."""
    values, copies = np.unique(sampled, return_inverse=True)
    shares = sum_by(copies, weights) / weights.sum()
    repeated, marks = [], []
    while (end := _repeated_end(values, shares, rows)) is not None:
        repeated.append(float(values[end]))
        if len(values) <= FEW_VALUES:  # it is as likely to be the dearest price
            break
        marks.append(values[end])
        values, shares = np.delete(values, end), np.delete(shares, end)
    shares = shares / shares.sum()
    bottom, top = -_least_cap(-values[::-1], shares[::-1]), _least_cap(values, shares)
    grouped = -_end_of_groups(-values[::-1], shares[::-1]), _end_of_groups(values, shares)
    caps = values[0], values[-1]
    for _ in range(50):
        mean, deviation = _moments(values.clip(*caps), shares)
        lower, upper = mean - CAP * deviation, mean + CAP * deviation
        caps = min(lower, bottom, grouped[0]), max(upper, top, grouped[1])
    is_far = np.abs(np.array([low, high]) - mean) > far_deviations(rows) * deviation
    is_far |= [any(value < mean for value in marks), any(value > mean for value in marks)]
    edges = [max(caps[0], low) if is_far[0] else mean, min(caps[1], high) if is_far[1] else mean]
    tails = [edge for edge, end in zip(edges, grouped, strict=True) if math.isinf(end)]
    reach = max((abs(edge - mean) for edge in tails), default=0.0)
    lowest = caps[0] if is_far[0] and caps[0] > low else -math.inf
    highest = caps[1] if is_far[1] and caps[1] < high else math.inf
    return Caps(lowest, highest, reach, tuple(repeated))


def _moments(values: Floats, shares: Floats) -> tuple[float, float]:
    """Return the weighted mean and deviation, computed so that no square overflows."""
    unit = np.abs(values).max() or 1.0
    mean = np.average(values / unit, weights=shares)
    return mean * unit, math.sqrt(np.average((values / unit - mean) ** 2, weights=shares)) * unit


def _quantile(values: Floats, shares: Floats, share: float) -> float:
    return values[min(np.cumsum(shares).searchsorted(share * shares.sum()), len(values) - 1)]


def _least_cap(values: Floats, shares: Floats) -> float:
    """Return the lowest allowed cap, which keeps a typical value above the median as it is."""
    above = values > _quantile(values, shares, 0.5)
    if not above.any():
        return values[-1]
    typical = _quantile(values[above], shares[above], 0.5)
    return max(_quantile(values, shares, 1 - MOST_CAPPED), typical)


def _end_of_groups(values: Floats, shares: Floats) -> float:
    """Return the reach of the highest group that stands apart from the rest, or else -inf."""
    beyond = np.cumsum(shares[::-1])[::-1]
    starts = np.flatnonzero((beyond >= SMALLEST_GROUP) & (beyond < 0.5))
    starts = starts[(starts > 0) & (starts < len(values) - 2)]
    steps = values[starts] - values[starts - 1]
    for start in sorted(starts[np.argsort(-steps)[:5]], reverse=True):
        below, group = (values[:start], shares[:start]), (values[start:], shares[start:])
        near, middle, far = (_quantile(*group, share) for share in (0.1, 0.5, 0.9))
        step, spread = values[start] - values[start - 1], _moments(*below)[1]
        if start >= 3 and step > 1.5 * spread and step > (far - near) / 2:
            return middle + 3 * max(far - near, spread)
    return -math.inf


def _repeated_end(values: Floats, shares: Floats, rows: float) -> int | None:
    """Return the index of the lowest or highest value, if it repeats and lies far from the rest."""
    widths = 2 if len(values) > FEW_VALUES else 10
    for end, rest in ((0, slice(1, None)), (-1, slice(None, -1))):
        is_repeated = 2.5 / rows <= shares[end] <= 0.5 * shares.sum()
        if is_repeated and len(values) > 3 and values[end] not in (0, 1):
            low, high = (_quantile(values[rest], shares[rest], share) for share in (0.01, 0.99))
            if abs(values[end] - values[rest][end]) > max(
                widths * (high - low), np.ptp(values[rest])
            ):
                return end
    return None
