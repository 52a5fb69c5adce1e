"""The saved model and its JSON file. docs/models.md describes the file."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from mstcluster import __version__
from mstcluster.arrays import Floats
from mstcluster.errors import UserError
from mstcluster.features.preparation import LARGEST_COORDINATE, Feature, Preparation, value_names
from mstcluster.kernels.metrics import METRICS
from mstcluster.model.model import Fitted, Spread
from mstcluster.settings.inputs import MISSING_RULES, SCALES

FORMAT, VERSION = "mstcluster-model", 1


def model_json(model: Fitted) -> str:
    recipe = model.preparation
    names = value_names(recipe.features)
    clusters = zip(
        model.numbers,
        model.shares,
        model.cutoffs,
        recipe.to_units(model.centers),
        model.centers,
        strict=True,
    )
    document = {
        "format": FORMAT,
        "format_version": VERSION,
        "written_by": __version__,
        "method": model.method,
        "metric": recipe.metric.name,
        "columns": [vars(feature) for feature in recipe.features],
        "weights": model.weights,
        "missing": recipe.missing,
        "fill": recipe.fill,
        "scale": recipe.scale,
        "shift": recipe.shift,
        "factor": recipe.factor,
        "rows": model.rows,
        "missing_share": model.missing_share,
        "spread": vars(model.spread),
        "next_cluster": model.next_number,
        "clusters": [
            {
                "cluster": number,
                "share": share,
                "cutoff": cutoff,
                "center": dict(zip(names, values, strict=True)),
                "point": point,
            }
            for number, share, cutoff, values, point in clusters
        ],
    }
    return (
        json.dumps(document, indent=2, allow_nan=False, default=lambda array: array.tolist()) + "\n"
    )


def read_model(path: str) -> Fitted:
    try:
        document = json.loads(Path(path).read_bytes())
        if document["format"] != FORMAT or document["format_version"] < 1:
            raise ValueError("it is another kind of file")
        if document["format_version"] > VERSION:
            raise UserError(
                f"{path} has model format {document['format_version']}, newer than this version "
                f"reads ({VERSION}). Upgrade mstcluster."
            )
        return _model(document)
    except OSError as error:
        raise UserError(
            f"Cannot read the model '{path}': {error.strerror}. Check the path."
        ) from error
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        reason = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise UserError(
            f"{path} is damaged or not a model ({reason}). Fit and save it again."
        ) from error


def _model(document: dict[str, Any]) -> Fitted:
    """Kernels trust their shapes, so everything is checked here."""
    recipe, clusters = _preparation(document), document["clusters"]
    k, width = len(clusters), 3 if recipe.metric.is_geographic else len(recipe.shift)

    def field(key: str, *shape: int, least: float = -np.inf) -> Floats:
        return _array(key, [cluster[key] for cluster in clusters], (k, *shape), least)

    numbers, centers = field("cluster", least=0).astype(np.int64), field("point", width)
    _require(
        k > 0 and len(set(numbers)) == k and numbers.max() < document["next_cluster"], "cluster"
    )
    _require(np.abs(centers).max() <= LARGEST_COORDINATE, "point")
    return Fitted(
        str(document["method"]),
        recipe,
        document["weights"] and str(document["weights"]),
        centers,
        numbers,
        int(document["next_cluster"]),
        int(_array("rows", document["rows"], (), 1)),
        field("share", least=0),
        field("cutoff", least=0),
        float(_array("missing_share", document["missing_share"], (), 0)),
        Spread(
            **{
                key: _array(key, values, (width,))
                for key, values in dict(document["spread"]).items()
            }
        ),
    )


def _preparation(document: dict[str, Any]) -> Preparation:
    features = tuple(
        Feature(
            str(c["name"]),
            bool(c["log"]),
            tuple(map(str, c["levels"])),
            max(0, int(c["size"])),
            c["unit"] and str(c["unit"]),
        )
        for c in document["columns"]
    )
    metric, shape = METRICS[document["metric"]], (sum(feature.width for feature in features),)
    _require(not metric.is_matrix and (not metric.is_geographic or shape == (2,)), "metric")
    _require(document["scale"] in SCALES, "scale")
    _require(document["missing"] in MISSING_RULES, "missing")
    return Preparation(
        features,
        metric,
        document["scale"],
        document["missing"],
        _array("fill", document["fill"], shape) if document["missing"] == "median" else None,
        _array("shift", document["shift"], shape),
        _array("factor", document["factor"], shape, least=5e-324),
    )


def _array(key: str, values: Any, shape: tuple[int, ...], least: float = -np.inf) -> Floats:
    array = np.array(values, np.float64)
    _require(
        array.shape == shape
        and array.size > 0
        and np.isfinite(array).all()
        and array.min() >= least,
        key,
    )
    return array


def _require(holds: object, key: str) -> None:
    if not holds:
        raise ValueError(f"'{key}' has a wrong value")
