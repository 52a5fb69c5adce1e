"""The start of every job: from an input and its options to a dataset of points."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa

from mstcluster import watch
from mstcluster.data.encoded import Encoded, Gaps, filled, placed, read_partition
from mstcluster.data.scaling import find_scaling, no_caps
from mstcluster.data.survey import Input, Origin, open_input, surveyed_again
from mstcluster.engines.engine import Partitioned
from mstcluster.errors import UserError, option
from mstcluster.features.choose import Choice, Columns, choose_features, require_usable
from mstcluster.features.feature import FeatureSet, owners, value_names, values_of_kind
from mstcluster.features.preparation import Preparation
from mstcluster.features.request import Request
from mstcluster.kernels.metrics import METRICS, Metric
from mstcluster.points.dataset import Dataset
from mstcluster.points.quantiles import column_quantiles
from mstcluster.settings.inputs import Features
from mstcluster.settings.limits import SMALLEST_SPREAD
from mstcluster.wording import counted, listed, quoted


@dataclass(frozen=True)
class Prepared:
    """A dataset, and how it came from the input."""

    source: Input
    preparation: Preparation
    encoded: Partitioned[Encoded]  # the dataset's partitions, with what only the input knows
    dataset: Dataset
    gaps: Gaps
    capped: dict[str, int]  # rows, by feature
    damped: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    hints: list[str] = field(default_factory=list)
    weights: str | None = None
    truth: str | None = None


def prepare(origin: Origin, settings: Features, salt: int) -> Prepared:
    with watch.stage("read"):
        source = open_input(origin, lambda names: Request.of(settings, names).looks)
        prepared = prepare_input(source, settings, salt)
    pa.default_memory_pool().release_unused()  # the fit is when memory peaks
    return prepared


def prepare_input(source: Input, settings: Features, salt: int) -> Prepared:
    """Choose the features, work out their preparation from the rows, and apply it."""
    request, metric = Request.of(settings, source.survey.names), METRICS[settings.metric]
    choice = _choose(source, request, metric)
    if not choice.features and metric.is_columnwise and not request.mixed:
        request = replace(request, mixed=True)
        choice = _choose(surveyed_again(source, lambda _: request.looks), request, metric)
    require_usable(choice, request)
    prepared = _fit(source, choice.features, request.weights, settings, salt)
    return replace(prepared, left_out=choice.left_out, hints=choice.hints, truth=request.truth)


def prepare_like(source: Input, preparation: Preparation) -> Prepared:
    """Prepare new rows as a model's own were."""
    features, metric = preparation.features, preparation.metric
    encoded, used, gaps = _read(source, features, None, preparation.missing, metric)
    for feature, count in zip(features, gaps.unseen, strict=True):
        if count:
            watch.warn(
                f"{counted(int(count), 'row')} with a level of {quoted(feature.name)} that is "
                "new to the model: labelled by the other features."
            )
    encoded = encoded.keep("Scaling", partial(placed, preparation=preparation))
    dataset = Dataset(encoded, metric, used)
    return Prepared(source, preparation, encoded, dataset, gaps, _capped(encoded, preparation))


def gappy_features(features: FeatureSet, gaps: Gaps) -> str:
    worst = np.argsort(-gaps.by_feature, kind="stable")[: np.count_nonzero(gaps.by_feature)]
    return listed([features[n].name for n in worst], 3) or "the weights"


def _choose(source: Input, request: Request, metric: Metric) -> Choice:
    survey = source.survey
    typed = dict(zip(survey.names, survey.schema.names, strict=True))
    columns = Columns(survey.contents, typed, survey.keys, survey.is_array)
    return choose_features(columns, request, metric)


def _fit(
    source: Input, features: FeatureSet, weights: str | None, settings: Features, salt: int
) -> Prepared:
    metric, scale, missing = METRICS[settings.metric], str(settings.scale), str(settings.missing)
    encoded, used, gaps = _read(source, features, weights, missing, metric)
    if not used:
        fix = f"use {option('missing', 'available')}" if missing == "skip" else "check the file"
        raise UserError(
            f"No row can be clustered (missing in {gappy_features(features, gaps)}). "
            f"Leave columns out with {option('exclude')}, or {fix}."
        )
    indicators, fill = values_of_kind(features, "category"), None
    if missing == "median":
        fill = np.where(indicators, 0, column_quantiles(encoded, (0.5,))[0])
        encoded = encoded.keep("Filling", partial(filled, fill=fill)) if gaps.rows else encoded
    width, moments, damped = len(indicators), None, []
    caps, shift, factor = no_caps(width), np.zeros(width), np.ones(width)
    if metric.is_columnwise or scale != "none":
        found = find_scaling(scale, encoded, features, metric)
        encoded, caps, shift, factor = found.encoded, found.caps, found.shift, found.factor
        moments, damped = found.moments, found.damped
    preparation = Preparation(features, metric, scale, missing, fill, caps, shift, factor)
    encoded = encoded.keep("Scaling", partial(placed, preparation=preparation))
    moments = moments.scaled(shift, factor) if moments and metric.is_columnwise else None
    if moments and 0 < (spread := moments.extent.high - moments.extent.low).max() < SMALLEST_SPREAD:
        raise UserError(
            f"Column {quoted(value_names(features)[spread.argmax()])} varies by less than "
            f"{SMALLEST_SPREAD:g}. Use {option('scale', 'standard')}."
        )
    dataset, counts = Dataset(encoded, metric, used, salt, moments), _capped(encoded, preparation)
    return Prepared(source, preparation, encoded, dataset, gaps, counts, damped, weights=weights)


def _read(
    source: Input, features: FeatureSet, weights: str | None, missing: str, metric: Metric
) -> tuple[Partitioned[Encoded], int, Gaps]:
    read = partial(
        read_partition, features=features, weights_column=weights, missing=missing, metric=metric
    )
    encoded = source.tables.keep("Encoding", read, source.first_rows)
    sizes, found = zip(*encoded.gather("Counting", lambda p: (len(p.points), p.gaps)), strict=True)
    gaps, used = sum(found[1:], found[0]), sum(sizes)
    lost = source.survey.rows - used - gaps.directionless
    if lost and not metric.is_matrix:
        where = (
            "every feature"
            if missing == "available" and not weights
            else gappy_features(features, gaps)
        )
        watch.warn(
            f"{counted(lost, 'row')} with missing values in {where}: left without a cluster."
        )
    if gaps.sparse:
        watch.warn(
            f"{counted(gaps.sparse, 'row')} with most features missing: labelled on little "
            f"evidence. {option('missing', 'skip')} labels only complete rows."
        )
    if gaps.directionless:
        flat = (
            "of equal values, with no shape"
            if metric.is_centered
            else "of zeros, with no direction"
        )
        watch.warn(f"{counted(gaps.directionless, 'row')} {flat}: left without a cluster.")
    return encoded, used, gaps


def _capped(encoded: Partitioned[Encoded], preparation: Preparation) -> dict[str, int]:
    if not np.isfinite(preparation.caps).any():
        return {}
    counts = encoded.add_up("Counting", lambda partition: partition.uncapped.counts)
    names, owner = preparation.names, owners(preparation.features)
    return {names[owner[column]]: int(counts[column]) for column in np.flatnonzero(counts)}
