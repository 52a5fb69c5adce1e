"""Options as the shell and as Python write them, singly and as a whole command or call."""

import os
import re
import shlex
import sys
from pathlib import PurePath
from typing import Any

from mstcluster.errors import without_secrets
from mstcluster.settings.catalog import ALGORITHMS
from mstcluster.settings.commands import options_for
from mstcluster.settings.declare import Given
from mstcluster.settings.limits import ALL_ROWS
from mstcluster.settings.method import Method

LETTERS = {
    "k": "-k",
    "algorithm": "-a",
    "columns": "-c",
    "delimiter": "-d",
    "encoding": "-e",
    "exclude": "-x",
    "output": "-o",
    "quiet": "-q",
}


def long_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flag(name: str, value: Any) -> str:
    """Spell an option as the shell's flag, for a message that mentions it."""
    return shell_line(_words(name, value))


def command_line(command: str, source: str, given: Given) -> str:
    words = []
    for name in filter(given.__contains__, dict.fromkeys(["model", *options_for(command)])):
        for value in given[name] if isinstance(given[name], tuple) else [given[name]]:
            words += _words(name, value)
    if without_secrets(source) != source:
        return f'mstcluster {command} "$URL" {shell_line(words)}'.rstrip()
    source = f"./{source}" if source.startswith("-") and source != "-" else source
    return shell_line(["mstcluster", command, source, *words])


def python_call(command: str, given: Given) -> str:
    keywords = [f"{n}={_plain(given[n])!r}" for n in options_for(command) if n in given]
    owner = "model" if command in ("predict", "check") else "mstcluster"
    return f"{owner}.{command}({', '.join(['data', *keywords])})"


def repeatable(given: Given) -> Given:
    """Drop the options that the command sets by itself, and that a user would not type."""
    idle = {"model": True, "renew": True, "label_column": "cluster"}
    return {name: value for name, value in given.items() if name not in idle or value != idle[name]}


def without_folders(path: Any) -> Any:
    """Return a file's own name. A URL with a login stays, for `command_line` to hide whole."""
    if not isinstance(path, str | os.PathLike) or without_secrets(str(path)) != str(path):
        return path
    return PurePath(path).name or path


def next_options(earlier: Given, k: int | None, method: Method | None = None) -> Given:
    """Return the options of a `cluster` run that reads and prepares the input as an earlier one."""
    given = {name: value for name, value in earlier.items() if name in options_for("cluster")}
    given.pop("threads", None)
    if k:
        given["k"] = k
    if method is None or not method.init:
        given.pop("sample_size", None)
    if method and method.name != Method().name:
        choices = {"algorithm": method.algorithm, "init": method.init, "cut": method.cut}
        usual = {"algorithm": "kmeans", "init": ALGORITHMS[method.algorithm].init}
        given |= {name: word for name, word in choices.items() if word and word != usual.get(name)}
        if not method.init:
            del given["k"]
    return given


def shell_line(words: list[str]) -> str:
    return " ".join(map(_windows_word if sys.platform == "win32" else _posix_word, words))


def _windows_word(word: str) -> str:
    """Quote a word for PowerShell, and for cmd too unless it has a character that cmd expands."""
    if re.fullmatch(r"-[a-z0-9-]*|[\w./\\][\w.:/\\-]*", word):
        return word
    if not re.search(r'["“”„$`%!]|\\$', word):
        return f'"{word}"'
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _posix_word(word: str) -> str:
    """Quote a word for a POSIX shell. A character that would not show is written as bytes."""
    if word.isprintable():
        return shlex.quote(word)

    def escaped(found: re.Match) -> str:
        return "".join(f"\\x{byte:02x}" for byte in found[0].encode(errors="surrogateescape"))

    return f"$'{re.sub(r'[^a-zA-Z0-9 ./_,=-]', escaped, word)}'"


def _words(name: str, value: Any) -> list[str]:
    if value is False:
        return [long_flag(f"no_{name}")]
    flag = LETTERS.get(name, long_flag(name))
    return [flag] if value is None or value is True else [flag, str(_plain(value))]


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, str):
        return "tab" if value == "\t" else without_secrets(value)
    if isinstance(value, int | float):
        return "all" if value == ALL_ROWS else value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return "FILE"  # a model or a table that was given as an object
