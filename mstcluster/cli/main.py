"""The group of commands, and the exit code for every way that one can end."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import click

from mstcluster import __version__
from mstcluster.cli import CANNOT_RUN, INTERRUPTED, PIPE_CLOSED
from mstcluster.cli.options import click_command
from mstcluster.cli.run import run_command
from mstcluster.cli.sql import print_query
from mstcluster.errors import UserError, spell, without_secrets
from mstcluster.library.spelling import as_flag
from mstcluster.settings.commands import COMMANDS, SQL
from mstcluster.wording import printable


@click.group(
    commands=[
        click_command(c, print_query if c is SQL else run_command) for c in COMMANDS.values()
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="""\b
Examples:
  mstcluster elbow data.csv
  mstcluster cluster data.csv -k 5
  mstcluster cluster --help""",
)
@click.version_option(__version__, prog_name="mstcluster")
def group() -> None:
    """Cluster the rows of CSV and Parquet files.

    Starting centers come from a minimum spanning tree, so one run is enough and every run gives
    the same answer.
    """


def main(arguments: Sequence[str] | None = None, owns_process: bool = False) -> int:
    """Run a command and return its exit code. It `owns_process` if nothing else runs there."""
    try:
        # On Windows click would expand every glob, even a quoted pattern of columns.
        run = partial(group.main, standalone_mode=False, windows_expand_args=False)
        return run(arguments, "mstcluster", obj=owns_process) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return CANNOT_RUN
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "mstcluster"
        hint = ". Give one INPUT, with a glob in quotes." if "extra arg" in error.message else ""
        return _fail(f"{error.format_message()}{hint} See {command} --help.")
    except UserError as error:
        return _fail(spell(error.message, as_flag))
    except click.Abort as error:  # click turns both Ctrl-C and an EOFError into this
        cause = error.__cause__
        return _unexpected(cause) if isinstance(cause, EOFError) else INTERRUPTED
    except SystemExit as error:  # click answers a closed pipe with 1
        return PIPE_CLOSED if error.code == 1 else int(error.code or 0)
    except MemoryError:
        return _fail("There is not enough memory. Use fewer rows or columns, or --engine dask.")
    except Exception as error:
        return _unexpected(error)


def _unexpected(error: Exception) -> int:
    if os.environ.get("MSTCLUSTER_DEBUG"):
        raise error
    if isinstance(error, OSError):
        return _fail(f"{error.filename or 'Input or output failed'}: {error.strerror or error}.")
    return _fail(f"Unexpected {error!r}. Set MSTCLUSTER_DEBUG=1 to see where, and report it.")


def _fail(message: str) -> int:
    with suppress(OSError):
        click.echo(f"Error: {printable(without_secrets(message))}", err=True)
    return CANNOT_RUN
