"""A report before it is drawn: facts for scripts, and the same facts laid out for people.

Each section of a report is one `Report`, so a fact is derived once for both. Sections add up.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

Tone = Literal["", "good", "bad", "strong", "faint"]


class Toned(NamedTuple):
    text: str
    tone: Tone


class Phrases(NamedTuple):
    """A cell of phrases, most telling first. Those after the `needed` ones show if they fit."""

    phrases: Sequence[str]
    needed: int = 1


class Bar(NamedTuple):
    """A cell of text that a page shows with a bar beside it."""

    text: str
    length: float  # from 0 to 1
    color: str


class Shaded(NamedTuple):
    """A cell of text that a page colours, as part of a heat map."""

    text: str
    effect: float


Cell = str | Toned | Phrases | Bar | Shaded


@dataclass(frozen=True)
class Facts:
    """Labelled lines. One with no text is not shown."""

    lines: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Grid:
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    text_columns: Sequence[int] = ()  # the others hold numbers
    footnote: str = ""
    style: Literal["", "heat", "heat turned"] = ""  # on a page; turned headings stand upright


@dataclass(frozen=True)
class Matrix:
    """Lines of a name and a value for each cluster, which may be turned or cut to fit."""

    headings: Sequence[str]
    lines: dict[int, list[str]]  # most telling first, each under its index in the input
    total: int  # the lines that there could be
    rest: str  # where the others are


@dataclass(frozen=True)
class Chart:
    ks: Sequence[int]
    sse: Sequence[float]
    chosen: int


@dataclass(frozen=True)
class CommandLine:
    lead: str
    text: str
    text_to_send: str  # for a page, whose readers need not see the sender's folders


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Picture:
    svg: bytes
    description: str


@dataclass(frozen=True)
class Card:
    title: str
    color: str
    notes: Sequence[str]
    grid: Grid


@dataclass(frozen=True)
class Cards:
    cards: Sequence[Card]


# Only a page has the last two.
Block = Facts | Grid | Matrix | Chart | CommandLine | Heading | Picture | Cards


@dataclass(frozen=True)
class Report:
    data: dict[str, Any] = field(default_factory=dict)  # a costly value may be a function
    blocks: Sequence[Block] = ()
    title: str = ""

    def joined(self, other: "Report") -> "Report":
        """Add another report as `+` does, but set facts that meet as one paragraph."""
        match self.blocks, other.blocks:
            case [*before, Facts(ours)], [Facts(theirs), *after]:
                return replace(self + other, blocks=[*before, Facts([*ours, *theirs]), *after])
        return self + other

    def __add__(self, other: "Report") -> "Report":
        blocks = [*self.blocks, *other.blocks]
        return Report(self.data | other.data, blocks, self.title or other.title)
