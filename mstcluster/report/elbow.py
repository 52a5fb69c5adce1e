"""The report of `elbow`."""

from mstcluster.errors import option
from mstcluster.jobs.elbow import SILHOUETTE_ROWS, Elbow
from mstcluster.report.overview import overview, sampling
from mstcluster.report.value import Block, Cell, Command, Curve, Facts, Grid, Report, Tone, Toned
from mstcluster.settings.limits import MAX_CURVE
from mstcluster.wording import number, percent


def report(result: Elbow, next_step: Command) -> Report:
    verdict, curve = result.verdict, result.curve
    estimates = "silhouettes are estimates" if len(result.sample) > SILHOUETTE_ROWS else ""
    sample = "; ".join(filter(None, [sampling(result.sample, "the curve is estimated"), estimates]))
    data = {
        "suggested_k": verdict.suggested,
        "clear": verdict.clear,
        "reason": verdict.reason,
        "runner_up": verdict.runner_up,
        "advice": advice(result) or None,
        "sample_rows": None if result.sample.is_complete else len(result.sample),
        "command": next_step.text,
        "curve": [step._asdict() for step in curve],
    }
    facts = [
        ("Suggested", f"K = {verdict.suggested}. {verdict.reason}"),
        ("Runner-up", f"K = {verdict.runner_up}" if verdict.runner_up else ""),
        ("Range", advice(result)),
    ]
    chart = Curve([step.k for step in curve], [step.sse for step in curve], verdict.suggested)
    blocks: list[Block] = [chart, _table(result), Facts(facts), next_step]
    lead = f"K from {curve[0].k} to {curve[-1].k} on"
    return overview(lead, result.prepared, [("Sample", sample)]) + Report(data, blocks)


def advice(result: Elbow) -> str:
    wider = min(2 * result.curve[-1].k, MAX_CURVE)
    if not result.verdict.look_further or wider == result.curve[-1].k:
        return ""
    return (
        f"Try a wider range, such as {option('k_max', wider)}: "
        "the SSE still falls steeply at the limit."
    )


def _table(result: Elbow) -> Grid:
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
