"""The `compare` command."""

from typing import Any

import click

from mstcluster import methods
from mstcluster.cli import options as opt
from mstcluster.cli.given import cluster_command, features_from, given, uses_dask
from mstcluster.errors import UserError
from mstcluster.settings import Method

LINE_UP = "{0},{0}:mst:longest,variance-distance,{0}:prim-sample,{0}:kmeans++,{0}:random,{1}"
WITH_MEANS = LINE_UP.format("kmeans", "kmedoids")
WITHOUT_MEANS = LINE_UP.format("kmedoids", "clarans")
EXAMPLES = """\b
Examples:
  mstcluster compare data.csv -k 5
  mstcluster compare data.csv -k 3 --truth species --plot methods.png
  mstcluster compare data.csv -k 3 --methods kmeans,tree,rank-order"""


@click.command("compare", cls=opt.Command, epilog=EXAMPLES)
@opt.source
@opt.group(
    "Options",
    ("-k", "How many clusters.", opt.K | {"required": True}),
    (
        "--methods",
        "ALGORITHM[:INIT[:CUT]], with commas; cluster --help has the names. Default: K-Means from "
        "five seedings, variance-distance and kmedoids.",
        {"metavar": "LIST"},
    ),
    ("--runs", "How often to run each random method. Default: 5.", opt.whole(1, default=5)),
    opt.TRUTH,
    ("-o --output", "Write the comparison as a table; - for standard output.", opt.FILE),
    ("--plot", "Draw the comparison (.png, .svg or .pdf).", opt.PLOT),
    opt.SAMPLE_SIZE,
    opt.RANDOM_STATE,
)
@opt.features
@opt.reading
@opt.running
@click.option("--engine", type=click.Choice(["memory", "dask"]), hidden=True)
def command(**options: Any) -> None:
    """Find out which method works best on a file.

    INPUT is a CSV or Parquet file, a folder or glob of them, or - for standard input. Every
    method's labels are scored by the same functions.
    """
    if uses_dask(options):
        raise UserError("compare needs all rows in memory. Run it on one part, without --engine.")
    features, shared = features_from(options), given(Method, options)
    names = options["methods"] or (
        WITHOUT_MEANS if features.metric in methods.MEANLESS_METRICS else WITH_MEANS
    )
    entries = {name.strip(): methods.parse(name) | shared for name in names.split(",")}
    for entry in entries.values():
        if not methods.ALGORITHMS[entry["algorithm"]].init:
            entry.pop("sample_size", None)

    from mstcluster import watch
    from mstcluster.cli.run import start
    from mstcluster.report import compare as report
    from mstcluster.workflows.compare import compare
    from mstcluster.workflows.load import load

    with start(options) as run:
        table, plot = run.table(options["output"]), run.file(options["plot"])
        loaded = load(run.job, features, options["random_state"] or 0)
        result = compare(loaded, options["k"], entries, options["runs"])
        with watch.stage("write"):
            run.plot(plot, "draw_comparison", result)
            if table:
                table.write(result.table, loaded.dataset.source)
        winner = result.winners[0]
        run.finish(
            report, result, cluster_command(options, options["k"] if winner.init else None, winner)
        )
