"""What INPUT names: standard input, a file, or the parts of a folder, a glob or a URL."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import unquote

from mstcluster.errors import UserError

PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".psv")
PACKED_SUFFIXES = (".gz", ".bz2", ".zst", ".xz", ".zip")
NO_DATA = re.compile(r"(?i)\.(clustered|centers|seeds)[./]|(^|/)(readme|license)[^/]*$")
PARQUET_MAGIC = b"PAR1"


@dataclass(frozen=True)
class Source:
    location: str  # an absolute path, a URL, or "-"
    name: str  # for messages
    keys: tuple[tuple[str, str | None], ...] = ()  # from Hive's key=value folders

    @property
    def is_remote(self) -> bool:
        return "://" in self.location

    @property
    def is_stream(self) -> bool:
        """It can be read only once."""
        return not self.is_remote and (
            self.location in ("-", "/dev/stdin") or not Path(self.location).is_file()
        )

    def open(self) -> IO[bytes]:
        if self.location == "-":
            return os.fdopen(os.dup(sys.stdin.fileno()), "rb")
        if self.is_remote:
            import fsspec

            return fsspec.open(self.location, "rb").open()
        return Path(self.location).open("rb")

    def is_parquet(self) -> bool:
        with self.open() as file:
            return file.read(4) == PARQUET_MAGIC


def find_sources(text: str) -> list[Source]:
    if text == "-":
        return [Source("-", "standard input")]
    path = Path(text)
    if path.exists() and not path.is_dir():
        return [Source(str(path.absolute()), text)]
    if not path.exists() and not re.search(r"://|[*?[]", text):
        raise UserError(f"There is no file or folder '{text}'. Check the path.")
    if parts := _find_parts(text):
        return parts
    raise UserError(f"'{text}' has no CSV or Parquet files. Check the path.")


def split_suffix(name: str) -> tuple[str, str, str]:
    """`data.CSV.gz` is ("data", ".csv", ".gz"). Either suffix may be empty."""
    found = []
    for suffixes in (PACKED_SUFFIXES, PARQUET_SUFFIXES + TEXT_SUFFIXES):
        found.append(next((suffix for suffix in suffixes if name.lower().endswith(suffix)), ""))
        name = name[: len(name) - len(found[-1])]
    return name, found[1], found[0]


def _find_parts(text: str) -> list[Source]:
    import fsspec

    try:
        system, root = fsspec.core.url_to_fs(text)
    except (ImportError, ValueError) as error:
        raise UserError(f"Cannot open this URL: {error}") from error
    is_local = "file" in system.protocol
    if system.isfile(root):
        # A query string may hold a credential, so it stays out of messages and file names.
        return [Source(root, root) if is_local else Source(text, root.partition("?")[0])]
    is_folder = system.isdir(root)
    base = PurePosixPath(root if is_folder else re.split(r"[*?[]", root)[0].rpartition("/")[0])
    found = system.find(root, detail=True) if is_folder else system.glob(root, detail=True)
    paths = [
        path for path, about in found.items() if about["type"] != "directory" and about["size"]
    ]
    inner = {
        PurePosixPath(path).relative_to(base): path for path in sorted(paths, key=_natural_order)
    }
    return [
        Source(
            inner[name] if is_local else system.unstrip_protocol(inner[name]),
            f"{base.name}/{name}",
            _hive_keys(name),
        )
        for name in _data_files(list(inner), is_folder)
    ]


def _data_files(paths: list[PurePosixPath], is_folder: bool) -> list[PurePosixPath]:
    """Not hidden files, and, where there is anything else, not notes or our own outputs."""
    paths = [
        p for p in paths if not any(s.startswith(("_", ".")) and "=" not in s for s in p.parts)
    ]
    if is_folder:
        paths = [path for path in paths if any(split_suffix(path.name)[1:]) or not path.suffix]
    return [path for path in paths if not NO_DATA.search(str(path))] or paths


def _natural_order(path: str) -> list[str]:
    """part.2 comes before part.10."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", path)]


def _hive_keys(path: PurePosixPath) -> tuple[tuple[str, str | None], ...]:
    pairs = (folder.split("=", 1) for folder in path.parts[:-1] if "=" in folder)
    return tuple(
        (unquote(key), None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value))
        for key, value in pairs
    )
