"""The files that an input names: one, or the parts of a folder, a glob or a URL.

Every file that is met is either a part or is listed as skipped, with the reason.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch, fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

from mstcluster.errors import UserError, without_secrets
from mstcluster.tables.files import Details, File, FolderValues, failing_as
from mstcluster.tables.formats import format_of
from mstcluster.wording import listed

WILDCARD = re.compile(r"[*?[]")
NOTES = re.compile(r"(?i)(readme|licen[cs]e)(\.(txt|md|rst))?")
HADOOP_PART = re.compile(r"part-.*\.c\d+")
OUTPUT = re.compile(r".*\.(clustered|centers|seeds)(\.\w+){0,2}")
# These keep replaced rows in old files, and only their logs know which files are live.
LOGGED_TABLES = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


@dataclass(frozen=True)
class Listing:
    given: str
    files: list[File]
    skipped: dict[str, str] = field(default_factory=dict)
    remote_folders: frozenset[str] = frozenset()  # one request to each tells of all its parts

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Fail if a file changes during the block. That takes the place of any error it caused."""
        try:
            yield
        except Exception:
            self._require_unchanged()
            raise
        self._require_unchanged()

    def _require_unchanged(self) -> None:
        if system := self.files[0].system:
            system.invalidate_cache()
        now: dict[str, Details] = {}
        for folder in self.remote_folders:
            with suppress(Exception):  # each part is then asked for, and one that is gone is named
                now |= {details["name"]: details for details in system.ls(folder, detail=True)}
        if changed := next((f for f in self.files if f.has_changed(now.get(f.path))), None):
            raise UserError(
                f"The input changed during the run: {changed.name}. Run again when it is complete."
            ) from None


class _Entry(NamedTuple):
    name: str
    path: str
    is_folder: bool
    details: Details | None = None  # of a remote one


def find_files(text: str) -> Listing:
    if text == "-":
        return Listing(text, [File("-", "standard input")])
    system, root = _resolve(text)
    name = without_secrets(text)
    steps: list[str] = []
    with failing_as(name):
        # In a web address, a question mark starts the query.
        while WILDCARD.search(without_secrets(root)) and not _exists(system, root):
            root, _, step = root.rpartition("/")
            steps.insert(0, step)
        if not steps and _is_file(system, root):
            return Listing(text, [File.at(root, name, system)])
        if root and not _exists(system, root):
            raise UserError(f"There is no file or folder '{name}'. Check the path.")
        search = _FolderWalk(system, root if system else f"{root}/")  # C: alone is not C:/
        search.run(steps)
    if not search.files:
        skipped = f" Skipped: {listed(list(search.skipped), 4)}." if search.skipped else ""
        raise UserError(f"'{name}' has no CSV or Parquet files.{skipped} Check the path.")
    return Listing(text, search.files, search.skipped, frozenset(search.remote_folders))


def _resolve(text: str) -> tuple[Any, str]:
    """Return the fsspec file system, or None for this machine's, and the path within it."""
    if "://" not in text:
        return None, Path(text).absolute().as_posix()
    import fsspec

    try:
        system, root = fsspec.core.url_to_fs(text)
    except Exception as error:
        reason = error if isinstance(error, ImportError) else type(error).__name__
        raise UserError(f"Cannot open {without_secrets(text)}: {reason}. Check the URL.") from None
    system.invalidate_cache()  # fsspec shares it, and its listings, with the whole process
    return (None if "file" in system.protocol else system), root


def _exists(system: Any, path: str) -> bool:
    return system.exists(path) or system.isdir(path) if system else os.path.lexists(path)


def _is_file(system: Any, path: str) -> bool:
    if system:
        return not path.endswith("/") and system.isfile(path)
    return os.path.lexists(path) and not Path(path).is_dir()


class _FolderWalk:
    def __init__(self, system: Any, root: str) -> None:
        self.system, self.root = system, root
        self.title = PurePosixPath(without_secrets(root)).name
        self.files: list[File] = []
        self.skipped: dict[str, str] = {}
        self.outputs: list[File] = []
        self.remote_folders: set[str] = set()
        self.seen: set[str] = set()

    def run(self, steps: list[str]) -> None:
        """Collect the files below the root that fit `steps`, which is a glob split by folder."""
        for folder in _enclosing_tables(self.root):
            self._refuse_logged_table(folder)
        self._visit(self.root, (), steps)
        if self.files:
            self.skipped |= {file.name: "an earlier run's output" for file in self.outputs}
        else:
            self.files = self.outputs

    def _visit(self, folder: str, trail: tuple[str, ...], steps: list[str]) -> None:
        if self._is_repeat(folder, trail):
            return
        entries = sorted(self._entries(folder, trail), key=_natural_order)
        if {entry.name for entry in entries} & {key.split("/")[0] for key in LOGGED_TABLES}:
            self._refuse_logged_table(folder)
        for entry in entries:
            here, rest = (*trail, entry.name), _remaining(steps, entry)
            if rest is None:
                continue
            if entry.name.startswith(("_", ".")) and "=" not in entry.name:
                self.skipped[self._name(here)] = "hidden"
            elif entry.is_folder:
                self._visit(entry.path, here, rest)
            elif not self._is_repeat(entry.path, here):
                self._judge(entry, here, is_asked_for=bool(steps) and steps[-1][-1] != "*")
                if self.system:
                    self.remote_folders.add(folder)

    def _judge(self, entry: _Entry, trail: tuple[str, ...], is_asked_for: bool) -> None:
        name, values = trail[-1], _folder_values(trail)
        file = File.at(entry.path, self._name(trail), self.system, values, entry.details)
        if file.is_stream:
            self.skipped[file.name] = "not a regular file"
        elif not file.size:
            self.skipped[file.name] = "empty"
        elif NOTES.fullmatch(name) or not (is_asked_for or _may_be_table(file, name)):
            self.skipped[file.name] = "not named as a table"
        else:
            (self.outputs if _is_our_output(file, trail) else self.files).append(file)

    def _entries(self, folder: str, trail: tuple[str, ...]) -> list[_Entry]:
        with failing_as(self._name(trail)):
            if not self.system:
                return [_Entry(p.name, p.as_posix(), p.is_dir()) for p in Path(folder).iterdir()]
            return [
                _Entry(PurePosixPath(e["name"]).name, e["name"], e["type"] == "directory", e)
                for e in self.system.ls(folder, detail=True)
                if e["name"].strip("/") != folder.strip("/")
            ]

    def _is_repeat(self, path: str, trail: tuple[str, ...]) -> bool:
        real = path if self.system else os.path.realpath(path)
        if is_repeat := real in self.seen:
            self.skipped[self._name(trail)] = "already read under another name"
        self.seen.add(real)
        return is_repeat

    def _refuse_logged_table(self, folder: str) -> None:
        for pattern, kind in LOGGED_TABLES.items():
            system = self.system
            if system.glob(f"{folder}/{pattern}") if system else any(Path(folder).glob(pattern)):
                raise UserError(
                    f"{PurePosixPath(folder).name} is a {kind} table, whose files may hold deleted "
                    f"rows. Export its live rows to plain Parquet with a {kind} reader."
                )

    def _name(self, trail: tuple[str, ...]) -> str:
        return without_secrets("/".join(filter(None, (self.title, *trail))))


def _remaining(steps: list[str], entry: _Entry) -> list[str] | None:
    """Return what is left of a glob below this entry, or None if the entry does not fit it."""
    if not steps:
        return []
    if steps[0] == "**":
        below = _remaining(steps[1:], entry)
        return below if below is not None else steps if entry.is_folder else None
    matches = fnmatchcase if entry.details else fnmatch  # local names have no case on Windows
    fits = entry.name == steps[0] or matches(entry.name, steps[0])
    return steps[1:] if fits and (entry.is_folder or len(steps) == 1) else None


def _enclosing_tables(folder: str) -> Iterator[str]:
    """Yield the folders above, as long as this one may be a partition or the data of a table."""
    while re.search(r"/(data|[^/]*=[^/]*|[\d-]+)/?$", folder):
        folder = folder.rstrip("/").rpartition("/")[0]
        yield folder


def _may_be_table(file: File, name: str) -> bool:
    form = format_of(name.removesuffix(".snappy"))
    is_bare = not re.search(r"\.[a-zA-Z]\w*~?$", form.stem)
    return bool(form.suffix or is_bare or HADOOP_PART.fullmatch(form.stem))


def _is_our_output(file: File, trail: tuple[str, ...]) -> bool:
    """Tell whether we wrote a file. `wheat.seeds.csv` may be data, so it needs our column too."""
    roles = {found[1] for name in trail if (found := OUTPUT.fullmatch(name))}
    if not roles or "clustered" in roles:
        return bool(roles)
    return b"cluster_size" in file.start(1 << 20).replace(b"\0", b"")


def _natural_order(entry: _Entry) -> list[str]:
    """Sort names with their numbers by value, so that part.2 comes before part.10."""
    name = f"{entry.name}/" if entry.is_folder else entry.name
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]


def _folder_values(trail: tuple[str, ...]) -> FolderValues:
    pairs = (folder.split("=", 1) for folder in trail[:-1] if "=" in folder)
    return tuple(
        (unquote(key), None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value))
        for key, value in pairs
    )
