"""The report of `compare`."""

from typing import Any

import pandas as pd
from rich.console import Console

from mstcluster.errors import listed
from mstcluster.report.overview import input_facts, input_json, show_title
from mstcluster.report.terminal import grid, number, plain, show, show_command, show_facts
from mstcluster.workflows.compare import Comparison

HEADINGS = {
    "sse": "SSE",
    "total_distance": "distance",
    "silhouette": "silh.",
    "ari": "ARI",
    "iterations": "iter.",
    "distance_evaluations": "dists",
    "seconds": "secs",
}
CRITERIA = {
    "sse": "lowest SSE",
    "total_distance": "lowest total distance",
    "silhouette": "highest silhouette",
    "ari": "best agreement with the truth",
    "seconds": "shortest time",
}


def summary(console: Console, result: Comparison, next_command: str) -> None:
    show_title(console, f"{len(result.table)} methods at K = {result.k} on", result.loaded)
    show_facts(console, input_facts(result.loaded))
    error = result.error_score
    scores = [s for s in result.best if s == error or s not in ("sse", "total_distance")]
    table = grid(["method", *(HEADINGS[score] for score in scores)], left=[0])
    notes = []
    for row in result.table.to_dict("records"):
        name = row["method"]
        if not pd.isna(row["error"]):
            table.add_row(plain(name), "not run")
            notes.append(("Not run", f"{name}: {row['error']}"))
            continue
        marks = [name in result.best[score] for score in scores]
        cells = [
            plain("*" * m + _spelled(s, row[s]), "bold green" * m)
            for s, m in zip(scores, marks, strict=True)
        ]
        table.add_row(plain(_short(name)), *cells)
        if row["runs"] > 1:
            table.add_row(
                f"  best of {row['runs']:.0f}",
                _spelled(error, row[f"{error}_min"]),
                style="dim",
            )
            table.add_row("  worst", _spelled(error, row[f"{error}_max"]), style="dim")
        if row["k"] != result.k:
            notes.append(
                (
                    "Other K",
                    f"{name} found {row['k']:,.0f} clusters, so its error does not compete.",
                )
            )
    show(console, table)
    key = "* best, or tied for it. Random methods show their mean."
    key += " Distances measured (dists) and seconds include seeding."
    key += " Silhouettes are estimates." * bool(result.silhouette_is_estimate)
    show_facts(console, [("Key", key), *notes, ("Winner", _verdict(result))])
    show_command(console, "Next:", next_command)


def document(result: Comparison, next_command: str) -> dict[str, Any]:
    return input_json(result.loaded) | {
        "k": result.k,
        "methods": [{"ari": None} | row for row in result.table.to_dict("records")],
        "best": result.best,
        "criterion": result.criterion,
        "winners": [method.name for method in result.winners],
        "command": next_command,
    }


def _verdict(result: Comparison) -> str:
    names, why = [method.name for method in result.winners], CRITERIA[result.criterion]
    return (
        f"{names[0]}, with the {why}."
        if len(names) == 1
        else f"A tie for the {why}: {listed(names)}."
    )


def _short(name: str) -> str:
    return name.replace("variance-distance:variance-distance", "variance-distance")


def _spelled(score: str, value: float) -> str:
    if pd.isna(value):
        return "-"
    if score == "distance_evaluations":
        power = min((len(f"{value:.0f}") - 1) // 3, 4)
        return f"{value / 1000**power:.3g}{['', 'k', 'M', 'G', 'T'][power]}"
    if score == "iterations":
        return f"{value:.0f}"
    if score in ("sse", "total_distance"):
        return number(value, 5) if value < 1e8 else f"{value:.4e}"
    return f"{value:.3f}"
