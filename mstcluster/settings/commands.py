"""Every command: its options under the headings of its help, its outputs and its examples."""

from difflib import get_close_matches
from typing import Any

from mstcluster.errors import UserError, option
from mstcluster.settings.catalog import DIALECTS
from mstcluster.settings.declare import Command, Content, Given, Option, Output, options_of, output
from mstcluster.settings.inputs import Features, Reading, Running
from mstcluster.settings.kinds import EITHER_WAY, FILE, MODEL, NAME, SWITCH, one_of, texts, whole
from mstcluster.settings.limits import MAX_CLUSTERS, MAX_CURVE
from mstcluster.settings.method import FittingOptions, SeedingOptions
from mstcluster.settings.results import Added, Gates, Limits

K, CURVE_END = whole(1, MAX_CLUSTERS), whole(1, MAX_CURVE)
TRUTH, BY = options_of(Features, "truth"), options_of(Features, "by")
SAMPLING = options_of(SeedingOptions, "sample_size", "random_state")
FEATURES = {"Features": tuple(entry for entry in options_of(Features) if entry not in TRUTH + BY)}
SEEDING = {"Seeding": options_of(SeedingOptions)}
PRINTING = (
    Option("json", SWITCH, "Print one JSON object in place of the summary.", only_in="shell"),
    Option("quiet", SWITCH, "Print nothing on success.", only_in="shell"),
)
INPUT = {"Running": PRINTING + options_of(Running), "Reading": options_of(Reading)}
MODEL_FILE = Option(
    "model", FILE, "A file from cluster --save-model.", required=True, only_in="shell"
)
PAGE = output("report", Content.PAGE, "save_report", "Write one HTML page to hand over.")
PROFILE = output(
    "profile", Content.TABLE, "save_profile", "Write each cluster's means, medians and shares."
)
ROWS = output(
    "output",
    Content.ROWS,
    "save_rows",
    "Where the rows go; - for standard output. Default: NAME.clustered.csv.",
)


def _in_python(name: str, text: str) -> Option:
    """Declare a switch that the shell sets by itself, from the outputs that were asked for."""
    return Option(name, SWITCH, text, only_in="python")


def _plot(what: str) -> Output:
    return output("plot", Content.PLOT, "save_plot", f"Draw {what} (.png, .svg or .pdf).")


def _table(what: str, saver: str) -> Output:
    return output(
        "output", Content.TABLE, saver, f"Write {what} as a table; - for standard output."
    )


SEED = Command(
    "seed",
    "Find K rows that are good starting centers.",
    details="The seeds can start `cluster --init-file`, or another program.",
    sections={
        "Options": (
            Option("k", K, "How many seeds.", required=True),
            output(
                "output",
                Content.SEEDS,
                "save_seeds",
                "Where the seeds go; - for standard output. Default: NAME.seeds.csv.",
            ),
            output(
                "edges",
                Content.TABLE,
                "save_edges",
                "Write the tree as from_row,to_row,distance. It spans every row by default.",
            ),
            _plot("the tree, its cuts and the seeds"),
            _in_python("edges", "Keep the tree's edges. It then spans every row by default."),
        ),
        **FEATURES,
        **SEEDING,
        **INPUT,
    },
    examples=(
        "seed data.csv -k 5",
        "seed data.csv -k 5 --cut longest --plot tree.png",
        "seed data.csv -k 2 --edges edges.csv",
    ),
)
CLUSTER = Command(
    "cluster",
    "Put each row in a cluster.",
    sections={
        "Options": (
            Option("k", K, "How many clusters. Default: as elbow suggests."),
            ROWS,
            PAGE,
            PROFILE,
            _plot("the clusters"),
            output(
                "centers",
                Content.CENTERS,
                "save_centers",
                "Where the centers go. Default: NAME.centers.csv.",
                advanced=True,
            ),
            *options_of(Added),
            Option("stability", SWITCH, "Refit on resampled rows, to see which clusters hold."),
            *BY,
            *TRUTH,
        ),
        **FEATURES,
        "Models and gates": (
            output(
                "save_model",
                Content.MODEL,
                "model.save",
                "Save a model for predict, check, sql and --match.",
            ),
            Option("match", MODEL, "Keep this model's numbers, names, K and features."),
            _in_python("model", "Refuse at once a method that cannot give a model."),
            _in_python("renew", "The model is to replace the matched one, so guard it."),
            *options_of(Gates),
        ),
        "Algorithm": options_of(FittingOptions),
        **SEEDING,
        **INPUT,
    },
    examples=(
        "cluster data.csv --report segments.html",
        "cluster data.csv -k 5 -c 'age,spend_*' --log 'spend_*'",
    ),
)
ELBOW = Command(
    "elbow",
    "Find out how many clusters there are.",
    details="Draws the squared error (SSE) against K, suggests a K, and says if the data show no "
    "distinct clusters.",
    sections={
        "Options": (
            _table("the curve", "save_curve"),
            PAGE,
            _plot("the curve"),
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
    examples=(
        "elbow data.csv",
        "elbow data.csv --k-max 30 --plot curve.png",
        "elbow data.csv --json | jq .suggested_k",
    ),
)
COMPARE = Command(
    "compare",
    "Find out which method works best on a file.",
    details="Every method's labels are scored by the same functions.",
    sections={
        "Options": (
            Option("k", K, "How many clusters.", required=True),
            _table("the comparison", "save_methods"),
            PAGE,
            _plot("the comparison"),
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
        "Running": PRINTING + options_of(Running, "threads", "engine"),
        "Reading": options_of(Reading),
    },
    examples=(
        "compare data.csv -k 5",
        "compare data.csv -k 3 --truth species --plot methods.png",
        "compare data.csv -k 3 --methods kmeans,tree,rank-order",
    ),
)
PREDICT = Command(
    "predict",
    "Put new rows in a saved model's clusters.",
    details="Columns are matched by name and prepared as the model's were.",
    sections={"Options": (MODEL_FILE, ROWS, PAGE, PROFILE, *options_of(Added)), **INPUT},
    examples=(
        "cluster old.csv -k 5 --save-model model.json",
        "predict new.csv --model model.json --distance",
    ),
)
CHECK = Command(
    "check",
    "Test whether a file still looks like a baseline.",
    details="Exits 1 if a check fails. The default limits allow for the sizes of both files.",
    sections={"Options": (MODEL_FILE, PAGE), "Limits": options_of(Limits), **INPUT},
    examples=(
        "cluster baseline.csv -k 5 --save-model model.json",
        "check today.csv --model model.json",
        "check today.csv --model model.json --max-shift 0.2 --json",
    ),
)
SQL = Command(
    "sql",
    "Print a model as one SELECT.",
    details="It returns the table's columns and `cluster`, as predict would label the rows.",
    sections={
        "Options": (
            Option(
                "table", NAME, "The table or view to label, such as sales.customers.", required=True
            ),
            MODEL_FILE,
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
    examples=(
        "sql --model model.json --table sales.customers > segments.sql",
        "sql --model model.json --table customers --dialect duckdb",
    ),
)
COMMANDS = {
    command.name: command for command in (SEED, CLUSTER, ELBOW, COMPARE, PREDICT, CHECK, SQL)
}


def options_for(command: str) -> dict[str, Option]:
    """Return the keywords of a command's function."""
    return {entry.name: entry for entry in COMMANDS[command].options if entry.only_in != "shell"}


def accept(command: str, values: dict[str, Any]) -> Given:
    """Check and convert options. None, an empty list and a switch left off count as not given."""
    known, given = options_for(command), {}
    for name, value in values.items():
        if name not in known:
            close = get_close_matches(name, known, 1)
            hint = f" Did you mean {option(close[0])}?" if close else ""
            raise UserError(f"{command} has no option '{name}'.{hint}")
        if value is not None:
            converted, kind = known[name].convert(value), known[name].kind
            is_idle = (kind.repeats or kind is SWITCH) and not converted
            if not is_idle:
                given[name] = converted
    for entry in known.values():
        if entry.required and entry.name not in given:
            raise UserError(f"{command} needs {option(entry.name)}. Give it.")
    return given
