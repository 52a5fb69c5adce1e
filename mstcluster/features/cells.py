"""Columns read as something other than one number: levels of a category, or vectors."""

import pyarrow as pa
import pyarrow.compute as pc

from mstcluster.tables.text import contains_any, is_text
from mstcluster.tables.write import as_text


def levels_of(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Trimmed text, null where blank. `NA` is a level: it may be Namibia."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    text = pc.utf8_trim_whitespace(as_text(column))
    if contains_any(text, "."):  # pandas writes 1 as 1.0 once its column has a gap
        text = pc.replace_substring_regex(text, r"^(-?\d+)\.0$", r"\1")
    if pc.any(is_flag := pc.is_in(text, pa.array(["True", "TRUE", "False", "FALSE"]))).as_py():
        text = pc.if_else(is_flag, pc.ascii_lower(text), text)
    return pc.if_else(pc.equal(text, ""), None, text)


def vectors_of(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Lists of numbers, from a list column or from text such as `[0.1, 0.2]`."""
    kind = column.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        numeric = pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type)
        return column if numeric else None
    if not is_text(kind) or not any(cell and cell[0] == "[" for cell in column[:20].to_pylist()):
        return None
    items = pc.split_pattern_regex(pc.utf8_trim(levels_of(column), "[] "), r"\s*,\s*|\s+")
    try:
        return items.cast(pa.large_list(pa.float64()))
    except pa.ArrowInvalid:
        return None
