"""The `check` command."""

import mstcluster
from mstcluster.cli import options
from mstcluster.cli.run import start

EXAMPLES = """
  mstcluster cluster baseline.csv -k 5 --save-model model.json
  mstcluster check today.csv --model model.json
  mstcluster check today.csv --model model.json --max-shift 0.2 --json"""


@options.command("check", EXAMPLES, options.MODEL_FILE)
def command(values: options.Values) -> None:
    """Test whether a file still looks like a baseline.

    Exits 1 if a check fails. The default limits widen for small files, where chance alone moves
    more.
    """
    with start(values, values["model"]) as run:
        model = mstcluster.load_model(values["model"])
        with model.check(run.listing, **run.keywords("check")) as result:
            run.finish(result, result.passed)
