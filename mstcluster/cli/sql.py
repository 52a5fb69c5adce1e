"""The `sql` command, which alone reads no table and writes no file."""

import sys

import mstcluster
from mstcluster import watch
from mstcluster.cli.options import Values
from mstcluster.errors import UserError
from mstcluster.library.spelling import as_flag
from mstcluster.report.progress import TerminalWatch
from mstcluster.settings.commands import options_for
from mstcluster.settings.declare import Command


def print_query(command: Command, values: Values) -> None:
    keywords = {name: values[name] for name in options_for(command.name)}
    with watch.watching(TerminalWatch(as_flag)):
        query = mstcluster.load_model(values["model"]).sql(**keywords)
    if sys.stdout.isatty() and not all(line.isprintable() for line in query.split("\n")):
        raise UserError("The query holds control characters. Send it to a file or a pipe.")
    sys.stdout.buffer.write(f"{query}\n".encode())
    sys.stdout.buffer.flush()
