"""Which options each job takes, under the headings of its help."""

from difflib import get_close_matches
from typing import Any

from mstcluster.errors import UserError, option
from mstcluster.settings.catalog import DIALECTS
from mstcluster.settings.declare import Given, Option, options_of
from mstcluster.settings.inputs import Features, Reading, Running
from mstcluster.settings.kinds import EITHER_WAY, MODEL, NAME, SWITCH, one_of, texts, whole
from mstcluster.settings.limits import MAX_CLUSTERS, MAX_CURVE
from mstcluster.settings.method import FittingOptions, SeedingOptions
from mstcluster.settings.results import Added, Gates, Limits

K, CURVE_END = whole(1, MAX_CLUSTERS), whole(1, MAX_CURVE)
TRUTH, BY = options_of(Features, "truth"), options_of(Features, "by")
SAMPLING = options_of(SeedingOptions, "sample_size", "random_state")
FEATURES = {"Features": tuple(entry for entry in options_of(Features) if entry not in TRUTH + BY)}
SEEDING = {"Seeding": options_of(SeedingOptions)}
INPUT = {"Running": options_of(Running), "Reading": options_of(Reading)}

SECTIONS: dict[str, dict[str, tuple[Option, ...]]] = {
    "seed": {
        "Options": (
            Option("k", K, "How many seeds.", required=True),
            Option("edges", SWITCH, "Keep the tree's edges. It then spans every row by default."),
        ),
        **FEATURES,
        **SEEDING,
        **INPUT,
    },
    "cluster": {
        "Options": (
            Option("k", K, "How many clusters. Default: as elbow suggests."),
            *options_of(Added),
            Option("stability", SWITCH, "Refit on resampled rows, to see which clusters hold."),
            *BY,
            *TRUTH,
        ),
        **FEATURES,
        "Models and gates": (
            Option("match", MODEL, "Keep this model's numbers, names, K and features."),
            Option("model", SWITCH, "Refuse at once a method that cannot give a model."),
            Option("renew", SWITCH, "The model is to replace the matched one, so guard it."),
            *options_of(Gates),
        ),
        "Algorithm": options_of(FittingOptions),
        **SEEDING,
        **INPUT,
    },
    "elbow": {
        "Options": (
            Option("k_min", CURVE_END, "The lowest K to consider. Default: 1."),
            Option(
                "k_max",
                CURVE_END,
                "The highest. Default: the square root of the rows, at most 100.",
            ),
            *BY,
            *options_of(SeedingOptions, "effort"),
            *SAMPLING,
        ),
        **FEATURES,
        **INPUT,
    },
    "compare": {
        "Options": (
            Option("k", K, "How many clusters.", required=True),
            Option(
                "methods",
                texts("LIST"),
                "ALGORITHM[:INIT[:CUT]], with commas, named as for cluster. Default: K-Means "
                "from five seedings, variance-distance and kmedoids.",
            ),
            Option("runs", whole(1), "How often to run each random method. Default: 5."),
            *TRUTH,
            *SAMPLING,
        ),
        **FEATURES,
        "Running": options_of(Running, "threads", "engine"),
        "Reading": options_of(Reading),
    },
    "predict": {"Options": options_of(Added), **INPUT},
    "check": {"Options": (), "Limits": options_of(Limits), **INPUT},
    "sql": {
        "Options": (
            Option("table", NAME, "The table or view to label, such as sales.customers.", True),
            Option(
                "dialect",
                one_of(DIALECTS),
                "postgres (default), duckdb, sqlite, bigquery, snowflake or spark.",
            ),
            Option(
                "quoted_columns",
                EITHER_WAY,
                "Whether the table's columns were created in quotes, and so kept their letter "
                "case. Default: yes, except on Snowflake.",
            ),
            *options_of(Added, "names", "label_column"),
        )
    },
}


def options_for(job: str) -> dict[str, Option]:
    return {entry.name: entry for section in SECTIONS[job].values() for entry in section}


def accept(job: str, values: dict[str, Any]) -> Given:
    """Check and convert a job's options. None, an empty list and a switch left off don't count."""
    known, given = options_for(job), {}
    for name, value in values.items():
        if name not in known:
            close = get_close_matches(name, known, 1)
            hint = f" Did you mean {option(close[0])}?" if close else ""
            raise UserError(f"{job} has no option '{name}'.{hint}")
        if value is not None:
            converted, kind = known[name].convert(value), known[name].kind
            is_idle = (kind.repeats or kind is SWITCH) and not converted
            if not is_idle:
                given[name] = converted
    for entry in known.values():
        if entry.required and entry.name not in given:
            raise UserError(f"{job} needs {option(entry.name)}. Give it.")
    return given
