"""An option is a field of a settings class. Its declaration gives its kind and its help."""

import reprlib
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from mstcluster.errors import UserError, option
from mstcluster.settings.kinds import Kind

S = TypeVar("S")

Given = dict[str, Any]  # the options that the user set, by name, converted


@dataclass(frozen=True)
class Option:
    name: str
    kind: Kind
    help: str
    required: bool = False
    advanced: bool = False  # left out of the short help

    def convert(self, value: Any) -> Any:
        try:
            return self.kind.convert(value)
        except (ValueError, TypeError, LookupError, OverflowError):
            raise UserError(
                f"{option(self.name)} must be {self.kind.expected}, not {reprlib.repr(value)}."
            ) from None


def setting(kind: Kind, text: str, default: Any = None, advanced: bool = False) -> Any:
    """`{}` in the help text stands for the default."""
    declared = {"kind": kind, "help": text.replace("{}", str(default)), "advanced": advanced}
    return field(default=default, metadata=declared)


def options_of(settings: type, *names: str) -> tuple[Option, ...]:
    """Those with these names, or all."""
    declared = {f.name: Option(f.name, **f.metadata) for f in fields(settings) if f.metadata}
    return tuple(declared[name] for name in names or declared)


def belonging_to(settings: type, given: Given) -> Given:
    return {f.name: given[f.name] for f in fields(settings) if f.name in given}


def build(settings: type[S], given: Given) -> S:
    return settings(**belonging_to(settings, given))
