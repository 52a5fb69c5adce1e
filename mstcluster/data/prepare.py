"""The start of every job: from an input and its options to a dataset of points."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from mstcluster import watch
from mstcluster.arrays import Floats
from mstcluster.data.encoded import Encoded, Gaps, filled, placed, read_partition
from mstcluster.data.survey import Input, Origin, open_input
from mstcluster.engines.engine import Partitioned
from mstcluster.errors import UserError, option
from mstcluster.features.choose import candidates, choose_features, match_request
from mstcluster.features.preparation import Feature, Preparation, each_value, value_names
from mstcluster.kernels.metrics import METRICS, Metric
from mstcluster.points.dataset import Dataset
from mstcluster.points.moments import Moments, moments_of
from mstcluster.points.quantiles import column_quantiles
from mstcluster.settings.inputs import Features
from mstcluster.wording import counted, listed, quoted

SMALLEST_SPREAD = 1e-100  # squares of distances stay above zero


@dataclass(frozen=True)
class Prepared:
    """A dataset, and how it came from the input."""

    source: Input
    preparation: Preparation
    dataset: Dataset
    gaps: Gaps
    left_out: dict[str, str]
    weights: str | None = None
    truth: str | None = None


def prepare(origin: Origin, settings: Features, salt: int) -> Prepared:
    """Choose the features, work out their preparation from the rows, and apply it."""

    def interest(names: list[str]) -> dict[str, bool]:
        request = match_request(settings, names)
        return {name: name in request.categorical for name in candidates(request, names)}

    with watch.stage("read"):
        source = open_input(origin, interest)
        survey = source.survey
        request = match_request(settings, survey.names)
        unnamed = {
            name
            for name, typed in zip(survey.names, survey.schema.names, strict=True)
            if not typed.strip()
        }
        choice = choose_features(survey.profiles, survey.names, request, settings.metric, unnamed)
        prepared = _fit(source, choice.features, request.weights, settings, salt)
    pa.default_memory_pool().release_unused()  # the fit is when memory peaks
    return replace(prepared, left_out=choice.left_out, weights=request.weights, truth=request.truth)


def prepare_like(origin: Origin, preparation: Preparation) -> Prepared:
    """Prepare new rows as a model's own were."""
    with watch.stage("read"):
        source = open_input(origin, lambda _: {})
        encoded, used, gaps = _read(
            source, preparation.features, None, preparation.missing, preparation.metric
        )
        for feature, count in zip(preparation.features, gaps.unseen, strict=True):
            if count:
                watch.warn(
                    f"{counted(int(count), 'row')} with a level of {quoted(feature.name)} that is "
                    "new to the model: labelled by the other features."
                )
        partitions = encoded.keep("Scaling", partial(placed, preparation=preparation))
    return Prepared(source, preparation, Dataset(partitions, preparation.metric, used), gaps, {})


def _fit(
    source: Input, features: tuple[Feature, ...], weights: str | None, settings: Features, salt: int
) -> Prepared:
    metric = METRICS[settings.metric]
    encoded, used, gaps = _read(source, features, weights, settings.missing, metric)
    if not used:
        raise UserError(
            f"No row has all of its values (missing in {_gappy(features, gaps)}). "
            f"Use {option('missing', 'median')}, or leave columns out with {option('exclude')}."
        )
    indicators = each_value(features, [bool(feature.levels) for feature in features])
    fill = None
    if settings.missing == "median":
        fill = np.where(indicators, 0, column_quantiles(encoded, (0.5,))[0])
        encoded = encoded.keep("Filling", partial(filled, fill=fill)) if gaps.rows else encoded
    scale = settings.scale or ("standard" if metric.is_columnwise else "none")
    shift, factor, moments = np.zeros(len(indicators)), np.ones(len(indicators)), None
    if not metric.is_matrix:
        moments = moments_of(encoded)
        shift, factor = _scaling(scale, encoded, moments)
        shift[indicators], factor[indicators] = 0, 1
    preparation = Preparation(features, metric, scale, settings.missing, fill, shift, factor)
    partitions = encoded.keep("Scaling", partial(placed, preparation=preparation))
    moments = moments.scaled(shift, factor) if moments else None
    if moments and 0 < (spread := moments.extent.high - moments.extent.low).max() < SMALLEST_SPREAD:
        name = quoted(value_names(features)[spread.argmax()])
        raise UserError(
            f"Column {name} varies by less than {SMALLEST_SPREAD:g}. "
            f"Use {option('scale', 'standard')}."
        )
    dataset = Dataset(partitions, metric, used, salt, None if metric.radius else moments)
    return Prepared(source, preparation, dataset, gaps, {})


def _read(
    source: Input, features: tuple[Feature, ...], weights: str | None, missing: str, metric: Metric
) -> tuple[Partitioned[Encoded], int, Gaps]:
    read = partial(
        read_partition, features=features, weights_column=weights, missing=missing, metric=metric
    )
    encoded = source.tables.keep("Encoding", read, source.first_rows)
    sizes, gaps = zip(*encoded.gather("Counting", _count), strict=True)
    total: Gaps = sum(gaps[1:], gaps[0])
    if total.rows and not metric.is_matrix:
        outcome = "left without a cluster" if missing == "skip" else "filled with medians"
        where = _gappy(features, total) or "the weights"
        watch.warn(f"{counted(total.rows, 'row')} with missing values in {where}: {outcome}.")
    if total.directionless:
        watch.warn(
            f"{counted(total.directionless, 'row')} of zeros, with no direction: "
            "left without a cluster."
        )
    return encoded, sum(sizes), total


def _count(partition: Encoded) -> tuple[int, Gaps]:
    return len(partition.points), partition.gaps


def _gappy(features: tuple[Feature, ...], gaps: Gaps) -> str:
    worst = np.argsort(-gaps.by_feature, kind="stable")[: np.count_nonzero(gaps.by_feature)]
    return listed([features[n].name for n in worst], 3)


def _scaling(scale: str, encoded: Partitioned[Encoded], moments: Moments) -> tuple[Floats, Floats]:
    shift, factor = np.zeros_like(moments.mean), np.ones_like(moments.mean)
    if scale == "standard":
        shift, factor = moments.mean, moments.deviation
    elif scale == "minmax":
        shift, factor = moments.extent.low, moments.extent.high - moments.extent.low
    elif scale == "robust":
        lower, shift, upper = column_quantiles(encoded, (0.25, 0.5, 0.75))
        # A column that is mostly one value has no interquartile range.
        factor = np.where(upper > lower, upper - lower, moments.deviation)
    return shift.copy(), np.where(factor > 0, factor, 1.0)
