"""The `seed` command."""

import mstcluster
from mstcluster.cli import options
from mstcluster.cli.run import save_each, start
from mstcluster.settings.declare import Option
from mstcluster.settings.kinds import FILE

EXAMPLES = """
  mstcluster seed data.csv -k 5
  mstcluster seed data.csv -k 5 --cut longest --plot tree.png
  mstcluster seed data.csv -k 2 --edges edges.csv"""


@options.command(
    "seed",
    EXAMPLES,
    Option("output", FILE, "Where the seeds go; - for standard output. Default: NAME.seeds.csv."),
    Option(
        "edges", FILE, "Write the tree as from_row,to_row,distance. It spans every row by default."
    ),
    options.plot("the tree, its cuts and the seeds"),
)
def command(values: options.Values) -> None:
    """Find K rows that are good starting centers.

    The seeds can start `cluster --init-file`, or another program.
    """
    with start(values) as run:
        seeds = run.outputs.reserve_table(run.main_output("seeds"))
        edges, plot = run.table(values["edges"]), run.plot()
        keywords = run.keywords("seed") | {"edges": bool(edges)}
        with mstcluster.seed(run.listing, **keywords) as result:
            save_each(
                (plot, result.save_plot), (edges, result.save_edges), (seeds, result.save_seeds)
            )
            run.finish(result)
