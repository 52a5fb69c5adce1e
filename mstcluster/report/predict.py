"""The reports of `predict` and `check`."""

from typing import Any

from rich.console import Console

from mstcluster.report.centers import MOST_CLUSTERS
from mstcluster.report.checks import checks_json, show_checks
from mstcluster.report.overview import input_facts, input_json, show_title
from mstcluster.report.terminal import grid, percent, show, show_facts
from mstcluster.workflows.gates import Check
from mstcluster.workflows.predict import Prediction


def summary(console: Console, prediction: Prediction, checks: list[Check]) -> None:
    failed = sum(not check.passed for check in checks)
    verdict = f"{failed} of {len(checks)} checks failed on" if failed else "Every check passed on"
    show_title(console, verdict if checks else "Labelled", prediction.loaded)
    show_facts(console, input_facts(prediction.loaded))
    table, clusters = grid(["cluster", "rows", "share", "in the model"]), _clusters(prediction)
    for entry in clusters[:MOST_CLUSTERS]:
        table.add_row(
            str(entry["cluster"]),
            f"{entry['size']:,}",
            percent(entry["share"]),
            percent(entry["model_share"]),
        )
    show(console, table)
    if len(clusters) > MOST_CLUSTERS:
        console.print(f"and {len(clusters) - MOST_CLUSTERS:,} more, which --json lists")
    if checks:
        show_checks(console, checks, percent)


def document(prediction: Prediction, checks: list[Check]) -> dict[str, Any]:
    clusters = {"k": len(prediction.sizes), "clusters": _clusters(prediction)}
    return input_json(prediction.loaded) | (checks_json(checks) if checks else {}) | clusters


def _clusters(prediction: Prediction) -> list[dict[str, Any]]:
    model, sizes = prediction.model, prediction.sizes
    return [
        {
            "cluster": model.numbers[n],
            "size": sizes[n],
            "share": sizes[n] / max(sizes.sum(), 1),
            "model_share": model.shares[n],
        }
        for n in model.numbers.argsort()
    ]
