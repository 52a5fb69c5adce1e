"""Warnings, notices and progress bars on standard error."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from mstcluster import watch
from mstcluster.errors import Speller, spell
from mstcluster.wording import printable

PATIENCE_SECONDS = 0.7  # a step that is over sooner gets no bar


class TerminalWatch(watch.Watch):
    def __init__(self, speller: Speller) -> None:
        super().__init__()
        self.speller = speller
        self.busy = False

    @cached_property
    def console(self) -> Any:
        from mstcluster.report.terminal import console_on

        return console_on(sys.stderr)

    def show_warning(self, message: str) -> None:
        self._print(f"Warning: {message}", "yellow")

    def show_notice(self, message: str) -> None:
        self._print(message, "dim")

    @contextmanager
    def progress(self, step: str, total: int | None) -> Iterator[Callable[[], None]]:
        """Show a bar for a long step, if it is the outermost one and there is a terminal."""
        if self.busy or not sys.stderr.isatty():
            yield lambda: None
            return
        from rich.progress import Progress, TimeElapsedColumn

        columns = *Progress.get_default_columns()[:3], TimeElapsedColumn()
        bar = Progress(*columns, console=self.console, transient=True, redirect_stdout=False)
        task = bar.add_task(step, total=total)
        delay = threading.Timer(PATIENCE_SECONDS, bar.start)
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

    def _print(self, message: str, style: str) -> None:
        with self.console.capture() as captured:
            text = printable(spell(message, self.speller))
            self.console.print(text, style=style, soft_wrap=True)
        with suppress(OSError):  # a lost remark is no reason to lose the result
            sys.stderr.write(captured.get())
