"""Output files that appear whole or not at all.

Every output is written under a hidden name beside its place. Only when all are complete do they
take their places, each by one rename.
"""

import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mstcluster.errors import UserError

MARKER = "_MSTCLUSTER"  # marks a folder of parts as ours to replace; Parquet readers skip it


@dataclass(frozen=True)
class Destination:
    name: str  # as the user gave it
    place: Path | None  # with links followed; None for standard output
    draft: Path | None  # None for a stream or a device, which is written directly

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        path = self.draft or self.place
        try:
            with (
                path.open("wb") if path else open(sys.stdout.fileno(), "wb", closefd=False) as file
            ):
                yield file
        except BrokenPipeError:
            raise
        except OSError as error:
            raise _unwritable(self.name, error) from error


def is_stream(name: str) -> bool:
    path = Path(name)
    return is_standard_output(name) or (path.exists() and not path.is_file() and not path.is_dir())


def is_standard_output(name: str) -> bool:
    return name in ("-", "/dev/stdout", "/dev/fd/1")


class Outputs:
    """Reserve every output before the work, write them, then `publish`. Leaving drops drafts."""

    def __init__(self, inputs: list[Path]) -> None:
        self.inputs = [path.resolve() for path in inputs if path.exists()]
        self.destinations: list[Destination] = []

    def __enter__(self) -> "Outputs":
        return self

    def __exit__(self, *_: object) -> None:
        for destination in self.destinations:
            _remove(destination.draft)

    def reserve(self, name: str, folder: bool = False, renews: str | None = None) -> Destination:
        """`renews` names one input, such as last night's model, that this output may replace."""
        inputs = list(self.inputs)
        if renews and Path(renews).resolve() in inputs:
            inputs.remove(Path(renews).resolve())
        if "://" in name:
            raise UserError(f"Cannot write to the URL '{name}'. Give a local or mounted path.")
        if is_stream(name):
            if folder:
                raise UserError(
                    f"--engine dask writes a folder of parts, not '{name}'. Name one with -o."
                )
            destination = Destination(name, None if is_standard_output(name) else Path(name), None)
        else:
            place = Path(os.path.realpath(name))
            _require_replaceable(name, place, folder, inputs)
            draft = place.with_name(f".{place.name[:60]}.{secrets.token_hex(4)}.tmp")
            destination = Destination(name, place, draft)
        if name != os.devnull and any(
            _overlap(destination.place, d.place) for d in self.destinations
        ):
            raise UserError(f"Two outputs would go to '{name}'. Give each its own name.")
        self.destinations.append(destination)
        _start_draft(destination, folder)
        return destination

    def publish(self) -> None:
        with _uninterrupted():
            for destination in self.destinations:
                if destination.draft and destination.place:
                    _replace(destination.draft, destination.place)


def _require_replaceable(name: str, place: Path, folder: bool, inputs: list[Path]) -> None:
    if any(_overlap(place, source) for source in inputs):
        raise UserError(
            f"The output '{name}' is the input, holds it or lies in it. Choose another with -o."
        )
    if not place.exists():
        return
    if folder and not (place / MARKER).exists() and (place.is_file() or any(place.iterdir())):
        raise UserError(f"'{name}' exists and is not an earlier run's folder. Choose another name.")
    if not folder and place.is_dir():
        raise UserError(f"'{name}' is a folder. Name a file.")
    if not os.access(place, os.W_OK):
        raise UserError(f"'{name}' is read-only. Choose another name, or change its permissions.")


def _overlap(a: Path | None, b: Path | None) -> bool:
    if a is None or b is None:
        return a is b
    return (
        a.is_relative_to(b) or b.is_relative_to(a) or (a.exists() and b.exists() and a.samefile(b))
    )


def _start_draft(destination: Destination, folder: bool) -> None:
    """The draft has the permissions of what it replaces before it has any data."""
    draft, place = destination.draft, destination.place
    if draft is None or place is None:
        return
    try:
        if folder:
            draft.mkdir()
            (draft / MARKER).touch()
        else:
            draft.touch(exist_ok=False)
        if place.exists():
            shutil.copymode(place, draft)
            if sys.platform != "win32":
                owner = place.stat()
                with suppress(PermissionError):
                    os.chown(draft, -1 if os.geteuid() else owner.st_uid, owner.st_gid)
    except OSError as error:
        raise _unwritable(destination.name, error) from error


def _replace(draft: Path, place: Path) -> None:
    if draft.is_dir() and place.exists():  # a rename cannot replace a folder that has files
        retired = place.rename(draft.with_suffix(".old"))
        draft.rename(place)
        _remove(retired)
    else:
        draft.replace(place)


def _remove(path: Path | None) -> None:
    if path and path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    elif path and path.exists():
        path.unlink()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C between two renames would leave outputs of two different runs."""
    numbers = (signal.SIGINT, signal.SIGTERM) * (
        threading.current_thread() is threading.main_thread()
    )
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _unwritable(name: str, error: OSError) -> UserError:
    reason = error.strerror or error
    return UserError(f"Cannot write '{name}': {reason}. Check its folder, or choose another name.")
