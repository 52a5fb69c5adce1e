"""The start of every job: from an input and its options to a dataset of points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import add

import numpy as np
import pyarrow as pa

from mstcluster import watch
from mstcluster.data.encoded import Encoded, Gaps, apply_recipe, fill_gaps, read_partition
from mstcluster.data.groups import Groups, Key, split
from mstcluster.data.scaling import find_scaling, no_caps
from mstcluster.data.survey import Input, Origin, open_input, surveyed_again
from mstcluster.engines.engine import Partitioned
from mstcluster.errors import UserError, option
from mstcluster.features.choose import Candidates, Choice, choose_features, require_usable
from mstcluster.features.feature import FeatureSet, owners, value_names, values_of_kind
from mstcluster.features.recipe import Recipe
from mstcluster.features.request import Request
from mstcluster.kernels.metrics import METRICS, Metric
from mstcluster.points.dataset import Dataset
from mstcluster.points.quantiles import column_quantiles
from mstcluster.reasons import Reason
from mstcluster.settings.inputs import Features
from mstcluster.settings.limits import SMALLEST_SPREAD
from mstcluster.wording import counted, listed, quoted


@dataclass(frozen=True)
class Prepared:
    """A dataset, and how it came from the input."""

    source: Input
    recipe: Recipe
    dataset: Dataset
    gaps: Gaps
    capped: dict[str, int]  # rows, by feature
    damped: list[str] = field(default_factory=list)
    left_out: dict[str, Reason] = field(default_factory=dict)
    hints: list[str] = field(default_factory=list)
    weights: str | None = None
    truth: str | None = None


def prepare(
    origin: Origin, settings: Features, salt: int, earlier: dict[Key, Recipe] | None = None
) -> Groups[Prepared]:
    """Choose the features, work out each group's preparation from its rows, and apply it.

    Columns, levels and keys are read and spelled as in the `earlier` recipes of a matched model.
    """
    known = next(iter(earlier.values())).features if earlier else ()
    with watch.stage("read"):
        source = open_input(origin, lambda names: Request.of(settings, names).looks)
        request, choice = _choose(source, settings, known)
        fit = partial(_fit, choice=choice, request=request, settings=settings, salt=salt)
        inputs = split(source, request.by, choice.features, earlier or ())
        groups = inputs.map(lambda _, group: fit(group), "Preparing")
    if not groups.members:
        raise UserError(f"No group has a row that can be clustered. Check {option('missing')}.")
    lost = {key: g.survey.rows for key, g in inputs.members.items() if key not in groups.members}
    if lost:
        lacking = "complete row" if settings.missing == "skip" else "row with values"
        watch.warn(
            f"{counted(sum(lost.values()), 'row')} in {counted(len(lost), 'group')} with no "
            f"{lacking}{' that has weight' if request.weights else ''}, such as "
            f"{groups.name_of(next(iter(lost)))}: left without a cluster."
        )
    _warn_of_gaps(groups)
    pa.default_memory_pool().release_unused()  # the fit is when memory peaks
    return replace(groups, passed_over=lost)


def prepare_like(source: Input, by: Sequence[str], recipes: dict[Key, Recipe]) -> Groups[Prepared]:
    """Prepare new rows as a model's own were. A group that it does not know is passed over."""
    inputs = split(source, by, next(iter(recipes.values())).features, recipes)
    groups = inputs.map(lambda key, group: _apply(group, recipes[key]) if key in recipes else None)
    new = {key: group.survey.rows for key, group in inputs.members.items() if key not in recipes}
    if new:
        watch.warn(
            f"{counted(sum(new.values()), 'row')} in {counted(len(new), 'group')} that the model "
            f"does not know, such as {groups.name_of(next(iter(new)))}: left without a cluster."
        )
    if groups.members:
        _warn_of_gaps(groups)
    return replace(groups, passed_over=new)


def total_gaps(groups: Iterable[Prepared]) -> Gaps:
    return reduce(add, (prepared.gaps for prepared in groups))


def rows_lost_to_gaps(groups: Iterable[Prepared]) -> int:
    return sum(p.source.survey.rows - p.dataset.size - p.gaps.directionless for p in groups)


def gappy_features(features: FeatureSet, gaps: Gaps) -> str:
    worst = np.argsort(-gaps.by_feature, kind="stable")[: np.count_nonzero(gaps.by_feature)]
    return listed([features[n].name for n in worst], 3)


def _choose(source: Input, settings: Features, known: FeatureSet) -> tuple[Request, Choice]:
    """Choose the features. If no numeric column suits, choose again among all kinds."""
    request = Request.of(settings, source.survey.names, known)
    metric = METRICS[settings.metric]
    choice = choose_features(_columns(source), request, metric)
    if not choice.features and metric.is_columnwise and not request.mixed:
        request = replace(request, mixed=True)
        columns = _columns(surveyed_again(source, lambda _: request.looks))
        choice = choose_features(columns, request, metric)
    require_usable(choice, request, source.survey.contents)
    if request.known.keys() == {feature.name for feature in choice.features}:
        today = {feature.name: feature for feature in choice.features}
        features = (replace(today[name], name=f.name) for name, f in request.known.items())
        choice = replace(choice, features=tuple(features))
    return request, choice


def _columns(source: Input) -> Candidates:
    survey = source.survey
    return Candidates(survey.contents, survey.typed, survey.indexes, survey.is_array)


def _apply(source: Input, recipe: Recipe) -> Prepared:
    encoded, used, gaps = _read(source, recipe.features, None, recipe.missing, recipe.metric)
    encoded = encoded.keep("Scaling", partial(apply_recipe, recipe=recipe))
    dataset = Dataset(encoded, recipe.metric, used)
    return Prepared(source, recipe, dataset, gaps, _capped(encoded, recipe))


def _fit(
    source: Input, choice: Choice, request: Request, settings: Features, salt: int
) -> Prepared | None:
    """Work out a group's recipe and apply it. Return None if it has no row to cluster."""
    metric = METRICS[settings.metric]
    scale = str(settings.scale)
    missing = str(settings.missing)
    features, weights = choice.features, request.weights
    encoded, used, gaps = _read(source, features, weights, missing, metric)
    if request.by and not encoded.whole.weights.any():
        return None
    if not used:
        fix = f"use {option('missing', 'available')}" if missing == "skip" else "check the file"
        raise UserError(
            f"No row can be clustered (missing in {gappy_features(features, gaps)}). "
            f"Leave columns out with {option('exclude')}, or {fix}."
        )
    indicators, fill = values_of_kind(features, "category"), None
    if missing == "median":
        fill = np.where(indicators, 0, column_quantiles(encoded, (0.5,))[0])
        encoded = encoded.keep("Filling", partial(fill_gaps, fill=fill)) if gaps.rows else encoded
    width, moments, damped = len(indicators), None, []
    caps, shift, factor = no_caps(width), np.zeros(width), np.ones(width)
    if metric.is_columnwise or scale != "none":
        found = find_scaling(scale, encoded, features, metric)
        encoded, caps, shift, factor = found.encoded, found.caps, found.shift, found.factor
        moments, damped = found.moments, found.damped
    recipe = Recipe(features, metric, scale, missing, fill, caps, shift, factor)
    encoded = encoded.keep("Scaling", partial(apply_recipe, recipe=recipe))
    moments = moments.scaled(shift, factor) if moments and metric.is_columnwise else None
    if moments and 0 < (spread := moments.extent.high - moments.extent.low).max() < SMALLEST_SPREAD:
        raise UserError(
            f"Column {quoted(value_names(features)[spread.argmax()])} varies by less than "
            f"{SMALLEST_SPREAD:g}. Use {option('scale', 'standard')}."
        )
    dataset = Dataset(encoded, metric, used, salt, moments)
    prepared = Prepared(source, recipe, dataset, gaps, _capped(encoded, recipe), damped)
    prepared = replace(prepared, left_out=choice.left_out, hints=choice.hints)
    return replace(prepared, weights=weights, truth=request.truth)


def _read(
    source: Input, features: FeatureSet, weights: str | None, missing: str, metric: Metric
) -> tuple[Partitioned[Encoded], int, Gaps]:
    read = partial(read_partition, features, weights, missing, metric)
    encoded = source.tables.keep("Encoding", read, source.rows)
    sizes, found = zip(*encoded.gather("Counting", lambda p: (len(p.points), p.gaps)), strict=True)
    return encoded, sum(sizes), reduce(add, found)


def _warn_of_gaps(groups: Groups[Prepared]) -> None:
    gaps, recipe = total_gaps(groups), groups.first.recipe
    features, metric = recipe.features, recipe.metric
    lost = rows_lost_to_gaps(groups)
    if lost and not metric.is_matrix:
        are_empty = recipe.missing == "available"
        where = "every feature" if are_empty else gappy_features(features, gaps)
        watch.warn(
            f"{counted(lost, 'row')} with missing values in {where}: left without a cluster."
        )
    for feature, count in zip(features, gaps.unseen, strict=True):
        if count:
            watch.warn(
                f"{counted(int(count), 'row')} with a level of {quoted(feature.name)} that is "
                "new to the model: labelled by the other features."
            )
    if gaps.unweighted:
        watch.warn(
            f"{counted(gaps.unweighted, 'row')} with no weight: labelled, but moving no center."
        )
    if gaps.sparse:
        watch.warn(
            f"{counted(gaps.sparse, 'row')} with most features missing: labelled on little "
            f"evidence. {option('missing', 'skip')} labels only complete rows."
        )
    if gaps.directionless:
        flat = "equal values, with no shape" if metric.is_centered else "zeros, with no direction"
        watch.warn(f"{counted(gaps.directionless, 'row')} of {flat}: left without a cluster.")


def _capped(encoded: Partitioned[Encoded], recipe: Recipe) -> dict[str, int]:
    if not np.isfinite(recipe.caps).any():
        return {}
    counts = encoded.add_up("Counting", lambda partition: partition.uncapped.counts)
    names, owner = recipe.names, owners(recipe.features)
    return {names[owner[column]]: int(counts[column]) for column in np.flatnonzero(counts)}
