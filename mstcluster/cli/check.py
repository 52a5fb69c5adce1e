"""The `check` command."""

from typing import Any

import click

from mstcluster.cli import options as opt
from mstcluster.cli.given import given
from mstcluster.settings import Limits

EXAMPLES = """\b
Examples:
  mstcluster cluster baseline.csv -k 5 --save-model model.json
  mstcluster check today.csv --model model.json
  mstcluster check today.csv --model model.json --max-shift 0.2 --json"""


@click.command("check", cls=opt.Command, epilog=EXAMPLES)
@opt.source
@opt.group(
    "Options",
    opt.MODEL,
    (
        "--max-outliers",
        "Share of rows beyond their cluster's cut-off. Default: 0.05.",
        opt.real(0, 1),
    ),
    (
        "--max-shift",
        "Share of rows that the clusters' sizes are off by. Default: 0.1.",
        opt.real(0, 1),
    ),
    (
        "--max-missing",
        "Share of rows with a missing value. Default: the model's plus 0.05.",
        opt.real(0, 1),
    ),
    ("--max-shrink", "Share of its spread that a column may lose. Default: 0.5.", opt.real(0, 1)),
)
@opt.reading
@opt.running_anywhere
def command(**options: Any) -> None:
    """Test whether a file still looks like a baseline.

    INPUT is a CSV or Parquet file, a folder or glob of them, or - for standard input. Exits 1 if a
    check fails. The default limits widen for small files, where chance alone moves more.
    """
    from mstcluster.cli.run import start
    from mstcluster.report import predict as report
    from mstcluster.workflows.check import check, tolerating_gaps
    from mstcluster.workflows.model import read_model
    from mstcluster.workflows.predict import predict

    with start(options) as run:
        model = read_model(options["model"])
        result = predict(run.job, tolerating_gaps(model))
        checks = check(result, Limits(**given(Limits, options)))
        run.finish(report, result, checks, passed=all(entry.passed for entry in checks))
