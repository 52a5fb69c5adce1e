"""Bytes into text. A table has few words to judge by, so only the commonest guess is acted on."""

import codecs
import re
from typing import NamedTuple

import chardetng_py

from mstcluster.errors import UserError, option
from mstcluster.wording import quoted

OPENINGS = {
    rb"\xef\xbb\xbf": "utf-8",
    rb"\xff\xfe|(?=[^\0]\0[^\0]\0)": "utf-16-le",
    rb"\xfe\xff|(?=\0[^\0]\0[^\0])": "utf-16-be",
}
WORD = re.compile(rb"[A-Za-z\x80-\xff]{2,}")  # a lone symbol, such as £, tells nothing
EVIDENCE_BYTES = 1 << 16


class Decoded(NamedTuple):
    text: bytes  # as UTF-8
    encoding: str  # "ascii" where the text does not show which it is
    bom: bytes


def decode(contents: bytes, given: str | None, name: str) -> Decoded:
    encoding, bom = given or "utf-8", b""
    for opening, declared in OPENINGS.items():
        if found := re.match(opening, contents):
            encoding, bom = declared if found[0] else given or declared, found[0]
    encoding = codecs.lookup(encoding).name.removesuffix("-sig")
    if encoding == "utf-8" and contents.isascii():
        return Decoded(contents, "utf-8" if given else "ascii", bom)
    try:
        return Decoded(str(memoryview(contents)[len(bom) :], encoding).encode(), encoding, bom)
    except UnicodeError as error:
        at = getattr(error, "start", 0)
    words = b" ".join(WORD.findall(contents, max(0, at - 99), at + EVIDENCE_BYTES))
    guess = codecs.lookup(chardetng_py.detect(words).replace("windows-874", "cp874")).name
    line = contents.count(b"\n", 0, at) + 1
    fix = f"Name its encoding with {option('encoding')}."
    if not given and not bom and guess != "cp1252":
        word = next(word for word in words.split() if not word.isascii())
        reading = quoted(word.decode(guess, "replace"))
        fix = (
            f"If it has the word {reading}, add {option('encoding', guess)}. If not: {fix.lower()}"
        )
    elif not given and not bom:
        if contents.decode(errors="ignore").isascii():
            return decode(contents, guess, name)
        fix = f"Other lines are. Mend it, or {fix.lower()}"
    raise UserError(f"Line {line:,} of {name} is not valid {encoding}. {fix}")
