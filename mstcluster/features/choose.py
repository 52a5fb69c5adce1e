"""Which columns become features, and why the others do not."""

import re
from collections import Counter
from dataclasses import dataclass

from mstcluster.errors import UserError, option
from mstcluster.features.contents import Contents
from mstcluster.features.feature import FeatureSet
from mstcluster.features.identifiers import has_identifying_values, is_identifier, is_sequence
from mstcluster.features.kinds import feature_from, kind_of, possible_codes
from mstcluster.features.places import coordinates, look_like_places
from mstcluster.features.request import Request
from mstcluster.reasons import Reason
from mstcluster.settings.catalog import MetricInfo
from mstcluster.settings.limits import MAX_FEATURES
from mstcluster.settings.results import USUAL_NAMES, AddedColumn
from mstcluster.wording import listed, quoted

EARLIER_LABELS = re.compile(r"(?i)cluster([_ ]?\d+)?")
EARLIER_COLUMNS = {name for column, name in USUAL_NAMES.items() if column is not AddedColumn.LABEL}
ANSWERS = ("label", "target", "class")
CALENDAR_PARTS = {
    "year": (1800, 2200),
    "quarter": (1, 4),
    "month": (1, 12),
    "week": (1, 53),
    "day": (1, 31),
    "weekday": (0, 7),
}
MOST_LEVELS = 50  # of a category that nobody named; a rule of thumb
MIXABLE = (Reason.TEXT, Reason.CATEGORIES, Reason.FLAGS, Reason.TIMES)


@dataclass(frozen=True)
class Candidates:
    """What is known of a table's columns before any is chosen."""

    contents: dict[str, Contents]  # of the open ones
    typed: dict[str, str]  # each name as the file has it
    indexes: dict[str, Reason]
    are_all_features: bool


@dataclass(frozen=True)
class Choice:
    features: FeatureSet
    left_out: dict[str, Reason]
    hints: list[str]


def choose_features(columns: Candidates, request: Request, metric: MetricInfo) -> Choice:
    contents, names, insisted = columns.contents, request.names, request.insisted
    left_out = {name: request.role_of(name) for name in names if name not in contents}
    optional = [name for name in contents if name not in insisted and not columns.are_all_features]
    earlier = _earlier_output(columns, names)
    for name in optional:
        if reason := earlier.get(name) or _objection(name, columns, request, metric):
            left_out[name] = reason
    if metric.is_angular and any(contents[n].vector_sizes for n in contents if n not in left_out):
        left_out |= {n: Reason.NOT_THE_EMBEDDING for n in optional if contents[n].is_numeric}
    doubts = {n: why for n in optional if n not in left_out and (why := _doubt(n, contents[n]))}
    if not metric.has_fixed_units and len(doubts) + len(left_out) < len(names):
        left_out |= doubts
    kept = [name for name in names if name not in left_out]
    if metric.is_geographic:
        named = [name for name in request.named if name in kept]
        are_in_order = bool(named) or columns.are_all_features
        pair = coordinates(named or kept, are_in_order, in_words(left_out, contents))
        left_out |= {name: Reason.NOT_A_COORDINATE for name in kept if name not in pair}
        kept = pair
    if metric.is_matrix and kept and _heads_the_rows(contents[kept[0]], len(kept)):
        left_out[kept.pop(0)] = Reason.ROW_INDEX
    _refuse_twins([name for name in kept if name not in insisted], columns)
    features = tuple(feature_from(name, contents[name], request, metric) for name in kept)
    left_out = {name: left_out[name] for name in names if name in left_out}
    return Choice(features, left_out, _hints(left_out, contents, request, metric))


def in_words(left_out: dict[str, Reason], contents: dict[str, Contents]) -> dict[str, str]:
    """Word the reason for each column. Codes come with an example."""
    coded = [name for name, reason in left_out.items() if reason is Reason.CODES]
    examples = {name: f"codes, such as {quoted(contents[name].example, 20)}" for name in coded}
    return {name: examples.get(name, reason.value) for name, reason in left_out.items()}


def require_usable(choice: Choice, request: Request, contents: dict[str, Contents]) -> None:
    if not choice.features:
        reasons = [f"{quoted(n)} ({why})" for n, why in in_words(choice.left_out, contents).items()]
        fix = f"Name columns with {option('columns')}"
        fix += f", or check {option('delimiter')}." if len(reasons) == 1 else "."
        raise UserError(
            f"There is no numeric column to cluster, and no category that suits. "
            f"Left out: {listed(reasons, 6)}. {' '.join(choice.hints) or fix}"
        )
    logged = {feature.name for feature in choice.features if feature.log}
    if idle := sorted(request.must_log - logged or (() if logged else request.log)):
        raise UserError(f"{quoted(idle[0])} is no numeric feature. Remove it from {option('log')}.")
    if (width := sum(feature.width for feature in choice.features)) > MAX_FEATURES:
        raise UserError(
            f"There are {width:,} features; the limit is {MAX_FEATURES:,}. "
            f"Choose with {option('columns')}."
        )


def _objection(
    name: str, columns: Candidates, request: Request, metric: MetricInfo
) -> Reason | None:
    contents = columns.contents[name]
    if name in columns.indexes:
        return columns.indexes[name]
    if name.lower() in ANSWERS and not metric.is_matrix:
        return Reason.LABEL
    if contents.vector_sizes:
        return None if metric.is_angular else Reason.VECTORS
    if not (contents.numbers or contents.words):
        return Reason.EMPTY
    if not contents.is_numeric:
        return _objection_to_words(name, contents, request.mixed, contents.holds)
    if _is_calendar_part(name, contents) and not request.mixed:
        return Reason.DATE_PART
    if contents.leading_zeros:
        return _objection_to_words(name, contents, request.mixed, Reason.PADDED_CODES)
    if contents.integers and name == request.names[0] and not columns.typed[name].strip():
        return Reason.ROW_INDEX
    is_distances = metric.is_matrix and name != request.names[0]
    if is_identifier(name, contents) and not is_distances:
        return Reason.IDENTIFIER
    if contents.is_coded:
        is_mixable = request.mixed and bool(contents.integers)
        return _objection_to_words(name, contents, is_mixable, Reason.CODES)
    if contents.tick and request.mixed:
        return None
    if 2 * (contents.numbers + contents.words) < contents.rows:
        return Reason.MOSTLY_EMPTY
    is_constant = contents.low == contents.high and not contents.words
    return Reason.CONSTANT if is_constant and metric.is_columnwise else None


def _objection_to_words(
    name: str, contents: Contents, mixed: bool, reason: Reason
) -> Reason | None:
    kind, levels = kind_of(contents), contents.others.levels
    if not mixed or contents.holds not in MIXABLE:
        return reason
    if is_identifier(name, contents):
        return Reason.IDENTIFIER
    if kind == "category" and contents.tick:
        return None
    if 2 * contents.others.present < contents.rows:
        return Reason.MOSTLY_EMPTY
    if levels is not None and len(levels) <= 1:
        return Reason.CONSTANT
    if kind == "date" and len(contents.others.patterns) == 2:
        return Reason.AMBIGUOUS_DATES
    if kind == "category" and len(levels or range(10**6)) > min(MOST_LEVELS, contents.rows * 2 / 3):
        return Reason.TOO_MANY_LEVELS
    return None


def _is_calendar_part(name: str, contents: Contents) -> bool:
    low, high = CALENDAR_PARTS.get(name.lower(), (1, 0))
    return bool(contents.integers) and low <= contents.low <= contents.high <= high


def _doubt(name: str, contents: Contents) -> Reason | None:
    """Return a reason to leave the column out that gives way if no other feature remains."""
    if _is_calendar_part(name, contents):
        return None
    if is_sequence(contents):
        return Reason.ROW_INDEX
    return Reason.IDENTIFIER if has_identifying_values(contents) else None


def _earlier_output(columns: Candidates, names: list[str]) -> dict[str, Reason]:
    ours, follows = [], False
    for name in names:
        found = columns.contents.get(name)
        may_be_labels = not found or (found.integers and found.numbers)
        is_label = bool(EARLIER_LABELS.fullmatch(name) and may_be_labels)
        if follows := is_label or (follows and name in EARLIER_COLUMNS):
            ours.append(name)
    return dict.fromkeys(ours, Reason.EARLIER_OUTPUT)


def _heads_the_rows(first: Contents, columns: int) -> bool:
    """Tell whether a matrix has one column too many because whole numbers name its rows."""
    return columns == first.rows + 1 and bool(first.integers) and first.rows > 2


def _refuse_twins(kept: list[str], columns: Candidates) -> None:
    counts = Counter(columns.typed[name].strip() for name in kept)
    for name in kept:
        if (typed := columns.typed[name].strip()) and counts[typed] > 1 and name != typed:
            raise UserError(
                f"Two features have the duplicate name {quoted(typed)}. "
                f"Rename one, or leave the second out with {option('exclude', name)}."
            )


def _hints(
    left_out: dict[str, Reason], contents: dict[str, Contents], request: Request, metric: MetricInfo
) -> list[str]:
    features = {name: found for name, found in contents.items() if name not in left_out}
    hints, used = [], len(features)
    for name, reason in left_out.items():
        if reason is Reason.LABEL and not request.truth:
            hints.append(f"To score the clusters against the label, add {option('truth', name)}.")
        elif reason is Reason.CODES and not contents[name].integers:
            hints.append(f"To use {quoted(name)}, add {option('na', contents[name].example)}.")
        elif reason is Reason.VECTORS and not metric.has_fixed_units:
            flags = f"{option('columns', name)} {option('metric', 'cosine')}"
            hints.append(f"{quoted(name)} looks like an embedding. To cluster on it, add {flags}.")
    unmixed = sum(r in (*MIXABLE, Reason.CODES, Reason.PADDED_CODES) for r in left_out.values())
    if used and unmixed > used and metric.is_columnwise and not request.mixed:
        hints.append(f"Most columns are not numbers. To use them too, add {option('mixed', True)}.")
    if used and list(left_out.values()).count(Reason.MOSTLY_EMPTY) > used:
        columns = option("columns")
        hints.append(f"Most columns are mostly empty. To use some, name them with {columns}.")
    if metric.is_columnwise and 0 < len(codes := possible_codes(features)) < used:
        flag = option("categorical", ",".join(codes))
        hints.append(f"If the few values of {listed(codes)} are codes and not amounts, add {flag}.")
    if metric.is_columnwise and look_like_places(features):
        hints.append(f"To cluster the places by distance alone, add {option('metric', 'geo')}.")
    return hints
