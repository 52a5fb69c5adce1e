"""Run some or all of the benchmarks and print Markdown tables. Times are in seconds."""

import argparse
import platform
import tempfile
import warnings
from importlib.metadata import version
from pathlib import Path

from benchmarks import (
    commands,
    defaults,
    drift,
    estimators,
    growth,
    handover,
    kernels,
    quality,
    records,
    territories,
)
from benchmarks.harness import Place
from mstcluster import ClusterWarning
from mstcluster.resources import available_cores

BENCHMARKS = {
    benchmark.__name__.replace("_", "-"): benchmark
    for benchmark in (
        quality.seedings,
        quality.prim_sample,
        quality.real_tables,
        quality.choice_of_k,
        quality.shapes,
        defaults.raw_tables,
        defaults.honest_k,
        defaults.gaps_and_far_values,
        defaults.cost_of_defaults,
        kernels.default_method,
        records.optimum,
        records.wide_rows,
        records.many_centers,
        records.embedding_memory,
        estimators.estimators,
        kernels.lloyd,
        kernels.tree,
        kernels.builders,
        kernels.silhouette,
        kernels.medoids,
        kernels.rank_order,
        handover.handover,
        drift.drift,
        territories.size_limits,
        territories.groups,
        territories.correlation,
        commands.whole_commands,
        commands.start_up,
        commands.growth,
        growth.awkward_inputs,
        commands.engines,
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
parser.add_argument("--data", type=Path, help="the public data sets; see docs/benchmarks.md")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(BENCHMARKS):
    parser.error(f"unknown benchmark {unknown.pop()}")

warnings.simplefilter("ignore", ClusterWarning)
libraries = (f"{name} {version(name)}" for name in ("numba", "pyarrow", "pandas", "scikit-learn"))
print(f"{available_cores()} cores, Python {platform.python_version()}, {', '.join(libraries)}")
if not arguments.data:
    print("No --data folder: the tables of public data sets stay empty.")
for name in arguments.names or BENCHMARKS:
    with tempfile.TemporaryDirectory() as scratch:
        BENCHMARKS[name](Place(Path(scratch), arguments.data and arguments.data.resolve()))
