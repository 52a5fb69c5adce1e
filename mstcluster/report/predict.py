"""The reports of `predict` and `check`."""

from mstcluster.jobs.predict import Prediction
from mstcluster.report.centers import MOST_CLUSTERS
from mstcluster.report.checks import checks_section
from mstcluster.report.overview import overview
from mstcluster.report.value import Grid, Report
from mstcluster.wording import percent


def report(result: Prediction) -> Report:
    checks, model, sizes = result.checks, result.model, result.sizes
    failed = sum(not check.passed for check in checks)
    verdict = f"{failed} of {len(checks)} checks failed on" if failed else "Every check passed on"
    clusters = [
        {
            "cluster": model.numbers[n],
            "size": sizes[n],
            "share": sizes[n] / max(sizes.sum(), 1),
            "model_share": model.shares[n],
        }
        for n in model.numbers.argsort()
    ]
    rows = [
        [str(c["cluster"]), f"{c['size']:,}", percent(c["share"]), percent(c["model_share"])]
        for c in clusters[:MOST_CLUSTERS]
    ]
    more = f"and {len(sizes) - len(rows):,} more, which the JSON lists"
    grid = Grid(
        ["cluster", "rows", "share", "in the model"],
        rows,
        [],
        more if len(sizes) > len(rows) else "",
    )
    return (
        overview(verdict if checks else "Labelled", result.prepared)
        + Report(blocks=[grid])
        + checks_section(checks, percent)
        + Report({"k": len(sizes), "clusters": clusters})
    )
