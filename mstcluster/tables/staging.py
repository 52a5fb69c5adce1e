"""Output files that appear whole or not at all.

Every output is written under a hidden name beside its place. Only when all are complete and on the
disk do they take their places. If one cannot, the old files all come back.
"""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from mstcluster import drafts
from mstcluster.errors import UserError, option
from mstcluster.tables.formats import Format, format_of, require_writable
from mstcluster.tables.listing import Listing
from mstcluster.tables.replacing import replacing

MARKER = "_MSTCLUSTER"  # marks a folder of parts as ours to replace; Parquet readers skip it


@dataclass(frozen=True)
class Destination:
    name: str  # as the user gave it
    location: Path | None  # with links followed; None for standard output
    draft: Path | None  # None for a stream or a device, which is written directly
    form: Format

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        path = self.draft or self.location
        with (
            _failing_as(self.name),
            path.open("wb") if path else open(sys.stdout.fileno(), "wb", closefd=False) as file,
            drafts.before_discarding(partial(os.close, file.fileno())),  # Windows keeps open files
        ):
            yield file


OutputPath = str | os.PathLike[str] | Destination


def is_stream(name: str) -> bool:
    path = Path(name)
    return is_standard_output(name) or (path.exists() and not path.is_file() and not path.is_dir())


def is_standard_output(name: str) -> bool:
    return name in ("-", "/dev/stdout", "/dev/fd/1")


class Outputs:
    """Reserve every output before the work, write them, then `sync` and `publishing`."""

    def __init__(self, listing: Listing | None, *other_inputs: str) -> None:
        names = [*other_inputs]
        if listing:
            names += [listing.given, *(file.path for file in listing.files if not file.system)]
        paths = [Path("/dev/stdin" if name == "-" else name) for name in names]
        self.inputs = [path.resolve() for path in paths if path.exists()]
        self.destinations: list[Destination] = []

    def __enter__(self) -> "Outputs":
        return self

    def __exit__(self, *_: object) -> None:
        for destination in self.destinations:
            if destination.draft:
                drafts.discard(destination.draft)

    def reserve(self, name: str, folder: bool = False, renews: str | None = None) -> Destination:
        """Check an output and start its draft. It may replace no input but the one it `renews`."""
        inputs = list(self.inputs)
        if renews and Path(renews).resolve() in inputs:
            inputs.remove(Path(renews).resolve())
        if "://" in name:
            raise UserError(f"Cannot write to the URL '{name}'. Give a local or mounted path.")
        location, draft = None if is_standard_output(name) else Path(name), None
        if not is_stream(name):
            location = Path(os.path.realpath(name))
            _require_replaceable(name, location, folder, inputs)
            draft = location.with_name(f".{location.name[:60]}.{os.urandom(4).hex()}.tmp")
        elif folder:
            raise UserError(
                f"{option('engine', 'dask')} writes a folder of parts, not '{name}'. Name one."
            )
        if name != os.devnull and any(_overlap(location, d.location) for d in self.destinations):
            raise UserError(f"Two outputs would go to '{name}'. Give each its own name.")
        self.destinations.append(Destination(name, location, draft, format_of(name)))
        if location and draft:
            with _failing_as(name):
                _start_draft(draft, location, folder)
        return self.destinations[-1]

    def reserve_table(self, name: str, renews: str | None = None) -> Destination:
        require_writable(format_of(name), name)
        return self.reserve(name, renews=renews)

    def reserve_rows(self, name: str, listing: Listing | None, folder: bool) -> Destination:
        """Reserve the output for the rows. A name that gives no format gets the input's."""
        require_writable(format_of(name), name)
        rows = self.reserve(name, folder)
        if rows.form.suffix or not rows.draft or not listing:
            return rows
        form = replace(rows.form, suffix=input_suffix(listing))
        require_writable(form, name)
        return replace(rows, form=form)

    def sync(self) -> None:
        for destination in self.destinations:
            if draft := destination.draft:
                with _failing_as(destination.name):
                    for path in [*draft.iterdir(), draft] if draft.is_dir() else [draft]:
                        _sync(path)

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Put the outputs in their places for the block. They stay there unless it fails."""
        moves = [(d.name, d.location, d.draft) for d in self.destinations if d.location and d.draft]
        with replacing() as move:
            for name, location, draft in moves:
                with _failing_to_replace(name):
                    move(draft, location)
            for folder in {location.parent for _, location, _ in moves}:
                with suppress(OSError):  # some file systems cannot sync a folder
                    _sync(folder)
            yield


def input_suffix(listing: Listing) -> str:
    first = listing.files[0]
    suffix = format_of(first.name).suffix
    if suffix != ".csv" and first.is_parquet():
        return ".parquet"
    return ".tsv" if suffix == ".tsv" else ".csv"


@contextmanager
def staged(
    path: OutputPath,
    listing: Listing | None = None,
    reserve: Callable[..., Destination] = Outputs.reserve,
) -> Iterator[Destination]:
    """Stage one output and publish it at the end, unless the caller has staged it with others."""
    if isinstance(path, Destination):
        yield path
        return
    with Outputs(listing) as outputs:
        yield reserve(outputs, os.fsdecode(path))
        outputs.sync()
        with outputs.publishing():
            pass


def _require_replaceable(name: str, location: Path, folder: bool, inputs: list[Path]) -> None:
    if any(_overlap(location, source) for source in inputs):
        raise UserError(
            f"The output '{name}' is the input, holds it or lies in it. Choose another name."
        )
    if not location.exists():
        return
    if (
        folder
        and not (location / MARKER).exists()
        and (location.is_file() or any(location.iterdir()))
    ):
        raise UserError(f"'{name}' exists and is not an earlier run's folder. Choose another name.")
    if not folder and location.is_dir():
        raise UserError(f"'{name}' is a folder. Name a file.")
    if not os.access(location, os.W_OK):
        raise UserError(f"'{name}' is read-only. Choose another name, or change its permissions.")
    if sys.platform == "win32":
        with _failing_to_replace(name):
            location.rename(location)  # changes nothing, but fails while the file is open


def _overlap(a: Path | None, b: Path | None) -> bool:
    if a is None or b is None:
        return a is b
    is_same = a.exists() and b.exists() and a.samefile(b)
    return is_same or a.is_relative_to(b) or b.is_relative_to(a)


def _start_draft(draft: Path, location: Path, folder: bool) -> None:
    """Create an empty draft, with the permissions of what it will replace."""
    drafts.note(draft)
    if folder:
        draft.mkdir()
        (draft / MARKER).touch()
    else:
        draft.touch(exist_ok=False)
    if location.exists():
        shutil.copymode(location, draft)
        if sys.platform != "win32":
            owner = location.stat()
            with suppress(PermissionError):
                os.chown(draft, -1 if os.geteuid() else owner.st_uid, owner.st_gid)


def _sync(path: Path) -> None:
    if sys.platform == "win32" and path.is_dir():  # it cannot open a folder
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_WRONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _failing_as(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(
            f"Cannot write '{name}': {error.strerror or error}. "
            "Check its folder, or choose another name."
        ) from error


@contextmanager
def _failing_to_replace(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Cannot replace '{name}': {error.strerror or error}. Close any program that has it "
            "open, or choose another name. Nothing was replaced."
        ) from error
