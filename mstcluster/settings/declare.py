"""An option is a field of a settings class. Its declaration gives its kind and its help."""

import reprlib
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import partial
from typing import Any, Literal, TypeVar

from mstcluster.errors import UserError, option
from mstcluster.settings.kinds import FILE, Kind

S = TypeVar("S")

Given = dict[str, Any]  # the options that the user set, by name, converted


@dataclass(frozen=True)
class Option:
    name: str
    kind: Kind
    help: str
    required: bool = False
    advanced: bool = False  # left out of the short help
    only_in: Literal["shell", "python", None] = None

    def convert(self, value: Any) -> Any:
        try:
            return self.kind.convert(value)
        except (ValueError, TypeError, LookupError, OverflowError):
            raise UserError(
                f"{option(self.name)} must be {self.kind.expected}, not {reprlib.repr(value)}."
            ) from None


class Content(IntEnum):
    """What an output holds. Outputs are reserved in this order, and written in the reverse."""

    ROWS, SEEDS, CENTERS, TABLE, PLOT, PAGE, MODEL = range(7)


@dataclass(frozen=True, kw_only=True)
class Output(Option):
    """A flag that names a file to write. In Python the user calls the result's `saver` instead."""

    content: Content
    saver: str


@dataclass(frozen=True)
class Command:
    """All that the shell needs to offer the function, or the model's method, of the same name."""

    name: str
    summary: str
    sections: dict[str, tuple[Option, ...]]  # under the headings of the help
    examples: tuple[str, ...]
    details: str = ""

    @property
    def options(self) -> list[Option]:
        return [entry for section in self.sections.values() for entry in section]

    @property
    def outputs(self) -> list[Output]:
        outputs = [entry for entry in self.options if isinstance(entry, Output)]
        return sorted(outputs, key=lambda output: output.content)


def output(name: str, content: Content, saver: str, text: str, advanced: bool = False) -> Output:
    return Output(
        name, FILE, text, advanced=advanced, only_in="shell", content=content, saver=saver
    )


def setting(kind: Kind, text: str, default: Any = None, advanced: bool = False) -> Any:
    """Declare a field as an option. `{}` in its help text stands for the default."""
    declared = {"kind": kind, "help": text.replace("{}", str(default)), "advanced": advanced}
    return field(default=default, metadata=declared)


advanced = partial(setting, advanced=True)


def options_of(settings: type, *names: str) -> tuple[Option, ...]:
    """Return the options that a settings class declares: those with these names, or all."""
    declared = {f.name: Option(f.name, **f.metadata) for f in fields(settings) if f.metadata}
    return tuple(declared[name] for name in names or declared)


def belonging_to(settings: type, given: Given) -> Given:
    return {f.name: given[f.name] for f in fields(settings) if f.name in given}


def build(settings: type[S], given: Given) -> S:
    return settings(**belonging_to(settings, given))
