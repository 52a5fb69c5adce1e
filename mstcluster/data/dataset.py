"""The prepared rows of an input, and the passes that prepare them."""

from dataclasses import dataclass
from functools import cached_property, partial, reduce
from operator import add

import numpy as np

from mstcluster import watch
from mstcluster.arrays import Floats
from mstcluster.data.partition import Gaps, Partition, filled, placed, read_partition
from mstcluster.data.quantiles import column_quantiles
from mstcluster.data.sample import Law, Sample, draw
from mstcluster.data.survey import Input
from mstcluster.engines.engine import Engine, Parts
from mstcluster.errors import UserError, counted, listed, quoted
from mstcluster.features.moments import Extent, Moments, extent_of, moments_from, power_sums
from mstcluster.features.preparation import Feature, Preparation, each_value, value_names
from mstcluster.kernels.metrics import METRICS, PRECOMPUTED, Metric
from mstcluster.settings import Features

SMALLEST_SPREAD = 1e-100  # squares of distances stay above zero
FIRST_DRAW = 20_000  # enough for the seeding and the scores of most runs, so one draw serves both


@dataclass
class Dataset:
    source: Input
    parts: Parts
    preparation: Preparation
    rows_used: int
    gaps: Gaps
    salt: int = 0
    known_moments: Moments | None = None
    drawn: Sample | None = None

    @property
    def engine(self) -> Engine:
        return self.source.engine

    @property
    def metric(self) -> Metric:
        return self.preparation.metric

    @property
    def whole(self) -> Partition:
        """For the methods that only the memory engine runs."""
        (partition,) = self.parts
        return partition

    @cached_property
    def moments(self) -> Moments:
        return self.known_moments or _moments(self.engine, self.parts)

    def sample(self, size: int) -> Sample:
        if self.drawn is None or not (self.drawn.is_complete or len(self.drawn) >= size):
            law = Law(self.moments, self.metric is not PRECOMPUTED, self.salt)
            self.drawn = draw(self.engine, self.parts, law, max(size, FIRST_DRAW))
        return self.drawn.thinned(size)


def fit_dataset(
    source: Input, features: tuple[Feature, ...], weights: str | None, settings: Features, salt: int
) -> Dataset:
    """Work out the preparation from the rows, and apply it."""
    engine, metric = source.engine, METRICS[settings.metric]
    parts, used, gaps = _read(source, features, weights, settings.missing, metric)
    if not used:
        raise UserError(
            f"No row has all of its values (missing in {_gappy(features, gaps)}). "
            "Use --missing median, or leave columns out with -x."
        )
    indicators = each_value(features, [bool(feature.levels) for feature in features])
    fill = None
    if settings.missing == "median":
        fill = np.where(indicators, 0, column_quantiles(engine, parts, (0.5,))[0])
        parts = engine.keep("Filling", partial(filled, fill=fill), parts) if gaps.rows else parts
    scale = settings.scale or (
        "standard" if settings.metric in ("euclidean", "manhattan") else "none"
    )
    shift, factor, moments = np.zeros(len(indicators)), np.ones(len(indicators)), None
    if metric is not PRECOMPUTED:
        moments = _moments(engine, parts)
        shift, factor = _scaling(scale, engine, parts, moments)
        shift[indicators], factor[indicators] = 0, 1
    preparation = Preparation(features, metric, scale, settings.missing, fill, shift, factor)
    parts = engine.keep("Scaling", partial(placed, preparation=preparation), parts)
    moments = moments.scaled(shift, factor) if moments else None
    if moments and 0 < (spread := moments.extent.high - moments.extent.low).max() < SMALLEST_SPREAD:
        name = quoted(value_names(features)[spread.argmax()])
        raise UserError(
            f"Column {name} varies by less than {SMALLEST_SPREAD:g}. Use --scale standard."
        )
    return Dataset(source, parts, preparation, used, gaps, salt, None if metric.radius else moments)


def apply_preparation(source: Input, preparation: Preparation) -> Dataset:
    """Prepare new rows as a model's own were."""
    parts, used, gaps = _read(
        source, preparation.features, None, preparation.missing, preparation.metric
    )
    for feature, count in zip(preparation.features, gaps.unseen, strict=True):
        if count:
            watch.warn(
                f"{counted(int(count), 'row')} with a level of {quoted(feature.name)} that is "
                "new to the model: labelled by the other features."
            )
    return Dataset(
        source,
        source.engine.keep("Scaling", partial(_finish, preparation), parts),
        preparation,
        used,
        gaps,
    )


def _finish(preparation: Preparation, partition: Partition) -> Partition:
    if preparation.fill is not None:
        partition = filled(partition, preparation.fill)
    return placed(partition, preparation)


def _read(
    source: Input, features: tuple[Feature, ...], weights: str | None, missing: str, metric: Metric
) -> tuple[Parts, int, Gaps]:
    read = partial(
        read_partition, features=features, weights_column=weights, missing=missing, metric=metric
    )
    parts = source.engine.keep("Encoding", read, source.tables, source.first_rows)
    sizes, gaps = zip(*source.engine.gather("Counting", _count, parts), strict=True)
    total: Gaps = reduce(add, gaps)
    if total.rows and metric is not PRECOMPUTED:
        outcome = "left without a cluster" if missing == "skip" else "filled with medians"
        where = _gappy(features, total) or "the weights"
        watch.warn(f"{counted(total.rows, 'row')} with missing values in {where}: {outcome}.")
    if total.directionless:
        watch.warn(
            f"{counted(total.directionless, 'row')} of zeros, with no direction: "
            "left without a cluster."
        )
    return parts, sum(sizes), total


def _count(partition: Partition) -> tuple[int, Gaps]:
    return len(partition.points), partition.gaps


def _gappy(features: tuple[Feature, ...], gaps: Gaps) -> str:
    worst = np.argsort(-gaps.by_feature, kind="stable")[: np.count_nonzero(gaps.by_feature)]
    return listed([features[n].name for n in worst], 3)


def _moments(engine: Engine, parts: Parts) -> Moments:
    extent: Extent = reduce(
        add, engine.gather("Measuring", lambda p: extent_of(p.points, p.weights), parts)
    )
    if not extent.rows:
        raise UserError("Every row has a weight of zero. Check --weights.")
    sums = engine.gather("Measuring", lambda p: power_sums(p.points, p.weights, extent), parts)
    return moments_from(extent, reduce(add, sums))


def _scaling(scale: str, engine: Engine, parts: Parts, moments: Moments) -> tuple[Floats, Floats]:
    shift, factor = np.zeros_like(moments.mean), np.ones_like(moments.mean)
    if scale == "standard":
        shift, factor = moments.mean, moments.deviation
    elif scale == "minmax":
        shift, factor = moments.extent.low, moments.extent.high - moments.extent.low
    elif scale == "robust":
        lower, shift, upper = column_quantiles(engine, parts, (0.25, 0.5, 0.75))
        # A column that is mostly one value has no interquartile range.
        factor = np.where(upper > lower, upper - lower, moments.deviation)
    return shift.copy(), np.where(factor > 0, factor, 1.0)
