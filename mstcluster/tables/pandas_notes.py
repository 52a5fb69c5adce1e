"""The notes that pandas leaves in a Parquet file, kept true as the table changes."""

import json
from typing import Any

import numpy as np
import pyarrow as pa

Notes = dict[str, Any]


def with_index_columns(cells: pa.Table, first_row: int) -> tuple[pa.Table, list[str]]:
    """Give a named range index a column. Return the table and the names of its index columns."""
    try:
        notes = _notes(cells.schema)
        for n, index in enumerate(notes.get("index_columns", [])):
            if isinstance(index, dict) and index["name"] not in (None, *cells.column_names):
                name = str(index["name"])
                rows = np.arange(first_row, first_row + cells.num_rows)
                cells = cells.append_column(name, pa.array(index["start"] + index["step"] * rows))
                notes["index_columns"][n] = name
                notes["columns"].append(_plain({"name": name, "field_name": name}))
        for n, column in enumerate(notes.get("columns", [])):
            if column["numpy_type"].endswith(">[pyarrow]"):  # pandas cannot read this name back
                notes["columns"][n] = _plain(column)
        # Our columns' names are text, so the names can no longer all be numbers or tuples.
        if [level["pandas_type"] for level in notes.get("column_indexes", [])] != ["unicode"]:
            notes = notes and notes | {"column_indexes": []}
        names = [index for index in notes.get("index_columns", []) if isinstance(index, str)]
        return cells.replace_schema_metadata(_metadata(cells.schema, notes)), names
    except (ValueError, LookupError, TypeError, AttributeError):  # damaged, so they are dropped
        return cells.replace_schema_metadata(_metadata(cells.schema, {})), []


def joined_metadata(schema: pa.Schema, retyped: set[str]) -> dict[bytes, bytes] | None:
    """Return the metadata for joined parts, in which the `retyped` columns have changed type."""
    if notes := _notes(schema):
        indexes = notes.get("index_columns", [])
        notes["index_columns"] = [index for index in indexes if isinstance(index, str)]
        notes["columns"] = [
            _plain(column) if column.get("field_name") in retyped else column
            for column in notes.get("columns", [])
        ]
    return _metadata(schema, notes)


def _plain(column: Notes) -> Notes:
    """Blank a column's note, so that pandas goes by the column's own type."""
    return column | {"pandas_type": "object", "numpy_type": "object", "metadata": None}


def _notes(schema: pa.Schema) -> Notes:
    return schema.pandas_metadata or {}


def _metadata(schema: pa.Schema, notes: Notes) -> dict[bytes, bytes] | None:
    others = {key: value for key, value in (schema.metadata or {}).items() if key != b"pandas"}
    return (others | {b"pandas": json.dumps(notes).encode()} if notes else others) or None
