"""The `cluster` command."""

from pathlib import Path

import mstcluster
from mstcluster.cli import options
from mstcluster.cli.run import save_each, start
from mstcluster.settings.declare import Option
from mstcluster.settings.kinds import FILE

EXAMPLES = """
  mstcluster cluster data.csv --report segments.html
  mstcluster cluster data.csv -k 5 -c 'age,spend_*' --log 'spend_*'"""


@options.command(
    "cluster",
    EXAMPLES,
    options.ROWS,
    options.REPORT,
    options.PROFILE,
    options.plot("the clusters"),
    Option("centers", FILE, "Where the centers go. Default: NAME.centers.csv.", advanced=True),
    gates=(Option("save_model", FILE, "Save a model for predict, check, sql and --match."),),
)
def command(values: options.Values) -> None:
    """Put each row in a cluster."""
    with start(values, values["match"], values["init_file"]) as run:
        rows = run.rows()
        centers = run.table(values["centers"] or run.beside(rows, "centers"), values["init_file"])
        profile, plot, page = run.table(values["profile"]), run.plot(), run.page()
        model = run.file("save_model", renews=values["match"])
        renews = model and values["match"] and model.location == Path(values["match"]).resolve()
        keywords = run.keywords("cluster") | {"model": bool(model), "renew": bool(renews)}
        with mstcluster.cluster(run.listing, **keywords) as result:
            if result.passed:
                save_each(
                    (plot, result.save_plot),
                    (page, result.save_report),
                    (profile, result.save_profile),
                    (model, lambda file: result.model.save(file)),
                    (centers, result.save_centers),
                    (rows, result.save_rows),
                )
            run.finish(result, result.passed)
