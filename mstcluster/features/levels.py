"""A column read as the levels of a category."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.arrays import Ints
from mstcluster.tables.arrow_types import is_text
from mstcluster.tables.text import as_text

FLAGS = {"yes": "true", "y": "true", "t": "true", "no": "false", "n": "false", "f": "false"}


class Levels(NamedTuple):
    names: pa.StringArray
    codes: Ints  # for each row: its place among the names, or -1 where it is blank


def levels_of(column: pa.ChunkedArray, na: tuple[str, ...] = ()) -> Levels:
    """Trimmed text. `NA` is a level unless the user says otherwise: it may be Namibia."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    is_cheap = pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)
    coded = (column if is_cheap else as_text(column)).dictionary_encode()
    if not coded.num_chunks:
        return Levels(pa.array([], pa.string()), np.empty(0, np.int64))
    tidy = _tidy(coded.chunks[-1].dictionary.cast(pa.string()), na).dictionary_encode()
    places = np.append(tidy.indices.fill_null(-1).to_numpy(), -1).astype(np.int64)
    raw = np.concatenate([chunk.indices.fill_null(-1).to_numpy() for chunk in coded.chunks])
    return Levels(tidy.dictionary, places[raw])


def few_levels(column: pa.ChunkedArray, na: tuple[str, ...], most: int) -> Levels | None:
    """None if there are more than `most`, which the first rows usually show."""
    if len(column) > 50 * most and len(levels_of(column[: 20 * most], na).names) > most:
        return None
    levels = levels_of(column, na)
    return levels if len(levels.names) <= most else None


def can_have_levels(kind: pa.DataType) -> bool:
    return is_text(kind) or pa.types.is_boolean(kind) or pa.types.is_dictionary(kind)


def flags_for(levels: tuple[str, ...]) -> dict[str, str]:
    """Databases load a column of yes and no as true and false, which must find those levels."""
    flags = {level: FLAGS.get(level.lower(), "") for level in levels}
    return flags if sorted(flags.values()) == ["false", "true"] else {}


def _tidy(names: pa.StringArray, na: tuple[str, ...]) -> pa.StringArray:
    """pandas writes 1 as 1.0 once its column has a gap, and each program has its own `true`."""
    text = pc.replace_substring_regex(pc.utf8_trim_whitespace(names), r"^(-?\d+)\.0$", r"\1")
    is_flag = pc.is_in(text, pa.array(["True", "TRUE", "False", "FALSE"]))
    text = pc.if_else(is_flag, pc.ascii_lower(text), text)
    return pc.if_else(pc.is_in(text, pa.array(["", *na])), None, text)
