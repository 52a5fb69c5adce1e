"""The `check` command."""

import mstcluster
from mstcluster.cli import options
from mstcluster.cli.run import save_each, start

EXAMPLES = """
  mstcluster cluster baseline.csv -k 5 --save-model model.json
  mstcluster check today.csv --model model.json
  mstcluster check today.csv --model model.json --max-shift 0.2 --json"""


@options.command("check", EXAMPLES, options.MODEL_FILE, options.REPORT)
def command(values: options.Values) -> None:
    """Test whether a file still looks like a baseline.

    Exits 1 if a check fails. The default limits allow for the sizes of both files.
    """
    with start(values, values["model"]) as run:
        model, page = mstcluster.load_model(values["model"]), run.page()
        with model.check(run.listing, **run.keywords("check")) as result:
            save_each((page, result.save_report))
            run.finish(result, result.passed, is_gate=False)
