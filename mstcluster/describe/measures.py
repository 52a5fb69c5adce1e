"""One pass over a table that measures each of its columns in each cluster.

A row's *slot* is its label, or K if it has none. The measures of partitions are pooled afterwards.
"""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa

from mstcluster.arrays import Floats, Ints, sum_by
from mstcluster.describe.digest import Digest
from mstcluster.features.encode import block_of, read_feature
from mstcluster.features.feature import Feature
from mstcluster.features.levels import Vocabulary, few_levels
from mstcluster.features.times import ISO, dates_by_pattern, days_of, seconds_of
from mstcluster.kernels.jit import kernel
from mstcluster.points.partition import Partition
from mstcluster.settings.limits import MAX_LEVELS
from mstcluster.tables.arrow_types import is_coded_numbers
from mstcluster.tables.numbers import is_missing
from mstcluster.tables.table import Table
from mstcluster.threads import in_threads, spans

WEIGHT, MEAN, SQUARES, NOT_FLAGS = range(4)  # SQUARES are of the offsets from the mean


@dataclass(frozen=True)
class ProfileSpec:
    """Which columns a profile measures, and how thoroughly."""

    columns: dict[str, Feature | None]  # a column that is no feature is read as what it holds
    answers: set[str]  # which have levels even if they are numbers
    weights: str | None
    slots: int
    is_full: bool  # with medians, and with the dates that are no features
    is_alone: bool  # the only partition


@dataclass(frozen=True)
class Measure:
    kind: str = "text"
    sums: Floats | None = None  # (slots, values, 4), if it has numbers
    medians: Floats | None = None  # if it is the only partition
    digest: Digest | None = None  # if not
    words: int = 0  # cells that are neither numbers nor missing
    levels: dict[str, Floats] | None = None  # their weight by slot, if there are few
    present: Floats = field(default_factory=lambda: np.zeros(1))  # the weight of cells not blank


def measure_table(
    spec: ProfileSpec, table: Table, partition: Partition, labels: Ints
) -> tuple[Floats, list[Measure]]:
    """Return the weight of the rows in each slot, and a measure of each column."""
    slots = labels
    if len(labels) < table.rows:
        slots = np.full(table.rows, spec.slots - 1)
        slots[partition.kept] = labels
    weights = np.ones(table.rows)
    if spec.weights and (given := table.numbers(spec.weights).values) is not None:
        weights = np.nan_to_num(np.asarray(given.to_numpy(), np.float64), posinf=0).clip(min=0)
    if table.blank is not None:
        weights[table.blank] = 0
    measure = partial(_measure, spec, table, slots, weights)
    return sum_by(slots, weights, spec.slots), in_threads(measure, list(spec.columns), table.rows)


def _measure(spec: ProfileSpec, table: Table, slots: Ints, weights: Floats, name: str) -> Measure:
    feature, found = spec.columns[name], Measure()
    is_coded = feature is not None and feature.kind in ("category", "ordinal")
    if not is_coded:
        values, feature, words = _numbers(spec, table, name, feature)
        found = Measure(feature.kind, words=words)
        if values is not None:
            found = _with_numbers(found, spec, values, feature, slots, weights)
    # Another partition may have the words that make these numbers a category.
    may_be_words = found.words or not (spec.is_alone or spec.columns[name] or not table.dialect)
    if not (is_coded or may_be_words or name in spec.answers):
        return found
    column, na = table.column(name), table.reading.missing_texts
    is_plain = not (pa.types.is_nested(column.type) or pa.types.is_binary(column.type))
    levels = few_levels(column, na, MAX_LEVELS) if is_plain else None
    if levels is None:
        present = sum_by(slots, weights * column.is_valid().to_numpy(), spec.slots)
        return replace(found, present=present, words=found.words or is_coded)
    if feature and is_coded:
        levels = Vocabulary.of(feature, na).respelled(levels)
    elif not found.words and name in spec.answers:  # among numbers, `?` too is a gap
        levels = levels.renamed([None if is_missing(text) else text for text in levels.names])
    width = len(levels.names) + 1
    cells = sum_by(slots * width + levels.codes + 1, weights, spec.slots * width).reshape(-1, width)
    by_level = dict(zip(levels.names, cells.T[1:], strict=True))
    present = cells[:, 1:].sum(axis=1)
    return replace(found, levels=by_level, present=present, words=found.words or is_coded)


def _numbers(
    spec: ProfileSpec, table: Table, name: str, feature: Feature | None
) -> tuple[pa.ChunkedArray | None, Feature, int]:
    """Read a column as numbers if it can be. Also return their kind, and the count of words."""
    if feature:
        return read_feature(table, name, feature), feature, 0
    column = table.column(name)
    if is_coded_numbers(column.type):
        return None, Feature(name), table.rows
    numbers = table.numbers(name)
    na = table.reading.missing_texts
    if numbers.values is not None and not numbers.ambiguous and 2 * numbers.words <= table.rows:
        return numbers.values, Feature(name), numbers.words
    if spec.is_full and ISO in dates_by_pattern(column[:200], na):
        days, odd_row = days_of(column, ISO, na)
        if odd_row < 0:
            return days, Feature(name, "date"), 0
    if pa.types.is_duration(column.type):
        return seconds_of(column, na)[0], Feature(name, "duration"), 0
    return None, Feature(name), table.rows


def _with_numbers(
    found: Measure,
    spec: ProfileSpec,
    values: pa.ChunkedArray,
    feature: Feature,
    slots: Ints,
    weights: Floats,
) -> Measure:
    sums = np.zeros((spec.slots, feature.width, 4))
    origins = np.zeros((spec.slots, feature.width))
    for span in spans(len(slots), (1 << 17) // feature.width):
        block = np.array(block_of(values[span], feature).T, np.float64, order="C")
        _add_values(block, weights[span], slots[span], origins, sums)
    with np.errstate(all="ignore"):
        offsets = np.nan_to_num(sums[..., MEAN] / sums[..., WEIGHT])
        sums[..., SQUARES] -= offsets * sums[..., MEAN]
    sums[..., MEAN] = origins + offsets
    if not spec.is_full or feature.size:
        return replace(found, sums=sums)
    digest = Digest.of(slots, block_of(values, feature)[0], weights)
    if spec.is_alone:
        return replace(found, sums=sums, medians=digest.all_medians(spec.slots))
    return replace(found, sums=sums, digest=digest.thinned())


@kernel
def _add_values(
    values: Floats, weights: Floats, slots: Ints, origins: Floats, sums: Floats
) -> None:
    """Add rows to their slots' sums, as offsets from a first value so that no digits are lost."""
    for row in range(len(values)):
        slot, weight = slots[row], weights[row]
        for column in range(values.shape[1] if weight else 0):
            value = values[row, column]
            if value == value:
                if sums[slot, column, WEIGHT] == 0:
                    origins[slot, column] = value
                offset = value - origins[slot, column]
                sums[slot, column, WEIGHT] += weight
                sums[slot, column, MEAN] += weight * offset
                sums[slot, column, SQUARES] += weight * offset * offset
                sums[slot, column, NOT_FLAGS] += value * (value - 1) != 0
