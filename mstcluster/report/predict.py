"""The reports of `predict` and `check`."""

from operator import or_
from typing import Any

from mstcluster.data.groups import Groups
from mstcluster.describe.outliers import count_outliers
from mstcluster.jobs.check import CheckRun
from mstcluster.jobs.predict import PredictRun
from mstcluster.report import groups
from mstcluster.report.checks import checks_section
from mstcluster.report.overview import overview
from mstcluster.report.segments import MOST_CLUSTERS, Segments
from mstcluster.report.value import Facts, Grid, Report
from mstcluster.settings.results import Added
from mstcluster.wording import counted, listed, percent


def report(results: Groups[PredictRun], added: Added) -> Report:
    found = heading_of(results, "Labelled")
    if results.by:
        found += _by_group(results, is_described=True)
    else:
        found += Report(
            _data(results.first, is_described=True), [segments_of(results.first).grid()]
        )
    if not added.outlier_name:
        return found
    count = sum(
        int(count_outliers(r.prepared.dataset, r.labels, r.model.centers, r.model.cutoffs).sum())
        for r in results
    )
    share = percent(count / max(found.data["rows_used"], 1))
    return found + Report(
        {"outliers": count}, [Facts([("Outliers", f"{counted(count, 'row')} ({share})")])]
    )


def check_report(inspection: CheckRun) -> Report:
    results = inspection.predictions
    if results.by:
        sizes = _by_group(results, is_described=False)
    else:
        sizes = Report(_data(results.first, is_described=False), [_sizes(results.first)])
    return check_heading(inspection) + sizes + checks_section(inspection.checks)


def check_heading(inspection: CheckRun) -> Report:
    checks = inspection.checks
    failed = sum(not check.passed for check in checks)
    verdict = f"{failed} of {len(checks)} checks failed on" if failed else "Every check passed on"
    return heading_of(inspection.predictions, verdict)


def heading_of(results: Groups[PredictRun], lead: str) -> Report:
    new = results.passed_over
    names = listed([results.name_of(key) for key in new], 3)
    note = (
        f"{counted(sum(new.values()), 'row')} in {counted(len(new), 'group')}, left without a "
        f"cluster: {names}"
    )
    return overview(
        lead,
        [result.prepared for result in results],
        [("New", note if new else "")],
        results.source,
    )


def segments_of(result: PredictRun) -> Segments:
    model = result.model
    more = {"in the model": list(map(percent, model.shares))}
    if model.weights:  # the model's shares are of rows
        today = result.sizes / max(result.sizes.sum(), 1)
        more = {"of rows": list(map(percent, today))} | more
    return Segments(result.description, model.names, None, (), {**more})


def _by_group(results: Groups[PredictRun], is_described: bool) -> Report:
    def sizes(result: PredictRun) -> str:
        return listed([f"{size:,}" for size in result.sizes[result.model.numbers.argsort()]], 6)

    new = results.passed_over
    data = {
        "by": results.by,
        "groups": groups.records(
            results, lambda r: groups.counts(r.prepared) | _data(r, is_described)
        ),
        "new_groups": [
            {"key": dict(zip(results.by, key, strict=True)), "rows": new[key]} for key in new
        ],
        "rows_in_new_groups": sum(new.values()),
    }
    return Report(data, [groups.grid(results, lambda r: r.prepared.dataset.size, {"sizes": sizes})])


def _data(result: PredictRun, is_described: bool) -> dict[str, Any]:
    model, sizes = result.model, result.sizes
    clusters = [
        {
            "cluster": model.numbers[n],
            "size": sizes[n],
            "share": sizes[n] / max(sizes.sum(), 1),
            "model_share": model.shares[n],
        }
        for n in model.numbers.argsort()
    ]
    if is_described:
        described = Segments(result.description, model.names, model.stability).records()
        clusters = list(map(or_, clusters, described))
    return {"k": len(sizes), "clusters": clusters}


def _sizes(result: PredictRun) -> Grid:
    clusters = _data(result, is_described=False)["clusters"]
    rows = [
        [str(c["cluster"]), f"{c['size']:,}", percent(c["share"]), percent(c["model_share"])]
        for c in clusters[:MOST_CLUSTERS]
    ]
    rest = f"and {len(clusters) - len(rows):,} more clusters" if len(clusters) > len(rows) else ""
    return Grid(["cluster", "rows", "share", "in the model"], rows, [], rest)
