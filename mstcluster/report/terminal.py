"""A report drawn in characters. Users' text stays text."""

import io
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, TextIO

import numpy as np
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mstcluster.errors import Speller, spell
from mstcluster.report.value import (
    Cell,
    Chart,
    CommandLine,
    Facts,
    Grid,
    Heading,
    Matrix,
    Phrases,
    Report,
    Toned,
)
from mstcluster.wording import number, printable

STYLES = {"": "", "good": "bold green", "bad": "bold red", "strong": "bold", "faint": "dim"}
CURVE_HEIGHT = 12


def console_on(stream: TextIO) -> Console:
    return Console(file=stream, markup=False, emoji=False, highlight=False, force_jupyter=False)


def as_text(report: Report, speller: Speller, stream: TextIO | None = None) -> str:
    """Draw a report in the width, colours and characters that suit the stream."""
    page = _Page(console_on(stream or io.StringIO()), speller)
    if report.title:
        page.add(page.text(report.title, "bold"))
    for block in report.blocks:
        page.lines.append("")
        match block:
            case Facts():
                page.add_facts(block)
            case Grid():
                page.add_grid(block)
            case Matrix():
                page.add_matrix(block)
            case Chart():
                page.add(_chart(block, min(page.console.width, 100) - 14))
            case Heading():
                page.add(page.text(block.text, "bold"))
            case CommandLine():
                page.add(page.text(block.lead))
                page.add(page.text(f"  {block.text}", "bold"), soft_wrap=True)
    return "".join(f"{line}\n" for line in page.lines)


class _Page:
    def __init__(self, console: Console, speller: Speller) -> None:
        self.console, self.speller = console, speller
        self.lines: list[str] = []

    def text(self, words: str, style: str = "") -> Text:
        return Text(printable(spell(words, self.speller)), style)

    def add(self, renderable: Table | Text, soft_wrap: bool = False) -> None:
        """Render something into lines, without the trailing spaces that would pad a log."""
        with self.console.capture() as captured:
            self.console.print(renderable, soft_wrap=soft_wrap)
        self.lines += map(str.rstrip, captured.get().splitlines())

    def add_facts(self, facts: Facts) -> None:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", min_width=8, no_wrap=True)
        table.add_column(overflow="fold")
        for label, words in facts.lines:
            if words:
                table.add_row(label, self.text(words))
        self.add(table)

    def add_grid(self, grid: Grid) -> None:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index, heading in enumerate(grid.headings):
            is_text = index in grid.text_columns
            justify: Any = "left" if is_text else "right"
            table.add_column(
                self.text(heading), justify=justify, no_wrap=not is_text, overflow="fold"
            )
        plain = ([cell if isinstance(cell, str) else "" for cell in row] for row in grid.rows)
        widths = zip_longest(grid.headings[:-1], *plain, fillvalue="")
        room = self.console.width - sum(max(map(cell_len, column)) + 2 for column in widths)
        for row in grid.rows:
            table.add_row(*(self._cell(cell, room) for cell in row))
        self.add(table)
        if grid.footnote:
            self.add(self.text(grid.footnote))

    def add_matrix(self, matrix: Matrix) -> None:
        """Put names down the side if the clusters fit across, or else the most telling across."""
        shown = dict(matrix.lines)
        lines = [matrix.headings, *(shown[index] for index in sorted(shown))]
        while _width(lines) > self.console.width:
            lines = list(zip(matrix.headings, *(shown[n] for n in sorted(shown)), strict=True))
            if _width(lines) <= self.console.width or len(shown) == 1:
                break
            shown.popitem()
        note = f"These {len(shown)} of {matrix.total:,} differ most. {matrix.rest}"
        self.add_grid(Grid(lines[0], lines[1:], [0], note if len(shown) < matrix.total else ""))

    def _cell(self, cell: Cell, room: int) -> Text:
        if isinstance(cell, Phrases):
            lines = list(cell.phrases[:1])
            for index, phrase in enumerate(cell.phrases[1:], 1):
                if cell_len(f"{lines[-1]}; {phrase}") <= room:
                    lines[-1] += f"; {phrase}"
                elif index < cell.needed:
                    lines.append(phrase)
            return Text("\n").join(map(self.text, lines))
        if isinstance(cell, Toned):
            return self.text(cell.text, STYLES[cell.tone])
        return self.text(cell if isinstance(cell, str) else cell.text)


def _width(lines: Sequence[Sequence[str]]) -> int:
    return sum(max(map(cell_len, column)) + 2 for column in zip(*lines, strict=True))


def _chart(curve: Chart, width: int) -> Text:
    """Draw the curve in plain characters, on a log scale, where a bend shows at any K."""
    ks, sse = np.array(curve.ks), np.array(curve.sse)
    ks, sse = (ks[sse > 0], sse[sse > 0]) if sse.any() else (ks, sse + 1)
    step = min(4, (width - 1) / max(len(ks) - 1, 1))
    xs = np.round((ks - ks[0]) * (int(step) or step)).astype(int)
    heights = np.log(sse[0] / sse)
    ys = np.round(heights / (heights[-1] or 1) * (CURVE_HEIGHT - 1)).astype(int)
    canvas = np.full((CURVE_HEIGHT, xs[-1] + 1), " ")
    canvas[ys, xs] = "*"
    chosen = ks == curve.chosen
    canvas[ys[chosen], xs[chosen]] = "O"
    sides = {0: number(sse[0]), CURVE_HEIGHT // 2: "SSE (log)", CURVE_HEIGHT - 1: number(sse[-1])}
    lines = [f"{sides.get(y, ''):>11} |{''.join(line)}" for y, line in enumerate(canvas)]
    ticks = ""
    marked = {(xs[0], ks[0]), (xs[-1], ks[-1]), *zip(xs[chosen], ks[chosen], strict=True)}
    for x, k in sorted(marked):
        if x > len(ticks) or not ticks:
            ticks = ticks.ljust(x) + str(k)
    lines += [f"{'':11} +{'-' * (xs[-1] + 1)}", f"{'K':>11}  {ticks}"]
    chart = Text("\n".join(lines), no_wrap=True)
    chart.highlight_words(["O"], "bold green")
    return chart
