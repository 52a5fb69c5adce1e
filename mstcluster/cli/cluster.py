"""The `cluster` command."""

from typing import Any

import click

from mstcluster import methods
from mstcluster.cli import options as opt
from mstcluster.cli.given import Options, added_columns, features_from, given, uses_dask
from mstcluster.errors import UserError
from mstcluster.settings import Gates, Method

EXAMPLES = """\b
Examples:
  mstcluster cluster data.csv -k 5
  mstcluster cluster data.csv -c 'age,spend_*' --log 'spend_*' --plot map.png
  mstcluster cluster data.parquet -k 5 -a kmedoids --metric manhattan
  mstcluster cluster today.csv --match model.json --save-model model.json
  cat data.csv | mstcluster cluster - -k 3 -q | head"""


@click.command("cluster", cls=opt.Command, epilog=EXAMPLES)
@opt.source
@opt.group(
    "Options",
    ("-k", "How many clusters. Default: as elbow suggests.", opt.K),
    (
        "-o --output",
        "Where the rows go; - for standard output. Default: NAME.clustered.csv.",
        opt.FILE,
    ),
    ("--centers", "Where the centers go. Default: NAME.centers.csv, beside the rows.", opt.FILE),
    *opt.LABELS,
    opt.TRUTH,
    ("--plot", "Draw the clusters and their centers (.png, .svg or .pdf).", opt.PLOT),
)
@opt.features
@opt.group(
    "Models and gates",
    ("--save-model", "Save a JSON model for predict, check and --match.", opt.FILE),
    (
        "--match",
        "Keep this model's cluster numbers, and by default its K and features.",
        opt.FILE | {"metavar": "MODEL"},
    ),
    ("--min-silhouette", "Exit 1 and write nothing if the silhouette is lower.", opt.real(-1, 1)),
    (
        "--min-size",
        "Likewise if a cluster has fewer rows, or, below 1, a smaller share.",
        opt.real(0),
    ),
)
@opt.algorithm
@opt.seeding
@opt.reading
@opt.running_anywhere
def command(**options: Any) -> None:
    """Put each row in a cluster.

    INPUT is a CSV or Parquet file, a folder or glob of them, or - for standard input. Its rows come
    back unchanged with a `cluster` column, numbered from 0, largest first.
    """
    features, added = features_from(options), added_columns(options)
    method = methods.resolve(given(Method, options), features.metric)
    _refuse_unsuitable(options, method, features.metric)

    from mstcluster import watch
    from mstcluster.cli.run import start
    from mstcluster.report import cluster as report
    from mstcluster.workflows.baseline import make_model
    from mstcluster.workflows.centers import read_centers
    from mstcluster.workflows.cluster import cluster
    from mstcluster.workflows.gates import apply_gates
    from mstcluster.workflows.load import load
    from mstcluster.workflows.model import model_json, read_model
    from mstcluster.workflows.numbering import inherit_features
    from mstcluster.workflows.output import Labelling, write_rows

    with start(options, options["match"], method.init_file) as run:
        if earlier := read_model(options["match"]) if options["match"] else None:
            features = features_from(options, inherit_features(earlier))
            method = methods.resolve(given(Method, options), features.metric)
        rows, plot = run.rows_target(), run.file(options["plot"])
        centers = run.table(options["centers"] or run.beside(rows, "centers"), method.init_file)
        model = run.file(options["save_model"], renews=options["match"])
        loaded = load(run.job, features, method.random_state, added)
        starts = read_centers(method.init_file, loaded.dataset, options["decimal"])
        result = cluster(loaded, options["k"], method, starts, earlier)
        checks = apply_gates(result, Gates(**given(Gates, options)))
        if passed := all(check.passed for check in checks):
            with watch.stage("write"):
                run.plot(plot, "draw_clusters", result)
                if model:
                    with model.open() as file:
                        file.write(model_json(make_model(result)).encode())
                if centers:
                    centers.write(result.centers.frame(), loaded.dataset.source)
                labelling = Labelling(result.fit.labels, result.centers.numbers, result.fit.centers)
                write_rows(rows, loaded.dataset, labelling, added)
        run.finish(report, result, checks, passed=passed)


def _refuse_unsuitable(options: Options, method: Method, metric: str) -> None:
    if options["k"] and method.algorithm == "rank-order":
        raise UserError("-a rank-order finds the number of clusters itself. Remove -k.")
    for option in filter(options.get, ("save_model", "match")):
        if not methods.ALGORITHMS[method.algorithm].centers:
            raise UserError(
                f"{methods.flag(option)} needs centers, which -a {method.algorithm} lacks. "
                "Use -a kmeans or kmedoids."
            )
        if metric == "precomputed":
            raise UserError(
                f"{methods.flag(option)} needs features, which a distance matrix lacks. Remove it."
            )
    if uses_dask(options) and method.algorithm != "kmeans":
        raise UserError(
            f"-a {method.algorithm} needs all rows in memory. Use --engine memory, or -a kmeans."
        )
