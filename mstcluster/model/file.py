"""The model's JSON file. docs/models.md describes it."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from mstcluster import __version__
from mstcluster.arrays import Floats
from mstcluster.describe.centers import readable
from mstcluster.errors import UserError
from mstcluster.features.feature import value_names
from mstcluster.model.migrations import MIGRATIONS
from mstcluster.model.model import GroupModel, SavedModel
from mstcluster.model.parsing import Document, require, saved_from, whole

FORMAT, VERSION = "mstcluster-model", 3


def model_json(model: SavedModel) -> str:
    document = {"format": FORMAT, "format_version": VERSION, "written_by": __version__}
    document |= {"na": model.na, "by": model.by, "fitting": model.fitting}
    document["ungrouped_share"] = model.ungrouped_share
    if model.by:
        document["groups"] = [{"key": key} | _document(fit) for key, fit in model.members.items()]
    else:
        document |= _document(model.first)
    return _laid_out(document) + "\n"


def read_model(path: str) -> SavedModel:
    try:
        document = json.loads(Path(path).read_bytes())
        require(document["format"] == FORMAT, "format")
        version = whole("format_version", document["format_version"], 1)
        if version <= VERSION:
            for migrate in MIGRATIONS[version - 1 :]:
                document = migrate(document)
            return saved_from(document)
    except OSError as error:
        raise UserError(
            f"Cannot read the model '{path}': {error.strerror}. Check the path."
        ) from None
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        reason = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise UserError(
            f"{path} is damaged or not a model ({reason}). Fit and save it again."
        ) from error
    raise UserError(
        f"{path} has model format {version}, newer than this version reads ({VERSION}). "
        "Upgrade mstcluster."
    )


def _document(model: GroupModel) -> Document:
    recipe = model.recipe
    names = value_names(recipe.features)
    centers = readable(model.center_values, recipe.features)
    low, high = np.where(np.isfinite(recipe.caps), recipe.caps, None)  # type: ignore[call-overload]
    return {
        "method": model.method,
        "metric": recipe.metric.name,
        "columns": [vars(feature) for feature in recipe.features],
        "weights": model.weights,
        "missing": recipe.missing,
        "fill": recipe.fill,
        "scale": recipe.scale,
        "low": low,
        "high": high,
        "shift": recipe.shift,
        "factor": recipe.factor,
        "rows": model.rows,
        "missing_share": model.missing_share,
        "missing_by_feature": model.missing_by_feature,
        "outlier_share": model.outlier_share,
        "spread": vars(model.spread),
        "distributions": model.distributions
        and {name: vars(found) for name, found in model.distributions.items()},
        "singles": model.unique_rows and vars(model.unique_rows),
        "next_cluster": model.next_number,
        "clusters": [
            {
                "cluster": model.numbers[n],
                "name": model.names and model.names[n],
                "share": model.shares[n],
                "cutoff": _or_none(model.cutoffs, n),
                "price": _or_none(model.prices, n),
                "stability": _or_none(model.stability, n),
                "center": dict(zip(names, centers[n], strict=True)),
                "point": model.centers[n],
            }
            for n in range(len(centers))
        ],
    }


def _or_none(values: Floats | None, index: int) -> float | None:
    return None if values is None or not np.isfinite(values[index]) else values[index]


def _laid_out(value: Any, indent: str = "") -> str:
    """Write JSON with a line for each key, and each list of numbers or texts on one line."""
    inner = f"{indent}  "
    if isinstance(value, dict) and value:
        lines = (f"{inner}{json.dumps(key)}: {_laid_out(value[key], inner)}" for key in value)
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _laid_out(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, allow_nan=False, default=lambda array: array.tolist())
