"""The `predict` command."""

import mstcluster
from mstcluster.cli import options
from mstcluster.cli.run import start

EXAMPLES = """
  mstcluster cluster old.csv -k 5 --save-model model.json
  mstcluster predict new.csv --model model.json --distance"""


@options.command("predict", EXAMPLES, options.MODEL_FILE, options.ROWS)
def command(values: options.Values) -> None:
    """Put new rows in a saved model's clusters.

    Columns are matched by name and prepared as the model's were.
    """
    with start(values, values["model"]) as run:
        model, rows = mstcluster.load_model(values["model"]), run.rows()
        with model.predict(run.listing, **run.keywords("predict")) as result:
            result.save_rows(rows)
            run.finish(result)
