"""A caller's frame or array as a table.

It is copied, so the caller may go on changing it. Arrow's memory is immutable, and so is shared.
"""

import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from mstcluster.errors import UserError
from mstcluster.reasons import Reason
from mstcluster.settings.inputs import Reading
from mstcluster.tables.arrow_types import value_type, with_plain_types
from mstcluster.tables.header import require_width
from mstcluster.tables.table import Table, refuse_text_options
from mstcluster.threads import in_threads, spans

NAME = "the data"


def table_from(data: Any, reading: Reading) -> Table:
    refuse_text_options(reading, NAME)
    if is_pandas(data):
        cells, index = _from_frame(data if data.ndim == 2 else data.to_frame())
        return replace(_table(cells, reading), indexes=dict.fromkeys(index, Reason.ROW_INDEX))
    if isinstance(data, dict) or hasattr(data, "__arrow_c_stream__"):
        return _table(_from_columns(data), reading)
    if hasattr(data, "collect"):
        raise UserError("`data` is a lazy table. Give the result of its collect().")
    return replace(_table(_from_array(data), reading), is_array=True)


def is_pandas(data: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame | pandas.Series)


def _table(cells: pa.Table, reading: Reading) -> Table:
    require_width(cells.num_columns, NAME)
    return Table(with_plain_types(cells), NAME, lambda row: f"row {row:,}", reading)


def _from_frame(frame: Any) -> tuple[pa.Table, list[str]]:
    """Convert a frame. A named index becomes columns, whose names are returned too."""
    names = list(map(_column_name, frame.columns))
    columns = in_threads(lambda n: _from_series(frame.iloc[:, n]), range(len(names)))
    index = {
        _column_name(name): _from_series(frame.index.get_level_values(level).to_series())
        for level, name in enumerate(frame.index.names)
        if name is not None and _column_name(name) not in names
    }
    return pa.table([*columns, *index.values()], names=[*names, *index]), list(index)


def _column_name(label: Any) -> str:
    return " ".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _from_series(series: Any) -> pa.Array:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        return pa.array(_numbers(series.to_numpy()).copy())
    with suppress(pa.ArrowException, TypeError, OverflowError):  # objects of several types
        cells = pa.array(series.sparse.to_dense() if hasattr(series, "sparse") else series.copy())
        if not isinstance(value_type(cells.type), pa.ExtensionType):  # periods and intervals
            return cells
    return pa.array(list(map(str, series)), pa.large_string(), mask=series.isna().to_numpy())


def _from_columns(data: Any) -> pa.Table:
    try:
        if isinstance(data, dict):
            data = {str(name): pa.array(column, from_pandas=True) for name, column in data.items()}
            return pa.table({name: pa.concat_arrays([column]) for name, column in data.items()})
        return pa.table(data)
    except (pa.ArrowException, TypeError) as error:
        fix = "Give columns of equal length, each of one type that Arrow has."
        raise UserError(f"`data` is not a table ({error}). {fix}") from None


def _from_array(data: Any) -> pa.Table:
    """Convert an array, naming its columns 0, 1, ... as pandas would."""
    try:
        array = _numbers(data.filled(np.nan) if np.ma.is_masked(data) else np.asarray(data))
    except (ValueError, TypeError) as error:
        raise UserError(f"`data` is not a table or an array of numbers ({error}).") from None
    if array.ndim not in (1, 2):
        raise UserError(f"`data` has {array.ndim} dimensions. Give rows and columns.")
    rows = array[:, None] if array.ndim == 1 else array
    columns = np.empty(rows.shape[::-1], rows.dtype)
    blocks = spans(len(rows), max((1 << 16) // max(len(columns), 1), 256))
    in_threads(lambda span: np.copyto(columns[:, span], rows[span].T), blocks)
    return pa.table({str(index): column for index, column in enumerate(columns)})


def _numbers(array: np.ndarray) -> np.ndarray:
    """Convert an array to a numeric type and a byte order that Arrow has."""
    if array.dtype.kind in "cmM":
        raise ValueError(f"it holds {array.dtype}")
    is_native = array.dtype.kind in "iuf" and array.dtype.isnative and array.dtype.itemsize <= 8
    return array if is_native else array.astype(np.float64)
