"""The feature that a chosen column becomes."""

from collections import Counter
from dataclasses import replace

import numpy as np

from mstcluster.errors import UserError, option
from mstcluster.features.contents import Contents
from mstcluster.features.feature import Feature, FeatureKind
from mstcluster.features.levels import NEW, TICK_LEVELS, Levels, Vocabulary
from mstcluster.features.request import Request
from mstcluster.features.times import ISO
from mstcluster.reasons import Reason
from mstcluster.settings.catalog import MetricInfo
from mstcluster.settings.limits import MAX_LEVELS
from mstcluster.wording import listed, quoted

# Rules of thumb, from the usual scales of 1 to 5.
MOST_CODES = 5  # a column that goes higher is more often a count
FEWEST_RATINGS = 3  # columns on one scale


def kind_of(contents: Contents) -> FeatureKind:
    if contents.vector_sizes:
        return "vector"
    if contents.is_numeric:
        is_category = (contents.is_coded and contents.integers) or contents.leading_zeros
        return "category" if is_category and contents.others.present else "number"
    if contents.others.present and contents.others.patterns:
        return "date"
    return "duration" if contents.others.present and contents.others.is_duration else "category"


def possible_codes(contents: dict[str, Contents]) -> list[str]:
    """Return the columns that count from 1 to a few, unless several do so alike, as ratings do."""
    whole = {name: c for name, c in contents.items() if c.integers and not c.words}
    tops = {name: c.high for name, c in whole.items() if c.low == 1 < c.high <= MOST_CODES}
    alike = Counter(tops.values())
    return [name for name, top in tops.items() if alike[top] < FEWEST_RATINGS]


def feature_from(name: str, contents: Contents, request: Request, metric: MetricInfo) -> Feature:
    if name in request.ordinal:
        return _ordinal(name, contents, request.ordinal[name])
    known = request.known.get(name)
    if known and known.kind == "category" and name in request.categorical:
        return _category_like(known, name, contents)
    is_ticks = contents.tick and (kind_of(contents) == "category" or contents.tick == "1")
    if is_ticks and not metric.has_fixed_units and name not in request.must_log:
        return Feature(name, "category", levels=TICK_LEVELS, unit=contents.tick)
    kind = "category" if name in request.categorical else kind_of(contents)
    if contents.leading_zeros and not contents.words and name in request.named:
        kind = "number"  # such as the months 01 to 12
    log = name in request.log
    if kind != "number" and (
        metric.has_fixed_units or (name in request.must_log and kind == "category")
    ):
        raise UserError(f"Column {quoted(name)} holds {contents.holds}, not numbers. Leave it out.")
    match kind:
        case "category":
            return _category(name, contents)
        case "vector" if len(contents.vector_sizes) > 1:
            raise UserError(f"The lists in {quoted(name)} differ in length. Give each the same.")
        case "vector":
            return Feature(name, kind, log, size=max(contents.vector_sizes))
        case "date":
            patterns = contents.others.patterns
            if known and known.unit in patterns:  # days 1 to 12 alone would leave it open
                patterns = {known.unit}
            return Feature(name, kind, unit=_pattern(name, patterns))
        case "duration":
            return Feature(name, kind, log)
    if len(contents.marks) > 1 or len(contents.units) > 1:
        raise UserError(
            f"The parts write {quoted(name)} with different decimal marks or units. "
            f"Make them agree, or leave it out with {option('exclude')}."
        )
    return Feature(name, kind, log, unit=min(contents.units))


def _category(name: str, contents: Contents) -> Feature:
    levels = contents.others.levels
    fix = f"leave it out with {option('exclude', name)}"
    if contents.holds is Reason.CUT_VECTORS:
        raise UserError(f"Column {quoted(name)} holds {contents.holds}. Save the whole vectors.")
    if levels is None:
        raise UserError(
            f"A category takes at most {MAX_LEVELS} levels, and {quoted(name)} has more. "
            f"Group its values, or {fix}."
        )
    if not levels:
        raise UserError(f"Column {quoted(name)} holds nothing. Fill it in, or {fix}.")
    return Feature(name, "category", levels=tuple(levels))


def _category_like(known: Feature, name: str, contents: Contents) -> Feature:
    """Make a category of today's levels, read and spelled as the model's were."""
    if known.unit or not contents.others.texts:
        return replace(known, name=name) if known.unit else _category(name, contents)
    found = Levels(list(contents.others.texts), np.empty(0, np.int64))
    levels = sorted(Vocabulary.of(known, ()).respelled(found).names)
    return replace(known, name=name, levels=tuple(levels) or known.levels)


def _ordinal(name: str, contents: Contents, order: tuple[str, ...]) -> Feature:
    feature, levels = Feature(name, "ordinal", levels=order), contents.others.levels
    known = Vocabulary.of(feature, ())
    unlisted = [level for level in levels or () if known.index_of(level) == NEW]
    if unlisted or levels is None:
        raise UserError(
            f"{option('ordinal')} does not list {listed([*map(quoted, unlisted)], 4) or 'all'} of "
            f"column {quoted(name)}. Add it, or call it missing with {option('na')}."
        )
    return feature


def _pattern(name: str, patterns: set[str]) -> str:
    if ISO not in patterns and len(patterns) > 1:
        raise UserError(
            f"The dates in {quoted(name)} may have the day or the month first. "
            "Write them as 2024-12-31."
        )
    return ISO if ISO in patterns else min(patterns)
