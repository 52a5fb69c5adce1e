"""The `elbow` command."""

import mstcluster
from mstcluster.cli import options
from mstcluster.cli.run import save_each, start
from mstcluster.settings.declare import Option
from mstcluster.settings.kinds import FILE

EXAMPLES = """
  mstcluster elbow data.csv
  mstcluster elbow data.csv --k-max 30 --plot curve.png
  mstcluster elbow data.csv --json | jq .suggested_k"""


@options.command(
    "elbow",
    EXAMPLES,
    Option("output", FILE, "Write the curve as a table; - for standard output."),
    options.REPORT,
    options.plot("the curve"),
)
def command(values: options.Values) -> None:
    """Find out how many clusters there are.

    Draws the squared error (SSE) against K, suggests a K, and says if the data show no distinct
    clusters.
    """
    with start(values) as run:
        curve, plot, page = run.table(values["output"]), run.plot(), run.page()
        with mstcluster.elbow(run.listing, **run.keywords("elbow")) as result:
            save_each(
                (plot, result.save_plot), (page, result.save_report), (curve, result.save_curve)
            )
            run.finish(result)
