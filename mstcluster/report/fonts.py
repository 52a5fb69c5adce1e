"""Text in any script: its direction, and installed fonts for letters that Matplotlib's lacks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from mstcluster.wording import RIGHT_TO_LEFT


class _Font(NamedTuple):
    path: str
    family: str
    is_plain: bool  # upright, of normal weight and without serifs, like the rest of a plot
    letters: set[str]


def keep_word_order(figure: Figure) -> None:
    """Put a left-to-right mark on each side of any words that run the other way."""
    for text in figure.findobj(Text):
        text.set_text(re.sub(RIGHT_TO_LEFT, "\u200e\\g<0>\u200e", text.get_text()))


def add_fallback_fonts(figure: Figure) -> set[str]:
    """Give the figure's texts the fonts that they need. Return the letters that no font has."""
    texts = figure.findobj(Text)
    missing = {letter for text in texts for letter in text.get_text() if letter != "\n"}
    missing -= _drawn_by(FT2Font(font_manager.findfont(font_manager.FontProperties())), missing)
    fonts, families = list(_installed(missing)) if missing else [], []
    while useful := [font for font in fonts if font.letters & missing]:
        best = max(useful, key=lambda font: (len(font.letters & missing), font.is_plain))
        font_manager.fontManager.addfont(best.path)
        families.append(best.family)
        missing -= best.letters
    for text in texts:
        text.set_fontfamily([*text.get_fontfamily(), *families])
    return missing


def _installed(wanted: set[str]) -> Iterator[_Font]:
    """Yield the installed fonts. Matplotlib's own list lacks any that came after its first run."""
    for path in sorted(font_manager.findSystemFonts()):
        try:
            face = FT2Font(path)
            about = font_manager.ttfFontProperty(face)
        except (OSError, RuntimeError):  # damaged, or made of bitmaps, as most emoji are
            continue
        if "lastresort" not in about.name.lower().replace(" ", ""):  # a box for every letter
            is_plain = (about.style, about.weight) == ("normal", 400) and "Serif" not in about.name
            yield _Font(path, about.name, is_plain, _drawn_by(face, wanted))


def _drawn_by(face: FT2Font, letters: set[str]) -> set[str]:
    return {letter for letter in letters if face.get_char_index(ord(letter))}
