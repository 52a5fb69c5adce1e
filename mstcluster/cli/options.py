"""A command whose flags are a job's declared options, and the flags that only the shell has."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import click
from click.shell_completion import CompletionItem

from mstcluster.errors import spell
from mstcluster.library.spelling import LETTERS, as_flag, long_flag
from mstcluster.settings.declare import Option
from mstcluster.settings.jobs import SECTIONS
from mstcluster.settings.kinds import EITHER_WAY, FILE, MODEL, SWITCH

Values = dict[str, Any]

INPUT = "INPUT is a CSV or Parquet file, a folder, a glob, or - for standard input."
PRINTING = (
    Option("json", SWITCH, "Print one JSON object in place of the summary."),
    Option("quiet", SWITCH, "Print nothing on success."),
)
MODEL_FILE = Option("model", FILE, "A file from cluster --save-model.", required=True)
ROWS = Option(
    "output", FILE, "Where the rows go; - for standard output. Default: NAME.clustered.csv."
)


PROFILE = Option("profile", FILE, "Write each cluster's means, medians and shares.")
REPORT = Option("report", FILE, "Write one HTML page to hand over.")


def plot(what: str) -> Option:
    return Option("plot", FILE, f"Draw {what} (.png, .svg or .pdf).")


class Flag(click.Option):
    """Its value stays text. The library converts and checks it, as it does a keyword's."""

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


def command(
    job: str, examples: str, *own: Option, gates: tuple[Option, ...] = ()
) -> Callable[[Callable[[Values], None]], SectionedCommand]:
    """`own` are the command's file options. One named as a job's option stands in for it."""
    added = {"Options": own, "Models and gates": gates, "Running": PRINTING}
    taken = {entry.name for entry in own} | {"model", "renew"}  # which --save-model settles
    flags, reads = [], "Reading" in SECTIONS[job]
    for section, declared in SECTIONS[job].items():
        required = [entry for entry in declared if entry.required or entry.name == "k"]
        others = [entry for entry in declared if entry not in required and entry.name not in taken]
        flags += [Flag(entry, section) for entry in (*required, *added.get(section, ()), *others)]

    def decorate(run: Callable[[Values], None]) -> SectionedCommand:
        path = click.Path(readable=False, allow_dash=True)
        source = [click.Argument(["source"], metavar="INPUT", type=path)] if reads else []
        summary, _, rest = (run.__doc__ or "").partition("\n\n")
        return SectionedCommand(
            job,
            callback=lambda **values: run(values),
            params=[*source, *flags, _help_all()],
            help=" ".join([f"{summary}\n\n{INPUT if reads else ''}", *rest.split()]).replace(
                "\n ", "\n"
            ),
            epilog=f"\b\nExamples:{examples}",
        )

    return decorate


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
