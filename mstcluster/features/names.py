"""Matching what users type to a table's column names."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from unicodedata import normalize

from mstcluster.errors import UserError
from mstcluster.wording import listed, quoted


def match_all(lists: Sequence[str], names: Sequence[str], option: str) -> list[str]:
    """Each entry is a name, or a comma-separated list of names and wildcards."""
    patterns = [p for entry in lists for p in ([entry] if entry in names else entry.split(","))]
    matched = [name for p in patterns if p.strip() for name in _match(p, names, option)]
    return list(dict.fromkeys(matched))


def match_one(pattern: str, names: Sequence[str], option: str) -> str:
    matched = _match(pattern, names, option)
    if len(matched) > 1:
        raise UserError(f"{option} {quoted(pattern)} fits {listed(matched)}. Give one exact name.")
    return matched[0]


def spellings_of(wanted: str, names: Collection[str]) -> list[str]:
    if wanted in names:
        return [wanted]
    return [name for name in names if _plain(name) == _plain(wanted)]


def _match(pattern: str, names: Sequence[str], option: str) -> list[str]:
    if found := spellings_of(pattern.strip(), names):
        return found
    if found := [name for name in names if fnmatchcase(_plain(name), _plain(pattern))]:
        return found
    by_plain = {_plain(name): name for name in names}
    close = get_close_matches(_plain(pattern), by_plain, 1)
    hint = f" Did you mean {quoted(by_plain[close[0]])}?" if close else ""
    raise UserError(
        f"{option}: no column {quoted(pattern)}.{hint} The columns are {listed(names)}."
    )


def _plain(name: str) -> str:
    return re.sub(r"\s+", "_", normalize("NFKC", name).strip().casefold())
