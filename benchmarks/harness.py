"""Timing, inputs and tables, shared by all benchmarks."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from mstcluster import watch
from mstcluster.algorithms.fit import Fit
from mstcluster.algorithms.run import run_method
from mstcluster.data.prepare import prepare
from mstcluster.jobs.rules import method_from
from mstcluster.library.context import Context
from mstcluster.points.dataset import Dataset
from mstcluster.settings.commands import accept
from mstcluster.threads import using_threads

MSTCLUSTER = str(Path(sys.executable).with_name("mstcluster"))
REPEAT_SECONDS = 3  # a run is repeated, up to five times, until this much time is spent
LONG_SECONDS = 20  # and a shorter run than this at least once, in case it had to compile


@dataclass(frozen=True)
class Place:
    scratch: Path
    data: Path | None  # public data sets, where available

    def public(self, pattern: str) -> list[Path]:
        return sorted(self.data.glob(pattern)) if self.data else []


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_bytes: int
    output: str

    @property
    def json(self) -> dict[str, Any]:
        return json.loads(self.output)


def best_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """The least time of a few runs, and the last result."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < (REPEAT_SECONDS if len(times) > 1 else LONG_SECONDS):
        time.sleep(0.1)  # the last library's threads spin for a while
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def command(place: Place, *words: object, env: dict[str, str] | None = None) -> Finished:
    """Run a program once. A small launcher starts it, so that our own memory is not counted."""
    launcher = (
        "import os, resource, subprocess, sys, time; t = time.perf_counter();"
        "code = subprocess.call(sys.argv[1:]); t = time.perf_counter() - t;"
        "print(t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
    )
    done = subprocess.run(
        [sys.executable, "-c", launcher, *map(str, words)],
        cwd=place.scratch,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"{words} failed: {done.stderr}")
    output, _, last = done.stdout.rstrip().rpartition("\n")
    seconds, peak = last.split()
    return Finished(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024), output)


def best_command(place: Place, *words: object) -> Finished:
    return best_in_turns(place, words)[0]


def best_in_turns(place: Place, *commands: Sequence[object]) -> list[Finished]:
    """Each one's fastest of at least two runs, so that compiling and cold files do not count.

    They take turns, so that a slow spell of the machine falls on all of them.
    """
    rounds: list[list[Finished]] = []
    seconds_left = 4 * REPEAT_SECONDS * len(commands)
    while len(rounds) < 2 or (len(rounds) < 9 and seconds_left > 0):
        rounds.append([command(place, *words) for words in commands])
        seconds_left -= sum(run.seconds for run in rounds[-1])
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]


def blobs(rows: int, columns: int, k: int, separation: float = 6, seed: int = 0) -> np.ndarray:
    """K unit Gaussians whose centers are about `separation` apart, whatever the columns."""
    rng = np.random.default_rng([seed, columns, k])
    centers = rng.normal(size=(k, columns)) * separation / np.sqrt(2 * columns)
    points = rng.normal(size=(rows, columns))
    points += centers[rng.integers(k, size=rows)]
    return points


def save(points: np.ndarray, path: Path) -> Path:
    table = pa.table({f"x{n}": column for n, column in enumerate(points.T)})
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(table, path)
    else:
        pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_header="none"))
    return path


def dataset_from(source: Path | np.ndarray, scale: str = "none", **options: Any) -> Dataset:
    """The points as the command would prepare them, without any incomplete row."""
    given = accept("cluster", {"scale": scale, "missing": "skip", **options})
    context = Context("cluster", source, given)
    with context.starting() as origin, watch.watching(watch.Watch()):
        return prepare(origin, context.plan.features, 0).first.dataset


def seed_and_fit(dataset: Dataset, k: int, **options: Any) -> Fit:
    """As the command runs it, sampling included."""
    with using_threads(None):
        return run_method(replace(dataset, drawn=None), k, method_from(options, dataset.metric))


def sse_of(points: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> float:
    return float(((points - centers[labels]) ** 2).sum())


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    spelled = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(spelled)} |", flush=True)


def ratio(value: float) -> str:
    return f"{value:.1f}x" if value < 20 else f"{value:.0f}x"
