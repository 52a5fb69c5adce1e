"""A report's facts as plain Python values that strict JSON can hold."""

import math
from typing import Any

import numpy as np

from mstcluster.errors import Speller, spell


def plain_data(value: Any, speller: Speller) -> Any:
    if callable(value):
        value = value()
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): plain_data(item, speller) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_data(item, speller) for item in value]
    return spell(value, speller) if isinstance(value, str) else value
