"""A click command, made from the declaration of one in `settings/commands.py`."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import click
from click.shell_completion import CompletionItem

from mstcluster.errors import spell
from mstcluster.library.spelling import LETTERS, as_flag, long_flag
from mstcluster.settings.declare import Command, Option
from mstcluster.settings.kinds import EITHER_WAY, FILE, MODEL, SWITCH

Values = dict[str, Any]

INPUT = "INPUT is a CSV or Parquet file, a folder, a glob, or - for standard input."


class Flag(click.Option):
    """A declared option as a flag. Its value stays text, for the library to convert and check."""

    def __init__(self, declared: Option, section: str) -> None:
        self.declared, self.section = declared, section
        name, kind = declared.name, declared.kind
        names = [LETTERS.get(name), long_flag(name) if len(name) > 1 else None]
        details: Values = {"metavar": kind.placeholder, "multiple": kind.repeats}
        if kind is EITHER_WAY:
            names = [f"{long_flag(name)}/{long_flag(f'no_{name}')}"]
            details = {"default": None}
        elif kind is SWITCH:
            details = {"is_flag": True}
        text = spell(declared.help, as_flag)
        super().__init__([*filter(None, names)], help=text, required=declared.required, **details)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if self.declared.kind in (FILE, MODEL):
            return [CompletionItem(incomplete, type="file")]
        return [CompletionItem(c) for c in self.declared.kind.choices if c.startswith(incomplete)]


class SectionedCommand(click.Command):
    """Lists its options under headings. The short help leaves out those for tuning."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = [flag for flag in self.get_params(ctx) if isinstance(flag, click.Option)]
        if "all" not in ctx.meta:
            flags = [f for f in flags if not (isinstance(f, Flag) and f.declared.advanced)]
        sections: dict[str, list[tuple[str, str]]] = {}
        counts = Counter(getattr(flag, "section", "") for flag in flags)
        heading = "Options"
        for flag in flags:
            if isinstance(flag, Flag) and counts[flag.section] > 1:  # one alone gets no heading
                heading = flag.section
            if record := flag.get_help_record(ctx):
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)


def click_command(command: Command, run: Callable[[Command, Values], None]) -> click.Command:
    params: list[click.Parameter] = [
        Flag(entry, heading)
        for heading, section in command.sections.items()
        for entry in section
        if entry.only_in != "python"
    ]
    details = command.details
    if "Reading" in command.sections:
        path = click.Path(readable=False, allow_dash=True)
        params.insert(0, click.Argument(["source"], metavar="INPUT", type=path))
        details = f"{INPUT} {details}"
    return SectionedCommand(
        command.name,
        callback=lambda **values: run(command, values),
        params=[*params, _help_all()],
        help=f"{command.summary}\n\n{details}",
        epilog="\n  mstcluster ".join(["\b\nExamples:", *command.examples]),
    )


def _help_all() -> click.Option:
    def show(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
        if wanted and not ctx.resilient_parsing:
            ctx.meta["all"] = True
            click.echo(ctx.get_help())
            ctx.exit()

    text = "Show every option."
    return click.Option(
        ["--help-all"], is_flag=True, is_eager=True, expose_value=False, callback=show, help=text
    )
