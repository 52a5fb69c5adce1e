"""Consoles that show users' text as text, and the progress and warnings on standard error."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mstcluster import watch
from mstcluster.errors import printable

PATIENCE_SECONDS = 0.7  # a step that is over sooner gets no bar


def console_on(stream: TextIO) -> Console:
    return Console(file=stream, markup=False, emoji=False, highlight=False)


def plain(value: str, style: str = "") -> Text:
    return Text(printable(value), style)


def number(value: float | None, digits: int = 4) -> str:
    """About `digits` significant digits, without an exponent where people would not use one."""
    if value is None or value != value:
        return "-"
    if 10 ** (digits - 1) <= abs(value) < 1e10:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}"


def percent(share: float | None) -> str:
    if share is None or share != share:
        return "-"
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def grid(headings: Iterable[str], left: Iterable[int] = ()) -> Table:
    """Columns align right and never wrap, but for those named `left`."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        is_text = place in left
        table.add_column(
            plain(heading),
            justify="left" if is_text else "right",
            no_wrap=not is_text,
            overflow="fold",
        )
    return table


def show_facts(console: Console, facts: Iterable[tuple[str, str]]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", min_width=8, no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in facts:
        if text:
            table.add_row(label, plain(text))
    show(console, table)


def show(console: Console, renderable: Table | Text) -> None:
    """After a blank line, and without the spaces that pad lines in a log."""
    with console.capture() as captured:
        console.print(renderable)
    console.file.write("\n" + "".join(line.rstrip() + "\n" for line in captured.get().splitlines()))


def show_command(console: Console, lead: str, command: str) -> None:
    show(console, plain(lead))
    console.print(plain(f"  {command}", "bold"), soft_wrap=True)


class TerminalWatch(watch.Watch):
    def __init__(self) -> None:
        super().__init__()
        self.console = console_on(sys.stderr)
        self.busy = False

    def show(self, message: str) -> None:
        self.console.print(
            plain(message, "yellow" if message.startswith("Warning") else "dim"), soft_wrap=True
        )

    @contextmanager
    def progress(self, step: str, total: int | None) -> Iterator[Callable[[], None]]:
        """Only the outermost step has a bar, and only on a terminal."""
        if self.busy or not sys.stderr.isatty():
            yield lambda: None
            return
        from rich.progress import Progress, TimeElapsedColumn

        columns = *Progress.get_default_columns()[:3], TimeElapsedColumn()
        bar = Progress(*columns, console=self.console, transient=True, redirect_stdout=False)
        task, delay = bar.add_task(step, total=total), threading.Timer(PATIENCE_SECONDS, bar.start)
        self.busy = True
        delay.start()
        try:
            yield lambda: bar.advance(task)
        finally:
            delay.cancel()
            delay.join()
            if bar.live.is_started:
                bar.stop()
            self.busy = False
