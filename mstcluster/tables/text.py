"""Columns as text, and cheap questions about them."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.errors import UserError
from mstcluster.tables.arrow_types import as_strings, is_text

FAR_DATE = "A date lies too far off to be written as text. Name an output that ends in .parquet."


def utf8_of(chunk: pa.StringArray) -> memoryview:
    """Return the bytes of all of a chunk's cells, end to end."""
    _, offsets, data = chunk.buffers()
    if not len(chunk) or data is None:
        return memoryview(b"")
    bounds = np.frombuffer(offsets, np.int32)
    return memoryview(data)[bounds[chunk.offset] : bounds[chunk.offset + len(chunk)]]


def contains_any(cells: pa.ChunkedArray, characters: str) -> bool:
    """Tell whether any cell has one of these characters, without looking at cells one by one."""
    for chunk in cells.chunks:
        data = bytes(utf8_of(chunk))
        if any(character.encode() in data for character in characters):
            return True
    return False


def spread_out(cells: pa.ChunkedArray, count: int) -> pa.ChunkedArray:
    """Take about `count` cells, in short runs from all along the column."""
    if len(cells) <= count:
        return cells
    starts = np.linspace(0, len(cells) - count // 8, 8).astype(int)
    runs = [chunk for start in starts for chunk in cells.slice(start, count // 8).chunks]
    return pa.chunked_array([pa.concat_arrays(runs)])


def as_text(column: pa.ChunkedArray, decimal: str = ".") -> pa.ChunkedArray:
    kind = column.type
    if is_text(kind):
        return as_strings(column)
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        text = column.cast(pa.string())
        return text if decimal == "." else pc.replace_substring(text, ".", decimal)
    if pa.types.is_duration(kind):
        return _iso_durations(column)
    if not pa.types.is_nested(kind) and not isinstance(kind, pa.BaseExtensionType):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # binary that is no text
            text = column.cast(pa.string())
            if pa.types.is_temporal(kind) and contains_any(text, "<"):
                return _with_infinities(text)
            if not contains_any(text, "\0"):
                return text
    try:
        return pa.chunked_array([pa.array(map(_spelled_out, column.to_pylist()), pa.string())])
    except OverflowError:
        raise UserError(FAR_DATE) from None


def _with_infinities(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spell out infinite dates, which databases store as an integer that Arrow cannot print."""
    largest = rf"^<value out of range: (-?)({2**31 - 1}|{2**63 - 1})>$"
    text = pc.replace_substring_regex(text, largest, r"\1infinity")
    if contains_any(text, "<"):
        raise UserError(FAR_DATE)
    return text


def _iso_durations(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Write durations in ISO 8601, such as `PT90.5S`. A bare count would lose its unit."""
    decimals = 3 * ("s", "ms", "us", "ns").index(column.type.unit)
    padded = pc.utf8_lpad(pc.abs(column.cast(pa.int64())).cast(pa.string()), decimals + 1, "0")
    seconds = pc.replace_substring_regex(padded, rf"^(\d+)(\d{{{decimals}}})$", r"\1.\2")
    sign = pc.if_else(pc.less(column.cast(pa.int64()), 0), "-PT", "PT")
    trimmed = pc.utf8_rtrim(pc.utf8_rtrim(seconds, "0"), ".")
    return pc.binary_join_element_wise(sign, trimmed, "S", "")


def _spelled_out(value: Any) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, default=_spelled_out, ensure_ascii=False)
    if isinstance(value, bytes):
        return f"0x{value.hex()}"
    return None if value is None else str(value)
