"""One file of the input: local, behind a URL, or a stream that can be read only once."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from mstcluster.errors import UserError

# The first that a store has counts. Its times come last, since a listing and a request for one
# object may round them differently.
VERSION_KEYS = ("ETag", "etag", "generation", "LastModified", "mtime", "modify", "created")

FolderValues = tuple[tuple[str, str | None], ...]
Details = dict[str, Any]  # what fsspec says of one file


@dataclass(frozen=True)
class File:
    path: str  # absolute, or within `system`, or "-"
    name: str  # for messages
    system: Any = None  # fsspec's, for a URL; it holds the host and the login
    size: int | None = None  # None for a stream
    version: tuple = ()  # changes whenever the contents do
    folder_values: FolderValues = ()  # from Hive's key=value folders

    @classmethod
    def at(
        cls,
        path: str,
        name: str,
        system: Any = None,
        folder_values: FolderValues = (),
        listed: Details | None = None,
    ) -> "File":
        """Look a file up. For a remote one, what its folder `listed` may save a request."""
        with failing_as(name):
            if system:
                about = listed or {}
                if about.get("type") != "file" or about.get("size") is None:
                    about = system.info(path)
                version = tuple(filter(None, map(about.get, VERSION_KEYS)))[:1]
                return cls(path, name, system, about["size"], version, folder_values)
            status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode) or path == "/dev/stdin":
            return cls(path, name)
        version = status.st_mtime_ns, status.st_ctime_ns
        return cls(path, name, None, status.st_size, version, folder_values)

    @property
    def is_stream(self) -> bool:
        return self.size is None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with failing_as(self.name):
            opened = self._opened()
        with opened:
            yield opened

    def _opened(self) -> IO[bytes]:
        if self.path == "-":
            return os.fdopen(os.dup(sys.stdin.fileno()), "rb")
        return self.system.open(self.path) if self.system else Path(self.path).open("rb")

    def start(self, length: int) -> bytes:
        assert not self.is_stream
        with self.open() as opened, failing_as(self.name):
            return opened.read(length)

    def is_parquet(self) -> bool:
        return not self.is_stream and starts_as_parquet(self.start(64))

    def has_changed(self, listed: Details | None) -> bool:
        if self.is_stream:
            return False
        try:
            return self != File.at(self.path, self.name, self.system, self.folder_values, listed)
        except UserError:
            return True


def starts_as_parquet(start: bytes) -> bool:
    """Tell Parquet from a header that starts with PAR1, by the control characters that follow."""
    return start[:4] == b"PAR1" and any(b < 32 and b not in b"\t\r\n" for b in start[4:64])


@contextmanager
def failing_as(name: str) -> Iterator[None]:
    """Turn any failure to read into a plain error. A package's own may quote a URL's secret."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:
        status = getattr(error, "status", None)
        plain = f"status {status}" if status else type(error).__name__
        reason = getattr(error, "strerror", None) or plain
        raise UserError(f"Cannot read {name}: {reason}. Check its path and permissions.") from None
