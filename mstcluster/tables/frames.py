"""A caller's frame or array as a table. It is copied, so the caller may go on changing it."""

import sys
from typing import Any

import numpy as np
import pyarrow as pa

from mstcluster.errors import UserError
from mstcluster.settings.inputs import Reading
from mstcluster.tables.arrow_types import with_plain_types
from mstcluster.tables.header import require_width
from mstcluster.tables.table import Table, refuse_text_options
from mstcluster.threads import in_threads, spans

NAME = "the data"


def table_from(data: Any, reading: Reading) -> Table:
    refuse_text_options(reading, NAME)
    if is_pandas(data):
        frame = data if data.ndim == 2 else data.to_frame()
        columns = in_threads(lambda n: _from_series(frame.iloc[:, n]), range(frame.shape[1]))
        cells = pa.table(columns, names=list(map(_column_name, frame.columns)))
    elif isinstance(data, dict) or hasattr(data, "__arrow_c_stream__"):
        cells = _from_columns(data)
    else:
        return _table(_from_array(data), reading, is_array=True)
    return _table(cells, reading, is_array=False)


def is_pandas(data: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame | pandas.Series)


def _table(cells: pa.Table, reading: Reading, is_array: bool) -> Table:
    require_width(cells.num_columns, NAME)
    cells = with_plain_types(cells)
    return Table(cells, NAME, lambda row: f"row {row:,}", reading, is_array=is_array)


def _column_name(label: Any) -> str:
    return " ".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _from_series(series: Any) -> pa.Array:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        return pa.array(_numbers(series.to_numpy()).copy())
    try:
        return pa.array(series.sparse.to_dense() if hasattr(series, "sparse") else series.copy())
    except (pa.ArrowException, TypeError, OverflowError):  # objects of several types
        return pa.array(series.astype(str), mask=series.isna().to_numpy())


def _from_columns(data: Any) -> pa.Table:
    try:
        if isinstance(data, dict):
            data = {str(name): pa.array(column, from_pandas=True) for name, column in data.items()}
            return pa.table({name: pa.concat_arrays([column]) for name, column in data.items()})
        return pa.table(data)
    except (pa.ArrowException, TypeError) as error:
        raise UserError(f"`data` is not a table ({error}). Give columns of equal length.") from None


def _from_array(data: Any) -> pa.Table:
    """Its columns are named 0, 1, ..., as pandas would name them."""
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
    return pa.table({str(place): column for place, column in enumerate(columns)})


def _numbers(array: np.ndarray) -> np.ndarray:
    """In a type and byte order that Arrow has."""
    if array.dtype.kind in "cmM":
        raise ValueError(f"it holds {array.dtype}")
    is_native = array.dtype.kind in "iuf" and array.dtype.isnative and array.dtype.itemsize <= 8
    return array if is_native else array.astype(np.float64)
