"""The `elbow` command."""

from typing import Any

import click

from mstcluster.cli import options as opt
from mstcluster.cli.given import cluster_command, features_from
from mstcluster.errors import UserError
from mstcluster.methods import MEANLESS_METRICS
from mstcluster.settings import MAX_CURVE

EXAMPLES = """\b
Examples:
  mstcluster elbow data.csv
  mstcluster elbow data.csv --k-max 30 --plot curve.png
  mstcluster elbow data.csv --json | jq .suggested_k"""


@click.command("elbow", cls=opt.Command, epilog=EXAMPLES)
@opt.source
@opt.group(
    "Options",
    ("--k-min", "The lowest K to consider. Default: 1.", opt.whole(1, MAX_CURVE)),
    (
        "--k-max",
        "The highest. Default: the square root of the rows, at most 100.",
        opt.whole(1, MAX_CURVE),
    ),
    ("-o --output", "Write the curve as a table; - for standard output.", opt.FILE),
    ("--plot", "Draw the curve (.png, .svg or .pdf).", opt.PLOT),
    opt.SAMPLE_SIZE,
    opt.RANDOM_STATE,
)
@opt.features
@opt.reading
@opt.running_anywhere
def command(**options: Any) -> None:
    """Find out how many clusters there are.

    INPUT is a CSV or Parquet file, a folder or glob of them, or - for standard input. Draws the
    squared error (SSE) against K, suggests a K, and says if the data show no distinct clusters.
    """
    features, k_min, k_max = features_from(options), options["k_min"] or 1, options["k_max"]
    if k_max and k_max < k_min:
        raise UserError("--k-max is below --k-min. Raise it.")
    if features.metric in MEANLESS_METRICS:
        raise UserError(
            f"elbow needs squared errors, which --metric {features.metric} lacks. "
            "Use compare at a few values of K."
        )

    from mstcluster import watch
    from mstcluster.cli.run import start
    from mstcluster.report import elbow as report
    from mstcluster.workflows.elbow import elbow
    from mstcluster.workflows.load import load

    with start(options) as run:
        table, plot = run.table(options["output"]), run.file(options["plot"])
        loaded = load(run.job, features, options["random_state"] or 0)
        result = elbow(loaded, k_min, k_max, options["sample_size"])
        if result.verdict.look_further and options["as_json"]:
            watch.warn(report.advice(result))
        with watch.stage("write"):
            run.plot(plot, "draw_curve", result)
            if table:
                table.write(result.curve, loaded.dataset.source)
        run.finish(report, result, cluster_command(options, result.suggested))
