"""The model's JSON file. docs/models.md describes it."""

import json
from pathlib import Path
from typing import Any, get_args

import numpy as np

from mstcluster import __version__
from mstcluster.arrays import Floats
from mstcluster.describe.centers import readable
from mstcluster.errors import UserError
from mstcluster.features.feature import Feature, Kind, value_names
from mstcluster.features.preparation import Preparation
from mstcluster.features.times import PATTERNS
from mstcluster.kernels.metrics import METRICS
from mstcluster.model.migrations import from_format_1
from mstcluster.model.model import Fitted, Spread
from mstcluster.settings.inputs import MISSING_RULES, SCALES
from mstcluster.settings.limits import LARGEST_COORDINATE, MAX_FEATURES

FORMAT, VERSION = "mstcluster-model", 2
LARGEST_NUMBER = 2**53

Document = dict[str, Any]


def model_json(model: Fitted) -> str:
    heading = {"format": FORMAT, "format_version": VERSION, "written_by": __version__}
    document = heading | _document(model)
    return json.dumps(document, indent=2, allow_nan=False, default=lambda a: a.tolist()) + "\n"


def read_model(path: str) -> Fitted:
    try:
        document = json.loads(Path(path).read_bytes())
        _require(document["format"] == FORMAT, "format")
        version = _whole("format_version", document["format_version"], 1)
        if version <= VERSION:
            return _model(from_format_1(document) if version == 1 else document)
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


def _document(model: Fitted) -> Document:
    recipe = model.preparation
    names = value_names(recipe.features)
    centers = readable(recipe.to_units(model.centers), recipe.features)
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
        "spread": vars(model.spread),
        "next_cluster": model.next_number,
        "clusters": [
            {
                "cluster": model.numbers[n],
                "share": model.shares[n],
                "cutoff": model.cutoffs[n],
                "center": dict(zip(names, centers[n], strict=True)),
                "point": model.centers[n],
            }
            for n in range(len(centers))
        ],
    }


def _model(document: Document) -> Fitted:
    """Kernels trust their shapes, so everything is checked here."""
    recipe, clusters = _preparation(document), document["clusters"]
    k, width = len(clusters), 3 if recipe.metric.is_geographic else len(recipe.shift)

    def each(key: str, *shape: int, least: float = -np.inf) -> Floats:
        return _array(key, [cluster[key] for cluster in clusters], (k, *shape), least)

    numbers = [_whole("cluster", cluster["cluster"], 0) for cluster in clusters]
    _require(0 < len(set(numbers)) == k, "cluster")
    _require(np.abs(each("point", width)).max() <= LARGEST_COORDINATE, "point")
    _require(each("share").max() <= 1 and 0 <= document["missing_share"] <= 1, "share")
    spread = {
        key: _array(key, values, (width,)) for key, values in dict(document["spread"]).items()
    }
    return Fitted(
        method=str(document["method"]),
        preparation=recipe,
        weights=_text_or_none("weights", document["weights"]),
        centers=each("point", width),
        numbers=np.array(numbers),
        next_number=_whole("next_cluster", document["next_cluster"], max(numbers) + 1),
        rows=_whole("rows", document["rows"], 1),
        shares=each("share", least=0),
        cutoffs=each("cutoff", least=0),
        missing_share=float(document["missing_share"]),
        spread=Spread(**spread),
    )


def _preparation(document: Document) -> Preparation:
    features, metric = tuple(map(_feature, document["columns"])), METRICS[document["metric"]]
    shape = (sum(feature.width for feature in features),)
    _require(not metric.is_matrix and (not metric.is_geographic or shape == (2,)), "metric")
    _require(document["scale"] in SCALES, "scale")
    _require(document["missing"] in MISSING_RULES, "missing")
    _require(not (metric.is_geographic and document["missing"] == "available"), "missing")
    caps = np.array([document["low"], document["high"]], np.float64)
    _require(caps.shape == (2, *shape), "low")
    caps = np.where(np.isnan(caps), [[-np.inf], [np.inf]], caps)
    _require((caps[0] <= caps[1]).all(), "high")
    return Preparation(
        features=features,
        metric=metric,
        scale=document["scale"],
        missing=document["missing"],
        fill=_array("fill", document["fill"], shape) if document["missing"] == "median" else None,
        caps=caps,
        shift=_array("shift", document["shift"], shape),
        factor=_array("factor", document["factor"], shape, least=5e-324),
    )


def _feature(column: Document) -> Feature:
    kind, levels = column["kind"], tuple(map(str, column["levels"]))
    size, unit = _whole("size", column["size"], 0), _text_or_none("unit", column["unit"])
    _require(kind in get_args(Kind) and bool(levels) == (kind in ("category", "ordinal")), "kind")
    _require(bool(size) == (kind == "vector") and size <= MAX_FEATURES, "size")
    _require(kind != "date" or unit in PATTERNS, "unit")
    return Feature(str(column["name"]), kind, bool(column["log"]), levels, size, unit)


def _array(key: str, values: Any, shape: tuple[int, ...], least: float = -np.inf) -> Floats:
    array = np.array(values, np.float64)
    _require(array.shape == shape and array.size and np.isfinite(array).all(), key)
    _require(array.min() >= least, key)
    return array


def _whole(key: str, value: Any, least: int) -> int:
    _require(isinstance(value, int | float) and least <= value <= LARGEST_NUMBER, key)
    return int(value)


def _text_or_none(key: str, value: Any) -> str | None:
    _require(value is None or isinstance(value, str), key)
    return value


def _require(holds: object, key: str) -> None:
    if not holds:
        raise ValueError(f"'{key}' has a wrong value")
