"""A column read as vectors: lists of numbers, Spark's vectors, or either printed as text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.settings.limits import MAX_FEATURES
from mstcluster.tables.arrow_types import as_strings, is_text

OPENING = re.compile(r"\s*((array\()?[\[{]\s*-?[\d.]|\(\d+,\s*\[)")
WRAPPING = r"^\s*(array\()?[\[{]\s*|\s*[\]}](,\s*dtype=\w+)?\)?\s*$"
SPARSE = r"^\s*\((?P<size>\d+),\s*(?P<indices>\[[^\]]*\]),\s*(?P<values>\[[^\]]*\])\)\s*$"
SPARK_FIELDS = ["type", "size", "indices", "values"]
LISTS = pa.large_list(pa.float64())


def vectors_of(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    kind = column.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        numeric = pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type)
        return column if numeric else None
    try:
        if pa.types.is_struct(kind) and [field.name for field in kind] == SPARK_FIELDS:
            return _dense(*(pc.struct_field(column, [name]) for name in SPARK_FIELDS[1:]))
        if is_text(kind) and any(map(OPENING.match, _first_cells(column))):
            return _from_text(as_strings(column))
    except (pa.ArrowException, IndexError, ValueError):
        return None
    return None


def is_abbreviated(column: pa.ChunkedArray) -> bool:
    """Tell whether the cells are vectors that NumPy printed with `...` for their middle."""
    cells = _first_cells(column) if is_text(column.type) else []
    return any(OPENING.match(cell) and "..." in cell for cell in cells)


def _first_cells(column: pa.ChunkedArray) -> list[str]:
    start = pc.index(column.is_valid(), True).as_py() if column.null_count else 0
    return list(filter(None, column.slice(max(start, 0), 20).to_pylist()))


def _from_text(text: pa.ChunkedArray) -> pa.ChunkedArray:
    sparse = pc.extract_regex(text, SPARSE)
    if sparse.null_count == len(sparse):
        return _lists(text)
    size, indices, values = (pc.struct_field(sparse, [name]) for name in SPARK_FIELDS[1:])
    return _dense(size.cast(pa.int64()), _lists(indices), _lists(pc.coalesce(values, text)))


def _lists(text: pa.ChunkedArray) -> pa.ChunkedArray:
    inside = pc.replace_substring_regex(text, WRAPPING, "")
    is_empty = pc.is_in(pc.utf8_trim_whitespace(inside), pa.array(["", "NA"]))
    inside = pc.if_else(is_empty, None, inside)
    return pc.split_pattern_regex(inside, r"\s*,\s*|\s+").cast(LISTS)


def _dense(
    size: pa.ChunkedArray, indices: pa.ChunkedArray, values: pa.ChunkedArray
) -> pa.ChunkedArray:
    """Make plain lists. A row that has a size is sparse: its values stand at its indices."""
    is_sparse, counts = size.is_valid().to_numpy(), _lengths(values)
    lengths = np.where(is_sparse, size.fill_null(0).to_numpy(), counts)
    if lengths.max(initial=0) > MAX_FEATURES:
        raise ValueError
    rows = np.repeat(np.arange(len(counts)), counts)
    columns = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    columns[is_sparse[rows]] = pc.list_flatten(indices.filter(is_sparse)).to_numpy()
    if ((columns < 0) | (columns >= lengths[rows])).any():
        raise IndexError
    offsets, flat = np.append(0, np.cumsum(lengths)), np.zeros(lengths.sum())
    flat[offsets[rows] + columns] = pc.list_flatten(values).to_numpy()
    return pa.chunked_array([pa.LargeListArray.from_arrays(offsets, flat)])


def _lengths(lists: pa.ChunkedArray) -> np.ndarray:
    return pc.list_value_length(lists).fill_null(0).to_numpy()
