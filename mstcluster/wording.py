"""Names, counts and numbers as they stand in a sentence."""

from collections.abc import Sequence
from decimal import Decimal

HARMLESS = "\xa0\u3000\u200c\u200d"  # spaces and joiners that words in some scripts need
# Words in Hebrew, Arabic and their kin. Unless they are set apart, a number that follows them is
# drawn on their left, with its minus sign on its right.
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufefc]"
RIGHT_TO_LEFT = f"{_LETTER}(?:[ _\u200c]*{_LETTER})*"  # a pattern; only plots and pages compile it


def quoted(text: str, limit: int = 40) -> str:
    """Quote users' text, cut short enough for a message."""
    return f"'{text}'" if len(text) <= limit else f"'{text[: limit - 3]}...'"


def listed(names: Sequence[str], limit: int = 12) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def printable(text: str) -> str:
    """Spell out control characters, so that a cell cannot steer the terminal."""
    return "".join(c if c.isprintable() or c in HARMLESS else ascii(c)[1:-1] for c in text)


def number(value: float | None, digits: int = 4) -> str:
    """Write about `digits` significant digits, with no exponent where people would use none."""
    if value is None or value != value:
        return "-"
    if 10 ** (digits - 1) <= abs(value) < 1e13:
        return f"{value:,.0f}"
    if 1e-7 <= abs(value) < 1e10:
        return f"{Decimal(f'{value:.{digits}g}'):,f}"
    return f"{value:.{digits}g}"


def percent(share: float | None) -> str:
    if share is None or share != share:
        return "-"
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def shortened(name: str, limit: int = 28) -> str:
    """Shorten a name by cutting its middle, since names often differ only at the end."""
    name = printable(name)
    return name if len(name) <= limit else f"{name[: limit - 11]}...{name[-8:]}"
