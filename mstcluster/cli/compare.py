"""The `compare` command."""

import mstcluster
from mstcluster.cli import options
from mstcluster.cli.run import save_each, start
from mstcluster.settings.declare import Option
from mstcluster.settings.kinds import FILE

EXAMPLES = """
  mstcluster compare data.csv -k 5
  mstcluster compare data.csv -k 3 --truth species --plot methods.png
  mstcluster compare data.csv -k 3 --methods kmeans,tree,rank-order"""


@options.command(
    "compare",
    EXAMPLES,
    Option("output", FILE, "Write the comparison as a table; - for standard output."),
    options.REPORT,
    options.plot("the comparison"),
)
def command(values: options.Values) -> None:
    """Find out which method works best on a file.

    Every method's labels are scored by the same functions.
    """
    with start(values) as run:
        table, plot, page = run.table(values["output"]), run.plot(), run.page()
        with mstcluster.compare(run.listing, **run.keywords("compare")) as result:
            save_each(
                (plot, result.save_plot), (page, result.save_report), (table, result.save_methods)
            )
            run.finish(result)
