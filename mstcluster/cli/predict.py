"""The `predict` command."""

from typing import Any

import click

from mstcluster.cli import options as opt
from mstcluster.cli.given import added_columns

EXAMPLES = """\b
Examples:
  mstcluster cluster old.csv -k 5 --save-model model.json
  mstcluster predict new.csv --model model.json --distance"""


@click.command("predict", cls=opt.Command, epilog=EXAMPLES)
@opt.source
@opt.group(
    "Options",
    opt.MODEL,
    (
        "-o --output",
        "Where the rows go; - for standard output. Default: NAME.clustered.csv.",
        opt.FILE,
    ),
    *opt.LABELS,
)
@opt.reading
@opt.running_anywhere
def command(**options: Any) -> None:
    """Put new rows in a saved model's clusters.

    INPUT is a CSV or Parquet file, a folder or glob of them, or - for standard input. Columns are
    matched by name and prepared as the model's were.
    """
    added = added_columns(options)

    from mstcluster import watch
    from mstcluster.cli.run import start
    from mstcluster.report import predict as report
    from mstcluster.workflows.model import read_model
    from mstcluster.workflows.output import Labelling, write_rows
    from mstcluster.workflows.predict import predict

    with start(options, options["model"]) as run:
        model, rows = read_model(options["model"]), run.rows_target()
        result = predict(run.job, model, added)
        with watch.stage("write"):
            write_rows(
                rows,
                result.loaded.dataset,
                Labelling(result.labels, model.numbers, model.centers),
                added,
            )
        run.finish(report, result, [])
