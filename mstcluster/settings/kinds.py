"""The kinds of value that options take. Each reads both the shell's text and Python's objects."""

import csv
import io
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from mstcluster.settings.limits import ALL_ROWS


@dataclass(frozen=True)
class Kind:
    placeholder: str  # for the value in the help; empty for a switch, which takes none
    expected: str
    convert: Callable[[Any], Any]  # raises ValueError, TypeError or LookupError
    choices: tuple[str, ...] = ()
    repeats: bool = False


def whole(least: int, most: int = ALL_ROWS) -> Kind:
    def convert(value: Any) -> int:
        count = int(value) if isinstance(value, str) else operator.index(value)
        return _provided(least <= count <= most and not isinstance(value, bool), count)

    upper = f" to {most}" if most < ALL_ROWS else " up, of at most 18 digits"
    return Kind("N", f"a whole number from {least}{upper}", convert)


def real(least: float, most: float = math.inf) -> Kind:
    def convert(value: Any) -> float:
        amount = float(value)
        return _provided(least <= amount <= most and math.isfinite(amount), amount)

    upper = f" to {most:g}" if most < math.inf else " up"
    return Kind("X", f"a number from {least:g}{upper}", convert)


def one_of(choices: Iterable[str], placeholder: str = "NAME") -> Kind:
    names = tuple(choices)

    def convert(value: Any) -> str:
        return _provided(str(value).lower() in names, str(value).lower())

    return Kind(placeholder, f"one of {', '.join(map(repr, names))}", convert, names)


def texts(placeholder: str) -> Kind:
    def convert(value: Any) -> tuple[str, ...]:
        is_several = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(_text, value if is_several else [value]))

    return Kind(placeholder, "text or a list of texts", convert, repeats=True)


def split_list(text: str) -> list[str]:
    """Split a list at its commas, except within quotes."""
    return [item.strip() for item in next(csv.reader([text], skipinitialspace=True), [])]


def join_list(items: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(items)
    return line.getvalue().removesuffix("\r\n")


def split_range(text: str) -> tuple[float, float]:
    low, high = (end.strip() for end in text.split(":"))
    return float(low or 0), float(high or math.inf)


def split_names(entries: Iterable[str]) -> dict[int, str]:
    return {int(entry.partition("=")[0]): entry.partition("=")[2].strip() for entry in entries}


def _range(value: Any) -> str:
    if not isinstance(value, str):
        value = ":".join("" if end is None else str(end) for end in value)
    low, high = split_range(value)
    return _provided(0 <= low <= high and low < math.inf and value.strip() != ":", value)


def _names(value: Any) -> tuple[str, ...]:
    """Convert names to `N=NAME` entries. A comma splits only before a number and `=`."""
    if isinstance(value, Mapping):
        entries = [f"{number}={name}" for number, name in value.items()]
    elif (given := COLUMNS.convert(value)) and not re.match(r"\s*\d+\s*=", given[0]):
        entries = [f"{number}={name}" for number, name in enumerate(given)]
        _provided(len(entries) > 1 and isinstance(value, list), entries)
    else:
        entries = [entry for text in given for entry in re.split(r",(?=\s*\d+\s*=)", text)]
    names = split_names(entries)
    return _provided(all(names.values()) and len(names) == len(entries), tuple(entries))


def _orders(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [f"{name}:{join_list(levels)}" for name, levels in value.items()]
    entries = COLUMNS.convert(value)
    return _provided(all(":" in entry and "\n" not in entry for entry in entries), entries)


def _provided(holds: bool, value: Any) -> Any:
    if not holds:
        raise ValueError
    return value


def _text(value: Any) -> str:
    """Convert one name to text. A number will do, since a frame's columns may be named so."""
    return _provided(isinstance(value, str) or not isinstance(value, Iterable), str(value))


def _switch(value: Any) -> bool:
    return _provided(value in (True, False), bool(value))


def _delimiter(value: Any) -> str:
    mark = {"tab": "\t", "\\t": "\t"}.get(value, value)
    is_character = len(mark) == 1 and str.isascii(mark) and mark not in '"\r\n'
    return _provided(is_character or mark == "space", mark)


def _encoding(value: Any) -> str:
    "".encode(value)
    return value


def _sample_size(value: Any) -> int:
    return ALL_ROWS if str(value).lower() == "all" else whole(1).convert(value)


SWITCH = Kind("", "True or False", _switch)
EITHER_WAY = Kind("", "True or False", _switch, choices=("on", "off"))
COLUMN = Kind("COL", "a column's name", _text)
COLUMNS = texts("COLS")
ORDER = Kind("COL:LIST", "a column and its levels, as size:low,mid,high", _orders, repeats=True)
RANGE = Kind("LOW:HIGH", "a range, such as 100:250, 100: or :250", _range)
NAMES = Kind("N=NAME,...", "one name for each number, as 0=Loyal,1=New", _names, repeats=True)
NAME = Kind("NAME", "a name", _text)
ADDRESS = Kind("ADDRESS", "an address", _text)
FILE = Kind("FILE", "a file", lambda value: value)  # whoever opens it judges it
MODEL = Kind("MODEL", "a model", lambda value: value)
DELIMITER = Kind("CHAR", "one ASCII character, or the word tab or space", _delimiter)
ENCODING = Kind("NAME", "an encoding, such as utf-8 or cp1252", _encoding)
SAMPLE_SIZE = Kind("N|all", "a number of rows, or the word all", _sample_size)
