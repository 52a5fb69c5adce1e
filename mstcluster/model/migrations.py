"""Bringing the model files of earlier releases up to the present format."""

from typing import Any


def from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """Add what format 1 lacked: caps, groups, names, distributions and each column's kind."""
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


def from_format_2(document: dict[str, Any]) -> dict[str, Any]:
    """Add what format 2 lacked: the options of the fit, and the gaps of each feature."""
    groups = [group | _gaps_by_feature(group) for group in document.get("groups", ())]
    fits = {"groups": groups} if document["by"] else _gaps_by_feature(document)
    algorithm = str((groups[0] if document["by"] else document)["method"]).split(":")[0]
    return document | fits | {"fitting": {"algorithm": algorithm}, "ungrouped_share": 0}


def _gaps_by_feature(fit: dict[str, Any]) -> dict[str, list[float]]:
    """Work out each feature's gaps from its count of values, or assume the most if it has none."""
    most, known = fit["missing_share"], dict(fit["distributions"] or {})
    was_skipped = fit["missing"] == "skip" and most < 1
    rows = max(fit["rows"], 1) / (1 - most if was_skipped else 1)
    counts = [known[c["name"]]["count"] if c["name"] in known else 0 for c in fit["columns"]]
    return {"missing_by_feature": [min(max(1 - count / rows, 0), most) for count in counts]}


MIGRATIONS = from_format_1, from_format_2  # each gives the next format
