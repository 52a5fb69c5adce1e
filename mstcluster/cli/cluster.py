"""The `cluster` command."""

import mstcluster
from mstcluster.cli import options
from mstcluster.cli.run import start
from mstcluster.settings.declare import Option
from mstcluster.settings.kinds import FILE

EXAMPLES = """
  mstcluster cluster data.csv -k 5
  mstcluster cluster data.csv -c 'age,spend_*' --log 'spend_*' --plot map.png
  mstcluster cluster today.csv --match model.json --save-model model.json"""


@options.command(
    "cluster",
    EXAMPLES,
    options.ROWS,
    Option("centers", FILE, "Where the centers go. Default: NAME.centers.csv.", advanced=True),
    options.plot("the clusters"),
    gates=(Option("save_model", FILE, "Save a JSON model for predict, check and --match."),),
)
def command(values: options.Values) -> None:
    """Put each row in a cluster.

    Its rows come back with a `cluster` column, numbered from 0, largest first.
    """
    with start(values, values["match"], values["init_file"]) as run:
        rows, plot = run.rows(), run.plot()
        centers = run.table(values["centers"] or run.beside(rows, "centers"), values["init_file"])
        model = run.file("save_model", renews=values["match"])
        keywords = run.keywords("cluster") | {"model": bool(model)}
        with mstcluster.cluster(run.listing, **keywords) as result:
            if result.passed:
                if plot:
                    result.save_plot(plot)
                if model:
                    result.model.save(model)
                if centers:
                    result.save_centers(centers)
                result.save_rows(rows)
            run.finish(result, result.passed)
