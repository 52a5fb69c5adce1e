"""The report of `elbow`."""

from collections.abc import Callable
from typing import Any

from mstcluster.data.groups import Groups
from mstcluster.errors import option
from mstcluster.jobs.elbow import SILHOUETTE_ROWS, ElbowRun
from mstcluster.report import groups
from mstcluster.report.overview import overview, sampling
from mstcluster.report.value import (
    Block,
    Cell,
    Chart,
    CommandLine,
    Facts,
    Grid,
    Report,
    Tone,
    Toned,
)
from mstcluster.settings.limits import MAX_CURVE
from mstcluster.wording import counted, number, percent


def report(runs: Groups[ElbowRun], next_step: CommandLine) -> Report:
    if not runs.by:
        return _alone(runs.first, next_step)
    columns: dict[str, Callable[[ElbowRun], Cell]] = {
        "suggested K": lambda run: str(run.verdict.suggested),
        "clusters": lambda run: "clear" if run.verdict.clear else "not clearly separate",
    }
    data = groups.records(runs, lambda run: {"k": run.verdict.suggested} | _data(run))
    found = Report(data | {"command": next_step.text}, [groups.grid(runs, columns), next_step])
    lead = f"K for {counted(len(runs.members), 'group')} in"
    return overview(lead, [r.prepared for r in runs], (), runs.source) + found


def _data(run: ElbowRun) -> dict[str, Any]:
    verdict = run.verdict
    return {
        "suggested_k": verdict.suggested,
        "clear": verdict.clear,
        "reason": verdict.reason,
        "runner_up": verdict.runner_up,
        "advice": advice(run) or None,
        "sample_rows": None if run.sample.is_complete else len(run.sample),
        "curve": [step._asdict() for step in run.curve],
    }


def _alone(run: ElbowRun, next_step: CommandLine) -> Report:
    verdict, curve = run.verdict, run.curve
    estimates = "silhouettes are estimates" if len(run.sample) > SILHOUETTE_ROWS else ""
    sample = "; ".join(filter(None, [sampling(run.sample, "the curve is estimated"), estimates]))
    data = _data(run) | {"command": next_step.text}
    facts = [
        ("Suggested", f"K = {verdict.suggested}. {verdict.reason}"),
        ("Runner-up", f"K = {verdict.runner_up}" if verdict.runner_up else ""),
        ("Range", advice(run)),
    ]
    chart = Chart([step.k for step in curve], [step.sse for step in curve], verdict.suggested)
    blocks: list[Block] = [chart, _table(run), Facts(facts), next_step]
    lead = f"K from {curve[0].k} to {curve[-1].k} on"
    return overview(lead, [run.prepared], [("Sample", sample)]) + Report(data, blocks)


def advice(run: ElbowRun) -> str:
    wider = min(2 * run.curve[-1].k, MAX_CURVE)
    if not run.verdict.look_further or wider == run.curve[-1].k:
        return ""
    flag = option("k_max", wider)
    return f"Try a wider range, such as {flag}: the SSE still falls steeply at the limit."


def _table(run: ElbowRun) -> Grid:
    notes = {run.verdict.runner_up: "runner-up", run.verdict.suggested: "suggested"}
    rows: list[list[Cell]] = []
    for step in run.curve:
        if step.k in run.notable:
            cells = (
                str(step.k),
                number(step.sse, 5),
                percent(step.drop),
                number(step.calinski_harabasz),
                "-" if step.silhouette is None else f"{step.silhouette:.3f}",
                "-" if step.stability is None else f"{step.stability:.2f}",
                percent(step.smallest),
                notes.get(step.k, ""),
            )
            tone: Tone = "strong" if step.k == run.verdict.suggested else ""
            rows.append([Toned(cell, tone) for cell in cells])
    headings = ["K", "SSE", "drop", "CH index", "silhouette", "stability", "smallest", ""]
    note = "CH is Calinski-Harabasz. Stability is that of the least stable cluster."
    return Grid(headings, rows, [7], note)
