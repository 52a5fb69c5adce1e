"""The `seed` command."""

from typing import Any

import click

from mstcluster import methods
from mstcluster.cli import options as opt
from mstcluster.cli.given import features_from, given, uses_dask
from mstcluster.errors import UserError
from mstcluster.settings import ALL_ROWS, Method

EXAMPLES = """\b
Examples:
  mstcluster seed data.csv -k 5
  mstcluster seed data.csv -k 5 --cut longest --plot tree.png
  mstcluster seed data.csv -k 2 --edges edges.csv"""


@click.command("seed", cls=opt.Command, epilog=EXAMPLES)
@opt.source
@opt.group(
    "Options",
    ("-k", "How many seeds.", opt.K | {"required": True}),
    (
        "-o --output",
        "Where the seeds go; - for standard output. Default: NAME.seeds.csv.",
        opt.FILE,
    ),
    (
        "--edges",
        "Write the tree as from_row,to_row,distance. It spans every row by default.",
        opt.FILE,
    ),
    ("--plot", "Draw the tree, its cuts and the seeds (.png, .svg or .pdf).", opt.PLOT),
)
@opt.features
@opt.seeding
@opt.reading
@opt.running_anywhere
def command(**options: Any) -> None:
    """Find K rows that are good starting centers.

    INPUT is a CSV or Parquet file, a folder or glob of them, or - for standard input. The seeds
    can start `cluster --init-file`, or another program.
    """
    features, chosen = features_from(options), given(Method, options)
    if options["edges"]:
        if uses_dask(options) and chosen.get("sample_size", ALL_ROWS) == ALL_ROWS:
            raise UserError(
                "--edges needs all rows in memory. Give --sample-size N, or --engine memory."
            )
        chosen.setdefault("sample_size", ALL_ROWS)
    method = methods.resolve(chosen, features.metric, seeds_only=True)
    if options["edges"] and method.init != "mst":
        raise UserError(
            f"--edges writes the tree, and --init {method.init} builds none. Use --init mst."
        )

    from mstcluster import watch
    from mstcluster.cli.run import start
    from mstcluster.report import seed as report
    from mstcluster.workflows.load import load
    from mstcluster.workflows.seed import edge_list, seed

    with start(options) as run:
        seeds, edges, plot = (
            run.table(run.main_output("seeds")),
            run.table(options["edges"]),
            run.file(options["plot"]),
        )
        loaded = load(run.job, features, method.random_state)
        found, dataset = seed(loaded, options["k"], method, bool(edges)), loaded.dataset
        with watch.stage("write"):
            run.plot(plot, "draw_seeds", found)
            if edges:
                edges.write(edge_list(dataset, found.seeds), dataset.source)
            if seeds:
                seeds.write(found.centers.frame(), dataset.source)
        run.finish(report, found)
