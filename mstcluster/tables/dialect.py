"""How a text file is spelled: its separator, quotes, encoding and line ends."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from mstcluster.errors import UserError, option

SEPARATORS = "\t;|,"  # where several fit as well, the earlier: a comma may be a decimal mark


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    decimal: str = "."
    encoding: str = "ascii"  # until some text shows more
    bom: bytes = b""
    newline: str = "\n"
    announced: bool = False  # by a `sep=` line
    header: bool = True
    spaced: bool = False  # any run of spaces and tabs separates
    backslash: bool = False  # a quote inside quotes is written \" and not ""


def find_delimiter(head: str, name: str) -> str:
    """Find the separator. The sniffer wants regular lines, so it sees only their separators."""
    unquoted = re.sub(r'(?<![^\s,;|])"[^"]*(?:""[^"]*)*"', "x", head)
    lines = [line for line in re.split(r"[\r\n]+", unquoted) if line.strip(" " + SEPARATORS)][:200]
    if lines and not set(lines[0]) & set(SEPARATORS) and _one_number_each(lines[1:]):
        _refuse_spaced_columns(lines, name)
        return ";" if any("," in line for line in lines) else ","
    shapes = [shape for line in lines if (shape := re.sub(f"[^{SEPARATORS}]+", "", line))]
    usual = Counter(shapes).most_common(1)[0][0] if shapes else ""
    alike = [shape for shape in shapes if 2 * len(shape) >= len(usual)]
    rows = [set(shape) for shape in alike if set(shape) & set(usual)]
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(SEPARATORS, key=lambda mark: -_share_of_numbers(lines[-5:], mark))
    try:
        return sniffer.sniff("\n".join("".join(sorted(row)) for row in rows), SEPARATORS).delimiter
    except csv.Error:
        return ","


def _share_of_numbers(lines: list[str], mark: str) -> float:
    """Return the share of characters that are in numbers, which cutting `1,5` does not raise."""
    cells = [cell.strip() for line in lines if mark in line for cell in line[:2000].split(mark)]
    numbers = [cell for cell in cells if re.fullmatch(r"-?[\d.,]*\d", cell)]
    return sum(map(len, numbers)) / (sum(map(len, lines)) or 1)


def _refuse_spaced_columns(lines: list[str], name: str) -> None:
    """Ask for the separator where `1 200` may be one number, yet the header suggests two."""
    words = [line.split() for line in lines]
    is_numeric = all(sum(bool(re.match(r"-?\.?\d", w)) for w in row) > 1 for row in words[1:])
    if (
        len(words) > 1
        and is_numeric
        and all(0 <= len(row) - len(words[0]) <= 1 < len(words[0]) for row in words)
    ):
        raise UserError(
            f"{name} may be separated by spaces. Add {option('delimiter', 'space')}, "
            f"or {option('delimiter', ';')} if it is one column."
        )


def _one_number_each(lines: list[str]) -> bool:
    return all(re.fullmatch(r"\s*(-?[\d.]+(,\d+)?|[^,;|\t]*)\s*", line) for line in lines)
