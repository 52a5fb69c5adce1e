"""The profile: what each column of the input holds in each cluster, from the cells as they are."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from mstcluster.arrays import Floats, Ints
from mstcluster.data.prepare import Prepared
from mstcluster.describe.digest import Digest
from mstcluster.describe.measures import (
    MEAN,
    NOT_FLAGS,
    SQUARES,
    WEIGHT,
    Measure,
    ProfileSpec,
    measure_table,
)
from mstcluster.features.choose import ANSWERS, EARLIER_LABELS
from mstcluster.features.feature import Feature
from mstcluster.features.identifiers import names_things
from mstcluster.features.kinds import possible_codes
from mstcluster.features.levels import without_marks
from mstcluster.features.names import Names
from mstcluster.features.times import as_dates
from mstcluster.points.dataset import Labels
from mstcluster.reasons import Reason
from mstcluster.settings.limits import MAX_LEVELS
from mstcluster.settings.results import USUAL_NAMES, AddedColumn

# A column that was left out for one of these reasons cannot describe a cluster.
DULL = {
    Reason.ROW_INDEX,
    Reason.EARLIER_OUTPUT,
    Reason.WEIGHTS,
    Reason.GROUP,
    Reason.CONSTANT,
    Reason.EMPTY,
}
RESTATING = {USUAL_NAMES[AddedColumn.NAME], USUAL_NAMES[AddedColumn.OUTLIER]}  # an earlier label
OVERALL = -1  # the index, after those of the clusters, of the entry for all rows
MOST_ANSWERS = 20  # different numbers in a column of answers that is profiled by level too


@dataclass(frozen=True)
class ColumnProfile:
    """What one column holds. Each array has an entry for each label, and last one for all rows."""

    name: str
    kind: str
    is_feature: bool
    is_telling: bool  # it may describe a cluster, as an identifier cannot
    missing: Floats
    mean: Floats | None = None
    median: Floats | None = None
    deviation: float = 0.0  # of all rows
    is_flag: bool = False  # every value is 0 or 1
    shares: dict[str, Floats] = field(default_factory=dict)  # of the rows that have a level


@dataclass(frozen=True)
class Profile:
    columns: list[ColumnProfile]
    weights: Floats  # of each cluster

    def table(self, numbers: Ints) -> pa.Table:
        order = np.append(numbers.argsort(), len(numbers))
        clusters = np.array([*map(str, np.sort(numbers)), "all"], object)
        lines = [line for column in self.columns for line in _lines(column)]
        names, statistics, levels, values = (np.array(a, object) for a in zip(*lines, strict=True))
        values = values.astype(np.float64)[:, order].T.ravel()
        cells = {
            "cluster": pa.array(clusters.repeat(len(lines)), pa.string()),
            "column": pa.array(np.tile(names, len(order)), pa.string()),
            "statistic": pa.array(np.tile(statistics, len(order)), pa.string()),
            "level": pa.array(levels[:, order].T.ravel(), pa.string()),
            "value": pa.array(values, mask=np.isnan(values)),
        }
        return pa.table(cells)


def profile_of(
    prepared: Prepared, labels: Labels, k: int, weights: str | None, is_full: bool
) -> Profile:
    """Profile the clusters. Unless it `is_full`, omit medians and columns that describe nothing."""
    source, names = prepared.source, Names(prepared.source.survey.names)
    features = {names.spellings_of(f.name)[0]: f for f in prepared.recipe.features}
    if prepared.recipe.metric.is_matrix:
        wanted = [name for name in names.exact if name not in features]
    else:
        wanted = list(names.exact)
    telling = {name for name in wanted if name in features or _may_tell(name, prepared, weights)}
    answers = {n for n in wanted if n == prepared.truth or n.lower() in ANSWERS} - features.keys()
    codes = set(possible_codes(source.all_contents()))
    spec = ProfileSpec(
        columns={name: features.get(name) for name in wanted if is_full or name in telling},
        answers=answers | codes,
        weights=weights if weights and weights in names else None,
        slots=k + 1,
        is_full=is_full,
        is_alone=len(source.tables) == 1,
    )
    measure, partitions = partial(measure_table, spec), prepared.dataset.partitions
    by_partition = source.tables.gather("Profiling", measure, partitions, labels)
    total = _with_all(np.sum([weights for weights, _ in by_partition], axis=0))
    columns = []
    with np.errstate(all="ignore"):  # a cluster may have no value in a column
        for index, name in enumerate(spec.columns):
            pieces = [measures[index] for _, measures in by_partition]
            columns += _pooled(spec, name, name in telling, pieces, total, source.survey.rows)
    return Profile(columns, total[:-1])


def _may_tell(name: str, prepared: Prepared, weights: str | None) -> bool:
    survey, reason = prepared.source.survey, prepared.left_out.get(name)
    if reason in DULL or name == weights or survey.indexes.get(name) is Reason.ROW_INDEX:
        return False
    is_ours = EARLIER_LABELS.fullmatch(name) or name in RESTATING
    is_unnamed = not survey.typed[name].strip()
    is_identifier = names_things(name, prepared.source.all_contents()[name])
    return name == prepared.truth or not (is_unnamed or is_identifier or (is_ours and not reason))


def _pooled(
    spec: ProfileSpec, name: str, is_telling: bool, pieces: list[Measure], total: Floats, rows: int
) -> list[ColumnProfile]:
    """Pool the partitions' measures of a column. A vector gives a profile for each value."""
    feature = spec.columns[name]
    levels = _levels(pieces, rows, feature)
    words = sum(piece.words for piece in pieces)
    known = sum(levels.values(), np.zeros(len(total)))
    shares = {level: weight / known for level, weight in levels.items()}
    is_telling = is_telling and (feature is not None or 2 * len(levels) <= rows)
    column = partial(ColumnProfile, is_feature=feature is not None, is_telling=is_telling)
    sums = [piece.sums for piece in pieces if piece.sums is not None]
    if words and (levels or len(sums) < len(pieces) or 2 * words > rows):
        known = known if levels else _with_all(sum(piece.present for piece in pieces) + 0 * total)
        kind = "category" if levels else "text"
        return [column(name, kind, missing=_missing(known, total), shares=shares)]
    by_slot = _pool(np.array(sums))
    pooled = np.concatenate([by_slot[:-1], _pool(by_slot)[None]])
    shares = shares if name in spec.answers and len(shares) <= MOST_ANSWERS else {}
    names = feature.value_names if feature and feature.size else [name]
    return [
        column(
            value_name,
            pieces[0].kind,
            missing=_missing(sums[:, WEIGHT], total),
            mean=np.where(sums[:, WEIGHT] > 0, sums[:, MEAN], np.nan),
            median=_medians(pieces, len(total)),
            deviation=float(np.sqrt(max(sums[OVERALL, SQUARES], 0) / sums[OVERALL, WEIGHT])),
            is_flag=not sums[OVERALL, NOT_FLAGS],
            shares=shares,
        )
        for value_name, sums in zip(names, pooled.swapaxes(0, 1), strict=True)
    ]


def _levels(pieces: list[Measure], rows: int, feature: Feature | None) -> dict[str, Floats]:
    """Return each level's weight by cluster, unless the levels are too many or each names a row."""
    if any(piece.levels is None for piece in pieces):
        return {}
    found: dict[str, Floats] = defaultdict(lambda: np.zeros(1))
    for piece in pieces:
        for level, weights in (piece.levels or {}).items():
            found[level] = found[level] + weights
    kept = without_marks(found)
    if feature and feature.levels:  # its own reading has left the marks out
        kept = [level for level in feature.levels if level in found]
        kept += sorted(found.keys() - set(kept))
    is_category = feature is not None or len(kept) <= min(MAX_LEVELS, rows - 1)
    return {level: _with_all(found[level]) for level in kept} if is_category else {}


def _missing(known: Floats, total: Floats) -> Floats:
    """Return the share that is missing, ignoring the rounding of sums taken in different orders."""
    return np.where(np.isclose(known, total, 1e-11, 0), 0, total - known) / total


def _with_all(by_slot: Floats) -> Floats:
    """Replace the last slot, that of the rows with no cluster, by the sum of all slots."""
    return np.append(by_slot[:-1], by_slot.sum())


def _pool(sums: Floats) -> Floats:
    """Combine weights, means and sums of squares along the first axis."""
    pooled, weights, means = sums.sum(axis=0), sums[..., WEIGHT], sums[..., MEAN]
    origin = np.take_along_axis(means, weights.argmax(axis=0)[None], axis=0)[0]
    offsets = np.where(weights > 0, means - origin, 0)
    shift = np.nan_to_num((weights * offsets).sum(axis=0) / pooled[..., WEIGHT])
    pooled[..., MEAN] = origin + shift
    pooled[..., SQUARES] += (weights * (offsets - shift) ** 2).sum(axis=0)
    return pooled


def _medians(pieces: list[Measure], count: int) -> Floats | None:
    digests = [piece.digest for piece in pieces if piece.digest]
    if not digests:
        return pieces[0].medians
    return Digest.of(*map(np.concatenate, zip(*digests, strict=True))).all_medians(count)


def _lines(column: ColumnProfile) -> list[tuple[str, str, list[str | None], Floats]]:
    """List a column's statistics. A date's is in days since 1970, and spelled out as its level."""
    blank: list[str | None] = [None] * len(column.missing)
    lines = [
        (column.name, statistic, as_dates(values) if column.kind == "date" else blank, values)
        for statistic, values in (("mean", column.mean), ("median", column.median))
        if values is not None
    ]
    lines.append((column.name, "missing", blank, column.missing))
    for level, shares in column.shares.items():
        lines.append((column.name, "share", [level] * len(blank), shares))
    return lines
