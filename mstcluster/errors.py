"""The error and the warning that users are meant to see, and how their messages name an option.

A message mentions an option with `option(name, value)`. It does not know who will read it, so each
front end spells the mention in its own way: as a keyword in Python, as a flag in the shell.
"""

import json
import re
from collections.abc import Callable
from typing import Any

Speller = Callable[[str, Any], str]

# Unicode sets these characters aside for a program's own use.
MENTION = re.compile('\ufdd0([a-z_]+)=(null|true|false|-?[0-9.e+-]+|"[ -~]*?")\ufdd1')
# A password may hold a slash, so a login runs to the last @ if a colon comes before any slash.
LOGIN = re.compile(r"(?<=://)(?:[^/\s]*:(?!\d+/)\S*|[^/\s]*)@")
QUERY = re.compile(r"(://[^\s?]*)\?(?:(?!::)\S)*[\w=%&+/-]")


class UserError(ValueError):
    """The job cannot run. The message gives the cause and the fix."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))

    @property
    def message(self) -> str:
        """Return the message with its mentions of options not yet spelled."""
        return self.args[0]

    def __str__(self) -> str:
        return spell(self.message, as_keyword)

    def __repr__(self) -> str:
        return f"UserError({str(self)!r})"


class TooAlikeError(UserError):
    """The rows cannot fill as many clusters as were asked for."""


class ClusterWarning(UserWarning):
    """The job ran, but something about the data or the result deserves a look."""


def option(name: str, value: str | float | None = None) -> str:
    return f"\ufdd0{name}={json.dumps(value)}\ufdd1"


def spell(message: str, speller: Speller) -> str:
    return MENTION.sub(lambda mention: speller(mention[1], json.loads(mention[2])), message)


def as_keyword(name: str, value: Any) -> str:
    return f"`{name}`" if value is None else f"`{name}={value!r}`"


def without_secrets(text: str) -> str:
    """Remove the login and the query from any URL in the text."""
    return QUERY.sub(r"\1", LOGIN.sub("", text))
