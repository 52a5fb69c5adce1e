"""Bringing the model files of earlier releases up to the present format."""

from typing import Any


def from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """It had no caps, groups, names or distributions. A column's kind followed from its keys."""
    columns = [
        {"kind": "category" if column["levels"] else "vector" if column["size"] else "number"}
        | column
        for column in document["columns"]
    ]
    uncapped = [None] * len(document["shift"])
    unknown = dict.fromkeys(["name", "price", "stability"])
    return document | {
        "columns": columns,
        "low": uncapped,
        "high": uncapped,
        "na": [],
        "by": [],
        "outlier_share": 0.01,  # which its cut-offs were set to leave out
        "distributions": None,
        "singles": None,
        "clusters": [unknown | cluster for cluster in document["clusters"]],
    }
