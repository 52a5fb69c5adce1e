"""Bringing the model files of earlier releases up to the present format."""

from typing import Any


def from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """It had no caps, and a column's kind followed from its other keys."""
    columns = [
        {"kind": "category" if column["levels"] else "vector" if column["size"] else "number"}
        | column
        for column in document["columns"]
    ]
    uncapped = [None] * len(document["shift"])
    return document | {"columns": columns, "low": uncapped, "high": uncapped}
