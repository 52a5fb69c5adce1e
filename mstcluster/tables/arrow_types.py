"""Arrow has several types for one kind of cell. Its functions know only some of them."""

from functools import partial

import pyarrow as pa

STRING_BYTES = 1 << 30  # an array of plain strings holds twice this at most


def is_text(kind: pa.DataType) -> bool:
    kind = value_type(kind)
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def is_coded_numbers(kind: pa.DataType) -> bool:
    """Tell whether the type declares numbers to be a category, as pandas' Categorical does."""
    values = value_type(kind)
    return values != kind and (pa.types.is_integer(values) or pa.types.is_floating(values))


def value_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def with_plain_types(cells: pa.Table) -> pa.Table:
    """Convert string and binary views to the plain types that they are views of."""
    for index, field in enumerate(cells.schema):
        if (kind := _without_views(field.type)) != field.type:
            cells = cells.set_column(index, field.with_type(kind), _recast(cells[index], kind))
    return cells


def as_strings(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Convert text of any type to plain strings, in chunks small enough for their offsets."""
    if pa.types.is_string(column.type):
        return column
    pieces = [piece for chunk in column.chunks for piece in _halved(chunk.cast(pa.large_string()))]
    return pa.chunked_array([piece.cast(pa.string()) for piece in pieces], pa.string())


def _halved(chunk: pa.Array) -> list[pa.Array]:
    if chunk.get_total_buffer_size() <= STRING_BYTES:
        return [chunk]
    if chunk.nbytes <= STRING_BYTES or len(chunk) == 1:
        return [pa.concat_arrays([chunk])]  # a copy, whose offsets start from zero
    return _halved(chunk[: len(chunk) // 2]) + _halved(chunk[len(chunk) // 2 :])


def _without_views(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _without_views(kind.value_type), kind.ordered)
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind


def _recast(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    if not pa.types.is_dictionary(kind):
        return column.cast(kind)
    coded = partial(pa.DictionaryArray.from_arrays, ordered=kind.ordered)
    chunks = [coded(c.indices, c.dictionary.cast(kind.value_type)) for c in column.chunks]
    return pa.chunked_array(chunks, kind)
