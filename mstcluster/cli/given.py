"""From the options that were given to settings, and back to a command line."""

import shlex
from dataclasses import fields, replace
from typing import Any

import click

from mstcluster.errors import UserError
from mstcluster.methods import ALGORITHMS
from mstcluster.settings import ALL_ROWS, Columns, Features, Method, Reading

Options = dict[str, Any]


def given(kind: type, options: Options) -> Options:
    """Those of a dataclass's fields that the user set."""
    return {
        field.name: options[field.name]
        for field in fields(kind)
        if options.get(field.name) not in (None, ())
    }


def reading_from(options: Options) -> Reading:
    if options["no_header"] and options["header_rows"]:
        raise UserError("--no-header and --header-rows contradict each other. Give one.")
    words = tuple(word.strip() for entry in options["na"] for word in entry.split(","))
    header_rows = 0 if options["no_header"] else options["header_rows"]
    return replace(Reading(**given(Reading, options)), na=words, header_rows=header_rows)


def features_from(options: Options, defaults: Features | None = None) -> Features:
    features = replace(defaults or Features(), **given(Features, options))
    if features.metric in ("geo", "precomputed"):
        changed = {
            "--scale": features.scale not in (None, "none"),
            "--log": features.log,
            "--categorical": features.categorical,
        }
        for flag in filter(changed.get, changed):
            raise UserError(
                f"{flag} would distort the distances of --metric {features.metric}. Remove it."
            )
    if features.metric == "precomputed" and (features.missing == "median" or uses_dask(options)):
        raise UserError(
            "--metric precomputed needs a whole matrix in memory. Remove --missing and --engine."
        )
    return features


def added_columns(options: Options) -> Columns:
    distance = options["distance_column"] or ("distance" if options["distance"] else None)
    added = Columns(options["label_column"] or "cluster", distance)
    if added.label == added.distance:
        raise UserError(
            "--label-column and --distance-column are the same. Give each its own name."
        )
    return added


def uses_dask(options: Options) -> bool:
    if options.get("scheduler") and options["engine"] == "memory":
        raise UserError("--scheduler has no effect with --engine memory. Remove one.")
    return options.get("engine") == "dask" or bool(options.get("scheduler"))


def cluster_command(options: Options, k: int | None, method: Method | None = None) -> str:
    """The `cluster` command that reads and prepares the input as this run did."""
    shared = {field.name for kind in (Reading, Features) for field in fields(kind)}
    shared |= {"no_header", "random_state", "engine", "scheduler"}
    words = ["mstcluster", "cluster", options["source"], *(["-k", str(k)] if k else [])]
    for option in click.get_current_context().command.params:
        value = options[option.name] if option.name in shared else None
        if value is True:
            words.append(option.opts[0])
        elif value is not None and value is not False:
            for item in value if isinstance(value, tuple) else [value]:
                words += [option.opts[0], "tab" if item == "\t" else str(item)]
    if method and method.name != Method().name:
        words += ["-a", method.algorithm] * (method.algorithm != "kmeans")
        words += (
            ["--init", str(method.init)]
            if method.init not in (None, ALGORITHMS[method.algorithm].init)
            else []
        )
        words += ["--cut", method.cut] if method.cut else []
    if method and method.init and method.sample_size:
        words += [
            "--sample-size",
            "all" if method.sample_size == ALL_ROWS else str(method.sample_size),
        ]
    return shlex.join(words)
