"""Bytes into text. A table has few words to judge by, so only the commonest guess is acted on."""

import codecs
import re
from typing import NamedTuple

from mstcluster.errors import UserError, option
from mstcluster.wording import quoted

OPENINGS = {
    rb"\xef\xbb\xbf": "utf-8",
    rb"\xff\xfe|(?=[^\0]\0[^\0]\0)": "utf-16-le",
    rb"\xfe\xff|(?=\0[^\0]\0[^\0])": "utf-16-be",
}
# A lone symbol such as £ tells nothing, nor does a unit such as °C or µg. The range from @ to ~ has
# the letters, and the second bytes of East Asian characters.
WORD = re.compile(rb"(?![\xb0\xb5][A-Za-z]\b)[@-~\x80-\xff]{2,}")
EVIDENCE_BYTES = 1 << 16
WESTERN = "cp1252"
# Excel on a Mac still writes Mac Roman. Its relatives would mostly be mistaken for curly quotes.
RARE = "mac_cyrillic", "mac_greek", "mac_iceland", "mac_latin2", "mac_turkish"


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
    line = contents.count(b"\n", 0, at) + 1
    fix = f"Name its encoding with {option('encoding')}."
    if not given and not bom:
        words = WORD.findall(contents, max(0, at - 99), at + EVIDENCE_BYTES)
        guess = _likely_encoding(b" ".join(words))
        differing = [w for w in words if w.decode(guess, "replace") != w.decode(WESTERN, "replace")]
        if differing:
            word, flag = quoted(differing[0].decode(guess, "replace")), option("encoding", guess)
            fix = f"If it has the word {word}, add {flag}. If not: {fix.lower()}"
        elif contents.decode(errors="ignore").isascii():
            return decode(contents, WESTERN, name)
        else:
            fix = f"Other lines are. Mend it, or {fix.lower()}"
    raise UserError(f"Line {line:,} of {name} is not valid {encoding}. {fix}")


def _likely_encoding(text: bytes) -> str:
    import chardet

    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    found = chardet.detect(text, encoding_era=eras, exclude_encodings=RARE, prefer_superset=True)
    return codecs.lookup(found["encoding"] or WESTERN).name
