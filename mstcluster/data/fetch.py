"""A few rows of the input, read again as they are in the cells."""

from functools import partial

import numpy as np

from mstcluster.arrays import Floats, Ints
from mstcluster.data.survey import Input
from mstcluster.features.encode import encode
from mstcluster.features.feature import FeatureSet, value_names
from mstcluster.points.partition import RowNumbers
from mstcluster.tables.table import Table
from mstcluster.tables.text import as_text


def values_at(source: Input, features: FeatureSet, rows: Ints) -> Floats:
    """Return the features of these rows as the cells have them: not logged, filled or capped."""
    fetch = partial(_values, np.sort(rows), features)
    found = np.concatenate(source.tables.gather("Fetching rows", fetch, source.rows))
    return found[rows.argsort().argsort()]


def texts_at(source: Input, name: str, rows: Ints) -> list[str]:
    fetch = partial(_texts, np.sort(rows), name)
    pieces = source.tables.gather("Fetching rows", fetch, source.rows)
    found = [(text or "").strip() for piece in pieces for text in piece]
    return [found[index] for index in rows.argsort().argsort()]


def _values(rows: Ints, features: FeatureSet, table: Table, held: RowNumbers) -> Floats:
    if not len(here := held.indices_of(rows)):
        return np.empty((0, len(value_names(features))))
    return encode(table, features, here)[0]


def _texts(rows: Ints, name: str, table: Table, held: RowNumbers) -> list[str | None]:
    return as_text(table.column(name).take(held.indices_of(rows))).to_pylist()
