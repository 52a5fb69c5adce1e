"""The report of `elbow`."""

from typing import Any

import numpy as np
from rich.console import Console
from rich.text import Text

from mstcluster.report.overview import input_facts, input_json, sampling, show_title
from mstcluster.report.terminal import grid, number, percent, show, show_command, show_facts
from mstcluster.workflows.elbow import SILHOUETTE_ROWS, Elbow

HEIGHT = 12


def summary(console: Console, result: Elbow, next_command: str) -> None:
    verdict, curve = result.verdict, result.curve
    show_title(console, f"K from {curve['k'].min()} to {curve['k'].max()} on", result.loaded)
    estimates = "silhouettes are estimates" * (len(result.sample) > SILHOUETTE_ROWS)
    sample = "; ".join(filter(None, [sampling(result.sample, "the curve is estimated"), estimates]))
    show_facts(console, [*input_facts(result.loaded), ("Sample", sample)])
    show(console, _chart(result, min(console.width, 100) - 14))
    table = grid(["K", "SSE", "drop", "Calinski-Harabasz", "silhouette", ""], left=[5])
    notes = {verdict.runner_up: "runner-up", verdict.suggested: "suggested"}
    for row in curve[curve["k"].isin(result.notable)].itertuples():
        shape = "-" if np.isnan(row.silhouette) else f"{row.silhouette:.3f}"
        cells = (
            str(row.k),
            number(row.sse, 5),
            percent(row.drop),
            number(row.calinski_harabasz),
            shape,
        )
        table.add_row(*cells, notes.get(row.k, ""), style="bold" * (row.k == verdict.suggested))
    show(console, table)
    facts = [
        ("Suggested", f"K = {verdict.suggested}. {verdict.reason}"),
        ("Runner-up", f"K = {verdict.runner_up}" if verdict.runner_up else ""),
        ("Range", advice(result)),
    ]
    show_facts(console, facts)
    show_command(console, "Next:", next_command)


def advice(result: Elbow) -> str:
    if not result.verdict.look_further:
        return ""
    wider = 2 * result.curve["k"].max()
    return f"Try a wider range, such as --k-max {wider}: the SSE still falls steeply at the limit."


def document(result: Elbow, next_command: str) -> dict[str, Any]:
    verdict = result.verdict
    return input_json(result.loaded) | {
        "suggested_k": verdict.suggested,
        "clear": verdict.clear,
        "reason": verdict.reason,
        "runner_up": verdict.runner_up,
        "advice": advice(result) or None,
        "sample_rows": None if result.sample.is_complete else len(result.sample),
        "command": next_command,
        "curve": result.curve.to_dict("records"),
    }


def _chart(result: Elbow, width: int) -> Text:
    """In plain characters, on a log scale, where a bend shows at any K."""
    curve = result.curve[result.curve["sse"] > 0] if result.curve["sse"].any() else result.curve + 1
    ks, sse = curve["k"].to_numpy(), curve["sse"].to_numpy()
    step = min(4, (width - 1) / max(len(ks) - 1, 1))
    xs = np.round((ks - ks[0]) * (int(step) or step)).astype(int)
    heights = np.log(sse[0] / sse)
    ys = np.round(heights / (heights[-1] or 1) * (HEIGHT - 1)).astype(int)
    canvas = np.full((HEIGHT, xs[-1] + 1), " ")
    canvas[ys, xs] = "*"
    chosen = ks == result.suggested
    canvas[ys[chosen], xs[chosen]] = "O"
    sides = {0: number(sse[0]), HEIGHT // 2: "SSE (log)", HEIGHT - 1: number(sse[-1])}
    lines = [f"{sides.get(y, ''):>11} |{''.join(line)}" for y, line in enumerate(canvas)]
    ticks = ""
    for x, k in sorted(
        {(xs[0], ks[0]), (xs[-1], ks[-1]), *zip(xs[chosen], ks[chosen], strict=True)}
    ):
        if x > len(ticks) or not ticks:
            ticks = ticks.ljust(x) + str(k)
    chart = Text(
        "\n".join([*lines, f"{'':11} +{'-' * (xs[-1] + 1)}", f"{'K':>11}  {ticks}"]), no_wrap=True
    )
    chart.highlight_words(["O"], "bold green")
    return chart
