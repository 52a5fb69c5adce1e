"""Calendar columns differ from the baseline's whenever a file covers another time."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats, Ints
from mstcluster.data.prepare import Prepared
from mstcluster.errors import option
from mstcluster.features.feature import Feature, FeatureSet, owners, value_starts
from mstcluster.features.names import words_of
from mstcluster.kernels.distinct import hash_rows
from mstcluster.model.distributions import Distribution
from mstcluster.model.model import Fitted
from mstcluster.points.dataset import Dataset
from mstcluster.points.partition import Partition
from mstcluster.wording import quoted

CALENDAR = re.compile(
    r"(?!.*(_|^)per_)(.*_)?(year|yr|quarter|qtr|mo?nth|mon|week|wk|(week|work|working|holi|[wmy])?day"
    r"|weekend|dow|doy|hour|date|season|period|timestamp)(_?of_?(the_)?(day|week|month|year))?"
    r"(_(no|num|number|name|key))?"
)
CYCLES = 1, 4, 7, 12, 24, 31, 53, 366
STAND_INS = 256
LATER = 0.1  # of the time that the baseline spans


def calendar_features(
    features: FeatureSet, then: dict[str, Distribution], now: dict[str, Distribution]
) -> list[str]:
    """Those whose values today are a short or a later stretch of the calendar."""
    known = [feature for feature in features if feature.name in then and feature.name in now]
    return [f.name for f in known if _is_another_time(f, then[f.name], now[f.name])]


def tells_time(feature: Feature) -> bool:
    return feature.kind == "date" or bool(CALENDAR.fullmatch(words_of(feature.name)))


def warn_of_later_dates(dataset: Dataset, model: Fitted) -> None:
    """No check fails on them, yet they pull every row toward the model's latest clusters."""
    recipe, known = model.preparation, model.distributions or {}
    if not (dataset.size and recipe.metric.is_columnwise):
        return
    for feature, column in zip(recipe.features, value_starts(recipe.features), strict=True):
        if feature.kind == "date" and (then := known.get(feature.name)):
            latest = recipe.to_units(dataset.moments.extent.high)[column]
            if latest > then.high + LATER * (then.high - then.low):
                watch.warn(
                    f"{quoted(feature.name)} is a feature, and has run past the model's dates, "
                    "so time alone moves rows between clusters. To avoid that, fit again with "
                    f"{option('exclude', feature.name)}."
                )


def at_any_time(prepared: Prepared, model: Fitted, excused: list[str]) -> Dataset | None:
    """The points, with each excused feature drawn from the baseline, if that is possible."""
    recipe, dataset = model.preparation, prepared.dataset
    if not (excused and recipe.metric.is_columnwise):
        return None
    columns = np.flatnonzero(np.isin(recipe.names, excused)[owners(recipe.features)])
    return Dataset(
        dataset.partitions.keep(
            "Checking", partial(_with_stand_ins, columns, _stand_ins(model)[:, columns])
        ),
        dataset.metric,
        dataset.size,
    )


def _is_another_time(feature: Feature, then: Distribution, now: Distribution) -> bool:
    if not tells_time(feature):
        return False
    if feature.kind in ("category", "ordinal"):
        return now.low == now.high
    is_short = now.high - now.low <= (then.high - then.low) / 2
    if cycle := feature.kind != "date" and next((n for n in CYCLES if n >= then.high), 0):
        is_new = now.low > then.high or now.high < then.low
        return (
            (is_short or is_new)
            and now.is_whole
            and min(then.low, 1) <= now.low
            and now.high <= max(cycle, 12)
        )
    is_plausible = then.low <= now.low and (feature.kind == "date" or now.high < 1.2 * then.high)
    return is_plausible and (is_short or now.high > then.high)


def _stand_ins(model: Fitted) -> Floats:
    """Points whose columns are each spread as the baseline's was."""
    recipe, rng = model.preparation, np.random.default_rng(0)
    steps, blocks = (np.arange(STAND_INS) + 0.5) / STAND_INS, []
    if not model.distributions:
        even = rng.permuted(np.tile(steps - 0.5, (len(model.spread.mean), 1)), axis=1).T
        return model.spread.mean + even * model.spread.deviation * np.sqrt(12)
    for feature in recipe.features:
        known = model.distributions.get(feature.name)
        values = (
            known.quantile(rng.permutation(steps))[:, None] if known else np.zeros((STAND_INS, 1))
        )
        is_category = feature.kind == "category"
        blocks.append(
            values == np.arange(feature.width) if is_category else values.repeat(feature.width, 1)
        )
    return recipe.from_units(np.hstack(blocks, dtype=np.float64))


def _with_stand_ins(columns: Ints, stand_ins: Floats, partition: Partition) -> Partition:
    points, uncapped = partition.points.copy(), partition.uncapped
    picks = hash_rows(points, 0) + np.arange(len(points), dtype=np.uint64)
    points[:, columns] = stand_ins[(picks % STAND_INS).astype(np.int64)]
    if uncapped:
        real = uncapped.points.copy()
        real[:, columns] = points[uncapped.places][:, columns]
        uncapped = replace(uncapped, points=real)
    return replace(partition, points=points, uncapped=uncapped)
