"""A feature's values as people write them."""

import numpy as np

from mstcluster.features.times import as_dates
from mstcluster.wording import number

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
