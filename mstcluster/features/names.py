"""Matching what users type to a table's column names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property
from unicodedata import normalize

from mstcluster.errors import UserError, option
from mstcluster.wording import listed, quoted


class Names:
    def __init__(self, names: Iterable[str]) -> None:
        self.exact = dict.fromkeys(names)

    def __contains__(self, name: str) -> bool:
        return name in self.exact

    def spellings_of(self, wanted: str) -> list[str]:
        return [wanted] if wanted in self else self._by_plain.get(_plain(wanted), [])

    def match_all(self, lists: Sequence[str], setting: str, wildcards: bool = True) -> list[str]:
        """Return the columns that fit these names, or comma-separated lists with wildcards."""
        patterns = [p for entry in lists for p in ([entry] if entry in self else entry.split(","))]
        if not wildcards:
            patterns = [p for p in patterns if p in self or not re.search(r"[*?[]", p)]
        matched = [name for p in patterns if p.strip() for name in self._match(p, setting)]
        return list(dict.fromkeys(matched))

    def match_one(self, pattern: str, setting: str) -> str:
        matched = self._match(pattern, setting)
        if len(matched) > 1:
            raise UserError(
                f"{option(setting, pattern)} fits {listed(matched)}. Give one exact name."
            )
        return matched[0]

    @cached_property
    def _by_plain(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for name in self.exact:
            spellings[_plain(name)].append(name)
        return spellings

    def _match(self, pattern: str, setting: str) -> list[str]:
        if found := self.spellings_of(pattern.strip()):
            return found
        wanted, by_plain = _plain(pattern), self._by_plain
        if found := [
            n for plain in by_plain if fnmatchcase(plain, wanted) for n in by_plain[plain]
        ]:
            return found
        # A name that joins several header rows answers to the first of them.
        if len(found := [n for n in self.exact if n.startswith(f"{pattern.strip()} ")]) == 1:
            return found
        close = get_close_matches(wanted, by_plain, 1)
        hint = f" Did you mean {quoted(by_plain[close[0]][0])}?" if close else ""
        raise UserError(
            f"{option(setting)}: no column {quoted(pattern)}.{hint} "
            f"The columns are {listed(list(self.exact))}."
        )


def words_of(name: str) -> str:
    """Return a name in any style, such as `ShopLon` or `shop lon`, as `shop_lon`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return re.sub(r"[\W_]+", "_", spaced).strip("_") or name


def _plain(name: str) -> str:
    return re.sub(r"\s+", "_", normalize("NFKC", name).strip().casefold())
