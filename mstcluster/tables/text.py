"""Cheap questions about columns of text."""

import numpy as np
import pyarrow as pa


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return (
        pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)
    )


def utf8_of(chunk: pa.StringArray) -> memoryview:
    """All of a chunk's cells, end to end."""
    _, offsets, data = chunk.buffers()
    if not len(chunk) or data is None:
        return memoryview(b"")
    bounds = np.frombuffer(offsets, np.int32)
    return memoryview(data)[bounds[chunk.offset] : bounds[chunk.offset + len(chunk)]]


def contains_any(cells: pa.ChunkedArray, characters: str) -> bool:
    """Whether any cell has one of these characters, without looking at cells one by one."""
    for chunk in cells.chunks:
        data = bytes(utf8_of(chunk))
        if any(character.encode() in data for character in characters):
            return True
    return False


def spread_out(cells: pa.ChunkedArray, count: int) -> pa.ChunkedArray:
    """About `count` cells, in short runs from all along the column."""
    if len(cells) <= count:
        return cells
    starts = np.linspace(0, len(cells) - count // 8, 8).astype(int)
    runs = [chunk for start in starts for chunk in cells.slice(start, count // 8).chunks]
    return pa.chunked_array([pa.concat_arrays(runs)])
