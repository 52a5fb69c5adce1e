"""Sets of options, drawn from the declared settings, so that a new option joins by itself."""

from contextlib import suppress
from functools import cache
from itertools import combinations

import numpy as np

from mstcluster import UserError
from mstcluster.jobs import rules
from mstcluster.settings.catalog import ALGORITHMS, SEEDINGS
from mstcluster.settings.commands import COMMANDS, accept, options_for

DECLARED = {name: entry for job in COMMANDS for name, entry in options_for(job).items()}
MOST_OPTIONS = 14  # in one case

# By the placeholder in the help. The columns are those of `drawn_tables`.
BY_KIND = {
    "": [True],
    "N": [1, 2, 3, 8],
    "X": [0.05, 0.2, 0.5, 1.0, 3.0],
    "COL": ["truth"],
    "COLS": ["x", "x,y"],
    "NAME": ["segment", "cluster", "outlier", "distance"],
    "FILE": ["starts.csv"],
    "MODEL": ["earlier.json"],
    "ADDRESS": ["scheduler"],
}
# For the options whose kind leaves too much open.
BY_NAME = {
    "k": [1, 2, 3, 3, 4, 6],
    "columns": ["x,y", "x,y,z", "x,y,kind", "y,z,on,paid", "x,y,gift,kind", "lat,lon"],
    "exclude": ["z", "w,lat,lon", "x,kind"],
    "categorical": ["kind", "paid", "stars"],
    "ordinal": ["size:low,mid,high", "stars:1,2,3,4,5"],
    "weights": ["w"],
    "by": ["g", "g", "paid", "g,paid"],
    "na": ["-999", "-999.9", "9999-12-31", "b"],
    "names": ["0=Loyal", "0=It's =1"],
    "balance": [0, 0.1, 0.5],
    "sizes": ["2:", ":5000", "1:900"],
    "sample_size": [25, 500, "all"],
    "delimiter": [";", "tab", "|"],
    "encoding": ["utf-8", "utf-16", "cp1252"],
    "header_rows": [1],
    "k_max": [3, 8, 12],
    "methods": ["kmeans,kmedoids", "tree,kmeans:random", "rank-order,clarans"],
    "table": ["t"],
    "dialect": ["duckdb", "sqlite"],
}
# What may have to be chosen before another option has any effect.
COMPANIONS = [
    {},
    {"match": "earlier.json"},
    *({"algorithm": name} for name in ALGORITHMS),
    *({"init": name} for name in SEEDINGS),
    {"cut": "balanced"},
    {"polish": True},
    {"engine": "dask"},
]


def values_of(name):
    kind = DECLARED[name].kind
    if name in BY_NAME:
        return BY_NAME[name]
    if kind.choices:
        return list(kind.choices) if kind.placeholder else [True, False]
    values = []
    for value in BY_KIND[kind.placeholder]:
        with suppress(ValueError):
            kind.convert(value)
            values.append(value)
    return values


def for_job(job, options):
    return {name: value for name, value in options.items() if name in options_for(job)}


def is_allowed(options):
    try:
        rules.plan_for("cluster", accept("cluster", for_job("cluster", options)))
    except UserError:
        return False
    return True


@cache
def forms_of(name):
    """Each value of an option, with a companion where it needs one."""
    forms = []
    for value in values_of(name):
        allowed = [form for more in COMPANIONS if is_allowed(form := more | {name: value})]
        forms += allowed[:1] if {name: value} in allowed else allowed
    return forms


def extended(options, name, rng):
    """The options and one more. None if it cannot join them."""
    forms = forms_of(name)
    joined = (forms[place] | options for place in rng.permutation(len(forms)))
    return next(filter(is_allowed, joined), None)


def random_options(rng):
    options = {}
    # Most trouble lies in how the table is prepared, so those options come more often.
    features = [entry.name for entry in COMMANDS["cluster"].sections["Features"]] + [
        "by",
        "algorithm",
        "trim",
    ]
    for pool, most in ((features, 5), (sorted(DECLARED.keys() - {"scheduler"}), 6)):
        for name in rng.permutation(pool)[: rng.integers(most)].tolist():
            options = extended(options, name, rng) or options
    return options


def all_pairs():
    return {pair for job in COMMANDS for pair in combinations(sorted(options_for(job)), 2)}


@cache
def covering_options():
    """Cases that hold every pair that can be allowed, and then the pairs that are refused."""
    rng, untried, cases, refused = np.random.default_rng(0), all_pairs(), [], []
    while untried:
        pair = min(untried)
        tries = (extended(form, pair[1], rng) for form in rng.permutation(forms_of(pair[0])))
        if not (options := next(filter(None, tries), None)):
            refused.append({name: values_of(name)[0] for name in pair})
            untried.remove(pair)
            continue
        barred = set()
        while len(options) < MOST_OPTIONS:
            gains = {
                name: sum((min(name, other), max(name, other)) in untried for other in options)
                for name in rng.permutation(
                    sorted(DECLARED.keys() - options.keys() - barred)
                ).tolist()
            }
            if not any(gains.values()):
                break
            barred.add(name := max(gains, key=gains.get))
            options = extended(options, name, rng) or options
        cases.append(options)
        untried -= set(combinations(sorted(options), 2))
    return cases, refused
