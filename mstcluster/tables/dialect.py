"""How a text file is spelled: its encoding, separator and line ends."""

import codecs
import csv
import re
from collections import Counter
from dataclasses import dataclass

import chardet
import numpy as np

from mstcluster.errors import UserError
from mstcluster.tables.contents import Contents
from mstcluster.threads import spans

SEPARATORS = "\t;|,"  # where several fit, the earlier: a comma may be a decimal mark
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
EVIDENCE_BYTES = 1 << 16


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    bom: bytes = b""
    newline: str = "\n"
    announced: bool = False  # by a `sep=` line
    header: bool = True


def decode(contents: Contents, given: str | None, name: str) -> tuple[Contents, str, bytes]:
    """The text as UTF-8, the encoding it came in, and its byte-order mark."""
    telling = _first_beyond_ascii(contents)
    evidence = contents[telling & -2 : (telling & -2) + EVIDENCE_BYTES]
    found = given or chardet.detect(evidence, include_encodings=ENCODINGS)["encoding"] or "utf-8"
    bom = next((mark for mark in BOMS if contents[:3].startswith(mark)), b"")
    encoding = BOMS.get(bom) or codecs.lookup(found).name
    encoding = {"ascii": "utf-8", "utf-8-sig": "utf-8"}.get(encoding, encoding)
    if encoding == "utf-8" and evidence.isascii():
        return contents, encoding, bom
    try:
        return str(memoryview(contents)[len(bom) :], encoding).encode(), encoding, bom
    except UnicodeDecodeError as error:
        line = contents[: error.start].count(b"\n") + 1
        raise UserError(
            f"Line {line:,} of {name} is not valid {encoding}. Name its encoding with --encoding."
        ) from error


def _first_beyond_ascii(contents: Contents) -> int:
    """Where the encodings begin to differ: the start of that line, or 0 if they never do."""
    values = np.frombuffer(contents, np.uint8)
    for span in spans(len(values), 1 << 20):
        if values[span].max() > 127:
            first = span.start + int((values[span] > 127).argmax())
            return max(contents.rfind(b"\n", 0, first), first - EVIDENCE_BYTES // 2, 0)
    return 0


def find_delimiter(head: str, name: str) -> str:
    """The sniffer wants regular lines, so it sees only which separators the table's lines have."""
    unquoted = re.sub(r'(?<![^\s,;|])"[^"]*(?:""[^"]*)*"', "x", head)
    lines = [line for line in re.split(r"[\r\n]+", unquoted) if line.strip(" " + SEPARATORS)][:200]
    if lines and not set(lines[0]) & set(SEPARATORS) and _one_number_each(lines[1:]):
        _refuse_spaced_columns(lines, name)
        return ";" if any("," in line for line in lines) else ","
    shapes = [shape for line in lines if (shape := re.sub(f"[^{SEPARATORS}]+", "", line))]
    usual = Counter(shapes).most_common(1)[0][0] if shapes else ""
    rows = [
        set(shape) for shape in shapes if 2 * len(shape) >= len(usual) and set(shape) & set(usual)
    ]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff("\n".join("".join(sorted(row)) for row in rows), SEPARATORS).delimiter
    except csv.Error:
        return ","


def _refuse_spaced_columns(lines: list[str], name: str) -> None:
    """`1 200` is two numbers or one, and the header's spaces suggest two."""
    words = [line.split() for line in lines]
    is_numeric = all(sum(bool(re.match(r"-?\.?\d", w)) for w in row) > 1 for row in words[1:])
    if (
        len(words) > 1
        and is_numeric
        and all(0 <= len(row) - len(words[0]) <= 1 < len(words[0]) for row in words)
    ):
        raise UserError(
            f"{name} may be separated by spaces. Add -d space, or -d ';' if it is one column."
        )


def _one_number_each(lines: list[str]) -> bool:
    return all(re.fullmatch(r"\s*(-?[\d.]+(,\d+)?|[^,;|\t]*)\s*", line) for line in lines)
