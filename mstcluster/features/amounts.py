"""A feature's values as people write them."""

import numpy as np

from mstcluster.features.times import as_dates
from mstcluster.wording import number, percent

MOST_DIGITS = 13  # later ones would show a float's rounding
TIME_UNITS = {"days": 86_400, "h": 3600, "min": 60, "s": 1}


def amount(value: float, kind: str, digits: int = 4) -> str:
    if value != value:
        return "-"
    if kind == "date":
        return str(as_dates(np.array([value]))[0])[: 10 if digits <= 6 else 19].replace("T", " ")
    if kind == "duration":
        unit = next((name for name, size in TIME_UNITS.items() if abs(value) >= 2 * size), "s")
        return f"{number(value / TIME_UNITS[unit], digits)} {unit}"
    return number(value, digits)


def share(value: float, decimals: int = 0) -> str:
    """Write a percentage, with a decimal where a whole one would read as none or all."""
    if value != value:
        return "-"
    is_near_end = 0 < value < 0.0095 or 0.995 <= value < 1 - 1e-9
    return percent(value) if is_near_end and not decimals else f"{value:.{decimals}%}"


def digits_for(values: np.ndarray) -> int:
    """Return how many digits tell these values apart. Years and timestamps need many."""
    known = values[np.isfinite(values)] / 2
    spread = float(np.ptp(known)) if len(known) else 0.0
    extra = int(np.log10(np.abs(known).max() / spread)) if spread else 0
    return min(3 + max(extra - 1, 0) + (extra > 0), MOST_DIGITS)
