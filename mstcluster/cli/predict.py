"""The `predict` command."""

import mstcluster
from mstcluster.cli import options
from mstcluster.cli.run import save_each, start

EXAMPLES = """
  mstcluster cluster old.csv -k 5 --save-model model.json
  mstcluster predict new.csv --model model.json --distance"""


@options.command(
    "predict", EXAMPLES, options.MODEL_FILE, options.ROWS, options.REPORT, options.PROFILE
)
def command(values: options.Values) -> None:
    """Put new rows in a saved model's clusters.

    Columns are matched by name and prepared as the model's were.
    """
    with start(values, values["model"]) as run:
        model, rows = mstcluster.load_model(values["model"]), run.rows()
        profile, page = run.table(values["profile"]), run.page()
        with model.predict(run.listing, **run.keywords("predict")) as result:
            save_each(
                (page, result.save_report), (profile, result.save_profile), (rows, result.save_rows)
            )
            run.finish(result)
