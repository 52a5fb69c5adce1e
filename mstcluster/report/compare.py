"""The report of `compare`."""

from mstcluster.jobs.compare import ERRORS, CompareRun, Scores
from mstcluster.report.overview import overview
from mstcluster.report.value import Block, Cell, CommandLine, Facts, Grid, Report, Toned
from mstcluster.wording import listed, number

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


def report(run: CompareRun, next_step: CommandLine) -> Report:
    scores = [s for s in run.best if s == run.error_score or s not in ERRORS]
    rows = [row for entry in run.entries for row in _rows(run, entry, scores)]
    key = (
        "* best, or tied for it. Random methods show their mean. "
        "Distances measured (dists) and seconds include seeding."
    )
    if run.silhouette_is_estimate:
        key += " Silhouettes are estimates."
    notes = [_note(entry, run.k) for entry in run.entries]
    blocks: list[Block] = [
        Grid(["method", *(HEADINGS[score] for score in scores)], rows, [0]),
        Facts([("Key", key), *notes, ("Winner", _verdict(run))]),
        next_step,
    ]
    data = {
        "k": run.k,
        "methods": [{"ari": None} | entry for entry in run.entries],
        "best": run.best,
        "criterion": run.criterion,
        "winners": [method.name for method in run.winners],
        "command": next_step.text,
    }
    lead = f"{len(run.entries)} methods at K = {run.k} on"
    return overview(lead, [run.prepared]) + Report(data, blocks)


def _rows(run: CompareRun, entry: Scores, scores: list[str]) -> list[list[Cell]]:
    name, error = entry["method"], run.error_score
    if entry["error"]:
        return [[name, "not run"]]
    rows: list[list[Cell]] = [[_short(name)]]
    for score in scores:
        text = _spelled(score, entry[score])
        rows[0].append(Toned(f"*{text}", "good") if name in run.best[score] else text)
    if entry["runs"] > 1:
        for label, end in ((f"  best of {entry['runs']}", "min"), ("  worst", "max")):
            extreme = _spelled(error, entry[f"{error}_{end}"])
            rows.append([Toned(label, "faint"), Toned(extreme, "faint")])
    return rows


def _note(entry: Scores, k: int) -> tuple[str, str]:
    if entry["error"]:
        return "Not run", f"{entry['method']}: {entry['error']}"
    other = f"{entry['method']} found {entry['k']:,.0f} clusters, so its error does not compete."
    return "Other K", "" if entry["k"] == k else other


def _verdict(run: CompareRun) -> str:
    names, why = [method.name for method in run.winners], CRITERIA[run.criterion]
    if len(names) == 1:
        return f"{names[0]}, with the {why}."
    return f"A tie for the {why}: {listed(names)}."


def _short(name: str) -> str:
    return name.replace("variance-distance:variance-distance", "variance-distance")


def _spelled(score: str, value: float | None) -> str:
    if value is None:
        return "-"
    if score == "distance_evaluations":
        power = min((len(f"{value:.0f}") - 1) // 3, 4)
        return f"{value / 1000**power:.3g}{['', 'k', 'M', 'G', 'T'][power]}"
    if score == "iterations":
        return f"{value:.0f}"
    if score in ERRORS:
        return number(value, 5) if value < 1e8 else f"{value:.4e}"
    return f"{value:.3f}"
