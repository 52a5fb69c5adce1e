"""The one exception that users are meant to see, and the pieces of its messages."""

from collections.abc import Sequence


class UserError(Exception):
    """The job cannot run. The message gives the cause and the fix."""


def quoted(text: str, limit: int = 40) -> str:
    """Users' text, short enough for a message."""
    return f"'{text}'" if len(text) <= limit else f"'{text[: limit - 3]}...'"


def listed(names: Sequence[str], limit: int = 12) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def printable(text: str) -> str:
    """Control characters spelled out, so that a cell cannot steer the terminal."""
    return "".join(c if c.isprintable() or c in "\xa0\u200d" else ascii(c)[1:-1] for c in text)
