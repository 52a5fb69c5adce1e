"""The option groups that commands share. An option that was not given arrives as None."""

import math
from collections.abc import Callable
from typing import Any

import click

from mstcluster import settings
from mstcluster.methods import ALGORITHMS, SEEDINGS
from mstcluster.settings import Method

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Option(click.Option):
    def __init__(self, *names: Any, section: str = "Options", **details: Any) -> None:
        super().__init__(*names, **details)
        self.section = section

    def get_help_extra(self, ctx: click.Context) -> Any:
        """Ranges clutter the help, and the error for a value outside one says what it is."""
        return {"required": "required"} if self.required else {}


class Command(click.Command):
    """Lists its options under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections.setdefault(getattr(option, "section", "Running"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)


class Finite(click.FloatRange):
    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


def group(section: str, *options: tuple[Any, ...]) -> Decorator:
    """Each option is its names, its help, and a dict of any further details."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for names, text, details in reversed(options):
            command = click.option(
                *names.split(), cls=Option, section=section, help=text, **details
            )(command)
        return command

    return decorate


def one_of(choices: Any, metavar: str = "NAME") -> dict[str, Any]:
    return {"type": click.Choice(list(choices), case_sensitive=False), "metavar": metavar}


def whole(least: int, most: int | None = None, **details: Any) -> dict[str, Any]:
    return {"type": click.IntRange(least, most), "metavar": "N", **details}


def real(least: float, most: float | None = None) -> dict[str, Any]:
    return {"type": Finite(least, most), "metavar": "X"}


FLAG = {"is_flag": True}
FILE = {"metavar": "FILE", "type": click.Path(readable=False, allow_dash=True)}
COLUMN = {"metavar": "COL"}
COLUMNS = {"metavar": "COLS", "multiple": True}


def _delimiter(_: Any, __: Any, value: str | None) -> str | None:
    value = {"tab": "\t", "\\t": "\t", "space": " "}.get(value or "", value)
    if value is not None and (len(value) != 1 or not value.isascii() or value in '"\r\n'):
        raise click.BadParameter("Give one ASCII character, or the word tab.")
    return value


def _encoding(_: Any, __: Any, value: str | None) -> str | None:
    try:
        "".encode(value or "utf-8")
    except LookupError as error:
        raise click.BadParameter(f"{value} is not an encoding. Try utf-8 or cp1252.") from error
    return value


def _sample_size(_: Any, __: Any, value: str | None) -> int | None:
    if value is None or value.lower() == "all":
        return None if value is None else settings.ALL_ROWS
    if not value.isdecimal() or int(value) < 1:
        raise click.BadParameter("Give a number of rows, or the word all.")
    return int(value)


def _plot(_: Any, __: Any, value: str | None) -> str | None:
    if value and not value.lower().endswith((".png", ".svg", ".pdf")):
        raise click.BadParameter("End the name in .png, .svg or .pdf.")
    return value


source = click.argument("source", metavar="INPUT", type=click.Path(readable=False, allow_dash=True))

K = whole(1, settings.MAX_CLUSTERS)
PLOT = FILE | {"callback": _plot}
TRUTH = "--truth", "Score agreement with this column, which is then no feature.", COLUMN
SAMPLE_SIZE = (
    "--sample-size",
    "Rows to build the tree and seed on, or all. Default: 10,000 or 100 per cluster, if more.",
    {"metavar": "N|all", "callback": _sample_size},
)
RANDOM_STATE = (
    "--random-state",
    "Seed for sampling and for the random methods. Default: 0.",
    whole(0),
)
MODEL = "--model", "A file from cluster --save-model.", FILE | {"required": True}
LABELS = (
    ("--distance", "Also add each row's distance to its center.", FLAG),
    ("--label-column", "Name of the added label column. Default: cluster.", {"metavar": "NAME"}),
    ("--distance-column", "Add the distance under this name.", {"metavar": "NAME"}),
)

reading = group(
    "Reading text (all found from the file by default)",
    (
        "-d --delimiter",
        "The separator, or the word tab.",
        {"metavar": "CHAR", "callback": _delimiter},
    ),
    ("--decimal", "The decimal mark.", one_of(".,", ".|,")),
    (
        "-e --encoding",
        "Such as utf-8, utf-16 or cp1252.",
        {"metavar": "NAME", "callback": _encoding},
    ),
    ("--no-header", "The first row is data. Columns are column1, column2, ...", FLAG),
    ("--header-rows", "The first N rows are the names.", whole(1, 10)),
    ("--skip-rows", "Lines to drop at the top.", whole(0)),
    ("--skip-footer", "Lines to drop at the end, such as a totals row.", whole(0)),
    ("--na", "More words that mean a missing number.", {"metavar": "WORDS", "multiple": True}),
)

features = group(
    "Features",
    (
        "-c --columns",
        "Use only these: names or wildcards, with commas. Default: the numeric ones.",
        COLUMNS,
    ),
    ("-x --exclude", "Leave these out.", COLUMNS),
    ("--scale", "standard (default), none, minmax or robust.", one_of(settings.SCALES)),
    (
        "--missing",
        "Rows with a gap: skip (default), median or error.",
        one_of(settings.MISSING_RULES),
    ),
    ("--log", "Take log(1 + x) of these skewed columns.", COLUMNS),
    ("--categorical", "Use these as categories, one-hot.", COLUMNS),
    ("--weights", "Count each row as much as this column says.", COLUMN),
    (
        "--metric",
        "euclidean (default), manhattan, cosine, geo (latitude and longitude, in km) or "
        "precomputed (INPUT is a distance matrix). The last three are unscaled by default.",
        one_of(settings.METRICS),
    ),
)

seeding = group(
    "Seeding",
    (
        "--init",
        "mst (default), variance-distance, prim-sample, kmeans++ or random.",
        one_of(SEEDINGS),
    ),
    (
        "--mst",
        "How to build the tree: auto (default), prim, kruskal or boruvka.",
        one_of(settings.BUILDERS),
    ),
    (
        "--cut",
        "Where to cut it: gain (default), longest or balanced (default for -a tree and for "
        "metrics without means).",
        one_of(settings.CUTS),
    ),
    (
        "--pick",
        "Each part's seed: medoid, random or mean (default for K-Means after gain).",
        one_of(settings.PICKS),
    ),
    (
        "--polish/--no-polish",
        "Improve the seeds on the sample. Default: only after gain.",
        {"default": None},
    ),
    SAMPLE_SIZE,
    (
        "--max-gini",
        f"balanced: how unequal the parts may get. Default: {Method.max_gini}.",
        real(0, 1),
    ),
    ("--draws", f"prim-sample: how many draws. Default: {Method.draws}.", whole(1)),
    (
        "--max-variation",
        f"prim-sample: how uneven a draw's edges may be. Default: {Method.max_variation}.",
        real(0),
    ),
    RANDOM_STATE,
)

algorithm = group(
    "Algorithm",
    (
        "-a --algorithm",
        "kmeans (default), kmedoids (default for metrics without means), clarans, "
        "variance-distance, rank-order (finds K itself) or tree (any shape).",
        one_of(ALGORITHMS),
    ),
    ("--init-file", "Start from the centers in this table.", FILE),
    ("--max-iter", f"Stop after this many iterations. Default: {Method.max_iter}.", whole(1)),
    (
        "--tol",
        "kmeans: the relative fall in SSE that counts as converged; 0 waits until no label "
        f"changes. Default: {Method.tol}.",
        real(0),
    ),
    ("--restarts", f"clarans: searches to run. Default: {Method.restarts}.", whole(1)),
    (
        "--max-tries",
        "clarans: failed tries that end a search. Default: 1.25% of the sample, at least 250.",
        whole(1),
    ),
    (
        "--rank-threshold",
        f"rank-order: merge below this distance. Default: {Method.rank_threshold:g}.",
        real(1, 100),
    ),
    (
        "--min-cohesion",
        "rank-order: pairs this close never split. Default: the class's spacing.",
        real(0),
    ),
    (
        "--max-cohesion",
        "rank-order: pairs this far apart never hold a class together.",
        real(1e-300),
    ),
)

_RUNNING = (
    ("--json as_json", "Print one JSON object in place of the summary.", FLAG),
    ("-q --quiet", "Print nothing on success.", FLAG),
    ("--threads", "Default: every core that the process may use.", whole(1, 1024)),
)
running = group("Running", *_RUNNING)
running_anywhere = group(
    "Running",
    *_RUNNING,
    (
        "--engine",
        "memory (default), or dask for inputs larger than memory.",
        one_of(("memory", "dask")),
    ),
    ("--scheduler", "Run on this dask.distributed cluster.", {"metavar": "ADDRESS"}),
)
