"""The entry point: the group of commands, and the exit code for every way that a run can end."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from mstcluster import __version__
from mstcluster.cli import check, cluster, compare, elbow, predict, seed
from mstcluster.errors import UserError, printable

CANNOT_RUN, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


@click.group(
    commands=[module.command for module in (seed, cluster, elbow, compare, predict, check)],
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


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return group.main(arguments, "mstcluster", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return CANNOT_RUN
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "mstcluster"
        hint = ". Give one INPUT, with a glob in quotes." * ("extra argument" in error.message)
        return _fail(f"{error.format_message()}{hint} See {command} --help.")
    except UserError as error:
        return _fail(str(error))
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except (
        SystemExit
    ) as error:  # click answers a closed pipe with 1, which here means a failed check
        return PIPE_CLOSED if error.code == 1 else int(error.code or 0)
    except MemoryError:
        return _fail(
            "There is not enough memory. Use --engine dask, or choose fewer columns with -c."
        )
    except Exception as error:
        if os.environ.get("MSTCLUSTER_DEBUG"):
            raise
        if isinstance(error, OSError):
            return _fail(
                f"{error.filename or 'Input or output failed'}: {error.strerror or error}."
            )
        return _fail(f"Unexpected {error!r}. Set MSTCLUSTER_DEBUG=1 to see where, and report it.")


def run() -> NoReturn:
    """Set up the process around `main`."""
    # Work is split over our own threads, in fixed blocks. Library threads would only contend.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[name] = "1"
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    code = main()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:
        code = code or PIPE_CLOSED
    os._exit(code)  # everything is closed; unloading the libraries would only take time


def _stop(number: int, _: object) -> NoReturn:
    """Leave through the `with` blocks, which remove the drafts."""
    raise SystemExit(128 + number)


def _fail(message: str) -> int:
    click.echo(f"Error: {printable(message)}", err=True)
    return CANNOT_RUN
