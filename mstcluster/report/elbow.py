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


def report(results: Groups[ElbowRun], next_step: CommandLine) -> Report:
    if not results.by:
        return _alone(results.first, next_step)
    columns: dict[str, Callable[[ElbowRun], Cell]] = {
        "suggested K": lambda result: str(result.verdict.suggested),
        "clusters": lambda result: "clear" if result.verdict.clear else "not clearly separate",
    }
    data = {
        "by": results.by,
        "groups": groups.records(
            results, lambda r: groups.counts(r.prepared) | {"k": r.verdict.suggested} | _data(r)
        ),
        "command": next_step.text,
    }
    grid = groups.grid(results, lambda result: result.prepared.dataset.size, columns)
    lead = f"K for {counted(len(results.members), 'group')} in"
    return overview(lead, [r.prepared for r in results], (), results.source) + Report(
        data, [grid, next_step]
    )


def _data(result: ElbowRun) -> dict[str, Any]:
    verdict = result.verdict
    return {
        "suggested_k": verdict.suggested,
        "clear": verdict.clear,
        "reason": verdict.reason,
        "runner_up": verdict.runner_up,
        "advice": advice(result) or None,
        "sample_rows": None if result.sample.is_complete else len(result.sample),
        "curve": [step._asdict() for step in result.curve],
    }


def _alone(result: ElbowRun, next_step: CommandLine) -> Report:
    verdict, curve = result.verdict, result.curve
    estimates = "silhouettes are estimates" if len(result.sample) > SILHOUETTE_ROWS else ""
    sample = "; ".join(filter(None, [sampling(result.sample, "the curve is estimated"), estimates]))
    data = _data(result) | {"command": next_step.text}
    facts = [
        ("Suggested", f"K = {verdict.suggested}. {verdict.reason}"),
        ("Runner-up", f"K = {verdict.runner_up}" if verdict.runner_up else ""),
        ("Range", advice(result)),
    ]
    chart = Chart([step.k for step in curve], [step.sse for step in curve], verdict.suggested)
    blocks: list[Block] = [chart, _table(result), Facts(facts), next_step]
    lead = f"K from {curve[0].k} to {curve[-1].k} on"
    return overview(lead, [result.prepared], [("Sample", sample)]) + Report(data, blocks)


def advice(result: ElbowRun) -> str:
    wider = min(2 * result.curve[-1].k, MAX_CURVE)
    if not result.verdict.look_further or wider == result.curve[-1].k:
        return ""
    return (
        f"Try a wider range, such as {option('k_max', wider)}: "
        "the SSE still falls steeply at the limit."
    )


def _table(result: ElbowRun) -> Grid:
    notes = {result.verdict.runner_up: "runner-up", result.verdict.suggested: "suggested"}
    rows: list[list[Cell]] = []
    for step in result.curve:
        if step.k in result.notable:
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
            tone: Tone = "strong" if step.k == result.verdict.suggested else ""
            rows.append([Toned(cell, tone) for cell in cells])
    headings = ["K", "SSE", "drop", "CH index", "silhouette", "stability", "smallest", ""]
    return Grid(
        headings,
        rows,
        [7],
        "CH is Calinski-Harabasz. Stability is that of the least stable cluster.",
    )
