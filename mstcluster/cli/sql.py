"""The `sql` command."""

import sys

import mstcluster
from mstcluster import watch
from mstcluster.cli import options
from mstcluster.errors import UserError
from mstcluster.library.spelling import as_flag
from mstcluster.report.progress import TerminalWatch
from mstcluster.settings.jobs import options_for

EXAMPLES = """
  mstcluster sql --model model.json --table sales.customers > segments.sql
  mstcluster sql --model model.json --table customers --dialect duckdb"""


@options.command("sql", EXAMPLES, options.MODEL_FILE)
def command(values: options.Values) -> None:
    """Print a model as one SELECT.

    It returns the table's columns and `cluster`, as predict would label the rows.
    """
    keywords = {name: values[name] for name in options_for("sql")}
    with watch.watching(TerminalWatch(as_flag)):
        query = mstcluster.load_model(values["model"]).sql(**keywords)
    if sys.stdout.isatty() and not all(line.isprintable() for line in query.split("\n")):
        raise UserError("The query holds control characters. Send it to a file or a pipe.")
    sys.stdout.buffer.write(f"{query}\n".encode())
    sys.stdout.buffer.flush()
