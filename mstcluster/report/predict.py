"""The reports of `predict` and `check`."""

from typing import Any

from mstcluster.data.groups import Groups
from mstcluster.jobs.check import CheckRun
from mstcluster.jobs.predict import PredictRun
from mstcluster.report import groups
from mstcluster.report.checks import checks_section
from mstcluster.report.labelled import MOST_CLUSTERS, and_more, cluster_records, clusters_grid
from mstcluster.report.overview import overview
from mstcluster.report.value import Facts, Grid, Report
from mstcluster.settings.results import Added
from mstcluster.wording import counted, listed, percent


def report(runs: Groups[PredictRun], added: Added) -> Report:
    grid = groups_grid(runs) if runs.by else clusters_grid(runs.first.labelled)
    clusters = Report(_data(runs, is_described=True), [grid])
    return heading_of(runs, "Labelled") + clusters + outliers_section(runs, added)


def check_report(run: CheckRun) -> Report:
    runs = run.predictions
    grid = groups_grid(runs) if runs.by else _sizes_grid(runs.first)
    sizes = Report(_data(runs, is_described=False), [grid])
    return check_heading(run) + sizes + checks_section(run.checks)


def check_heading(run: CheckRun) -> Report:
    failed = sum(not check.passed for check in run.checks)
    lead = f"{failed} of {len(run.checks)} checks failed on" if failed else "Every check passed on"
    return heading_of(run.predictions, lead)


def heading_of(runs: Groups[PredictRun], lead: str) -> Report:
    note = ""
    if new := runs.passed_over:
        count = f"{counted(sum(new.values()), 'row')} in {counted(len(new), 'group')}"
        note = f"{count}, left without a cluster: {listed(list(map(runs.name_of, new)), 3)}"
    return overview(lead, [run.prepared for run in runs], [("New", note)], runs.source)


def outliers_section(runs: Groups[PredictRun], added: Added) -> Report:
    if not added.has_outliers:
        return Report()
    count = sum(run.labelled.outliers for run in runs)
    share = percent(count / max(sum(run.prepared.dataset.size for run in runs), 1))
    facts = Facts([("Outliers", f"{counted(count, 'row')} ({share})")])
    return Report({"outliers": count}, [facts])


def groups_grid(runs: Groups[PredictRun]) -> Grid:
    return groups.grid(runs, {"sizes": lambda run: groups.sizes(run.labelled)})


def _data(runs: Groups[PredictRun], is_described: bool) -> dict[str, Any]:
    def of_group(run: PredictRun) -> dict[str, Any]:
        clusters = _size_records(run)
        if is_described:
            described = cluster_records(run.labelled, run.model.stability)
            clusters = [size | traits for size, traits in zip(clusters, described, strict=True)]
        return {"k": run.labelled.k, "clusters": clusters}

    if not runs.by:
        return of_group(runs.first)
    new = runs.passed_over
    records = [{"key": dict(zip(runs.by, key, strict=True)), "rows": new[key]} for key in new]
    unlabelled = {"new_groups": records, "rows_in_new_groups": sum(new.values())}
    return groups.records(runs, of_group) | unlabelled


def _size_records(run: PredictRun) -> list[dict[str, Any]]:
    numbers, sizes, before = run.labelled.numbers, run.labelled.sizes, run.model.shares
    shares = sizes / max(sizes.sum(), 1)
    return [
        {"cluster": numbers[n], "size": sizes[n], "share": shares[n], "model_share": before[n]}
        for n in run.labelled.order
    ]


def _sizes_grid(run: PredictRun) -> Grid:
    rows = [
        [str(c["cluster"]), f"{c['size']:,}", percent(c["share"]), percent(c["model_share"])]
        for c in _size_records(run)[:MOST_CLUSTERS]
    ]
    headings = ["cluster", "rows", "share", "in the model"]
    return Grid(headings, rows, [], and_more(run.labelled, "clusters"))
