"""From a model file's JSON to the model. Kernels trust their shapes, so everything is checked."""

from typing import Any, get_args

import numpy as np

from mstcluster.arrays import Floats
from mstcluster.features.feature import Feature, FeatureKind
from mstcluster.features.recipe import Recipe
from mstcluster.features.times import PATTERNS
from mstcluster.kernels.metrics import METRICS
from mstcluster.model.copies import UniqueRowShares
from mstcluster.model.distributions import Distribution
from mstcluster.model.model import REMEMBERED, GroupModel, SavedModel, Spread
from mstcluster.settings.commands import accept
from mstcluster.settings.inputs import MISSING_RULES, SCALES
from mstcluster.settings.limits import LARGEST_COORDINATE, MAX_FEATURES

LARGEST_NUMBER = 2**53

Document = dict[str, Any]


def saved_from(document: Document) -> SavedModel:
    by, na = (tuple(map(str, document[key])) for key in ("by", "na"))
    fits = document["groups"] if by else [document | {"key": ()}]
    members = {tuple(_text_or_none("key", x) for x in fit["key"]): _fitted(fit) for fit in fits}
    require({len(key) for key in members} == {len(by)}, "key")
    require(len({tuple(fit.recipe.names) for fit in members.values()}) == 1, "columns")
    fitting = accept("cluster", dict(document["fitting"]))
    require(fitting.keys() <= set(REMEMBERED) and "algorithm" in fitting, "fitting")
    ungrouped = _share("ungrouped_share", document["ungrouped_share"])
    return SavedModel(by, members, na, fitting, ungrouped)


def _fitted(document: Document) -> GroupModel:
    recipe, clusters = _preparation(document), document["clusters"]
    k, width = len(clusters), 3 if recipe.metric.is_geographic else len(recipe.shift)

    def each(key: str, *shape: int, least: float = -np.inf) -> Floats:
        return _array(key, [cluster[key] for cluster in clusters], (k, *shape), least)

    def each_or_none(key: str, blank: float) -> Floats | None:
        given = [cluster[key] is not None for cluster in clusters]
        values = _array(key, [cluster[key] or 0 for cluster in clusters], (k,))
        return np.where(given, values, blank) if any(given) else None

    names = [_text_or_none("name", cluster["name"]) for cluster in clusters]
    cutoffs = each_or_none("cutoff", -np.inf)
    numbers = [whole("cluster", cluster["cluster"], 0) for cluster in clusters]
    require(0 < len(set(numbers)) == k, "cluster")
    require(np.abs(each("point", width)).max() <= LARGEST_COORDINATE, "point")
    require(each("share").max() <= 1, "share")
    by_feature = list(document["missing_by_feature"])
    require(len(by_feature) == len(recipe.features), "missing_by_feature")
    lacking = np.array([[v is None for v in dict(c["center"]).values()] for c in clusters])
    require(not lacking.any() or lacking.shape == (k, width), "center")
    spread = {key: _array(key, each, (width,)) for key, each in dict(document["spread"]).items()}
    return GroupModel(
        method=str(document["method"]),
        recipe=recipe,
        weights=_text_or_none("weights", document["weights"]),
        centers=each("point", width),
        lacking=lacking if lacking.any() else None,
        prices=each_or_none("price", 0.0),
        numbers=np.array(numbers),
        names=names if any(names) else None,
        next_number=whole("next_cluster", document["next_cluster"], max(numbers) + 1),
        rows=whole("rows", document["rows"], 1),
        shares=each("share", least=0),
        cutoffs=np.full(k, -np.inf) if cutoffs is None else cutoffs,
        stability=each_or_none("stability", np.nan),
        missing_share=_share("missing_share", document["missing_share"]),
        missing_by_feature=np.array([_share("missing_by_feature", share) for share in by_feature]),
        outlier_share=_share("outlier_share", document["outlier_share"]),
        spread=Spread(**spread),
        distributions=_distributions(document["distributions"], recipe),
        unique_rows=_unique_rows(document["singles"]),
    )


def _preparation(document: Document) -> Recipe:
    features = tuple(map(_feature, document["columns"]))
    metric = METRICS[document["metric"]]
    shape = (sum(feature.width for feature in features),)
    require(not metric.is_matrix and (not metric.is_geographic or shape == (2,)), "metric")
    require(document["scale"] in SCALES, "scale")
    require(document["missing"] in MISSING_RULES, "missing")
    require(not (metric.is_geographic and document["missing"] == "available"), "missing")
    caps = np.array([document["low"], document["high"]], np.float64)
    require(caps.shape == (2, *shape), "low")
    caps = np.where(np.isnan(caps), [[-np.inf], [np.inf]], caps)
    require((caps[0] <= caps[1]).all(), "high")
    return Recipe(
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
    size = whole("size", column["size"], 0)
    unit = _text_or_none("unit", column["unit"])
    has_levels = kind in ("category", "ordinal")
    require(kind in get_args(FeatureKind) and bool(levels) == has_levels, "kind")
    require(bool(size) == (kind == "vector") and size <= MAX_FEATURES, "size")
    require(kind != "category" or not unit or len(levels) == 2, "unit")
    require(kind != "date" or unit in PATTERNS, "unit")
    return Feature(str(column["name"]), kind, bool(column["log"]), levels, size, unit)


def _unique_rows(found: Document | None) -> UniqueRowShares | None:
    if not found:
        return None
    in_all, in_features = (_share(key, found[key]) for key in ("in_all_columns", "in_features"))
    return UniqueRowShares(whole("columns", found["columns"], 1), in_all, in_features)


def _distributions(found: Document | None, recipe: Recipe) -> dict[str, Distribution] | None:
    if found is None:
        return None
    return {f.name: _distribution(found[f.name], f) for f in recipe.features if f.name in found}


def _distribution(found: Document, feature: Feature) -> Distribution:
    shape = (len(found["values"]),)
    low, high, mean = _array("low", [found[key] for key in ("low", "high", "mean")], (3,)).tolist()
    values = _array("values", found["values"], shape)
    below, equal = (_array(key, found[key], shape, least=0) for key in ("below", "equal"))
    require((np.diff(values) > 0).all() and max(below.max(), equal.max()) <= 1, "values")
    beyond_levels = len(feature.levels) + (feature.kind == "ordinal")
    require(not feature.levels or max(high, values[-1]) < beyond_levels, "values")
    count = whole("count", found["count"], 1)
    return Distribution(count, low, high, mean, bool(found["is_whole"]), values, below, equal)


def _share(key: str, value: Any) -> float:
    require(0 <= value <= 1, key)
    return float(value)


def _array(key: str, values: Any, shape: tuple[int, ...], least: float = -np.inf) -> Floats:
    array = np.array(values, np.float64)
    require(array.shape == shape and array.size and np.isfinite(array).all(), key)
    require(array.min() >= least, key)
    return array


def whole(key: str, value: Any, least: int) -> int:
    require(isinstance(value, int | float) and least <= value <= LARGEST_NUMBER, key)
    return int(value)


def _text_or_none(key: str, value: Any) -> str | None:
    require(value is None or isinstance(value, str), key)
    return value


def require(holds: object, key: str) -> None:
    if not holds:
        raise ValueError(f"'{key}' has a wrong value")
