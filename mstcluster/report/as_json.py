"""One strict JSON object for a run."""

import json
import math
from typing import Any

import numpy as np

from mstcluster import watch

STAGES = ("read", "seed", "fit", "score", "write")


def run_json(document: dict[str, Any], written: list[str], total_seconds: float) -> str:
    record = watch.current()
    seconds = {stage: record.seconds[stage] for stage in STAGES} | {"total": total_seconds}
    whole = document | {"files": written, "warnings": record.warnings, "seconds": seconds}
    return json.dumps(_strict(whole), indent=2, allow_nan=False)


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_strict, value))
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
