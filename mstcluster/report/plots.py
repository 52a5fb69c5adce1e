"""Pictures. They draw the weighted sample, so their cost does not grow with the input."""

import warnings
from collections.abc import Callable
from pathlib import PurePath
from typing import IO, Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mstcluster.arrays import Floats, Ints
from mstcluster.data.prepare import Prepared
from mstcluster.jobs.cluster import Clustering
from mstcluster.jobs.compare import Comparison
from mstcluster.jobs.elbow import Elbow, Step
from mstcluster.jobs.seed import Seeded
from mstcluster.report.plane import Plane, plane_for
from mstcluster.wording import counted, printable

MOST_POINTS = 20_000
MOST_NUMBERED = 40
AXES = {
    "sse": "SSE",
    "total_distance": "total distance",
    "silhouette": "silhouette",
    "ari": "adjusted Rand index",
    "seconds": "seconds",
}
BLUE, RED, GREY = "#1f77b4", "#d62728", "#9aa0a6"
STYLE: Any = {"axes.spines.top": False, "axes.spines.right": False, "svg.hashsalt": "mstcluster"}
TIMELESS: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def save(draw: Callable[[Figure, Any], None], result: object, file: IO[bytes], kind: str) -> None:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(8, 5.5), dpi=130, layout="constrained")
        draw(figure, result)
        figure.savefig(file, format=kind, metadata=TIMELESS[kind])


def draw_seeds(figure: Figure, seeding: Seeded) -> None:
    seeds, axes = seeding.seeds, figure.subplots()
    plane = plane_for(seeding.prepared.preparation, seeds.sample)
    places = plane.place(seeds.sample.points)
    stride = len(places) // (5 * MOST_POINTS) + 1
    if seeds.tree:
        ends = np.column_stack([seeds.tree.edges.low, seeds.tree.edges.high])
        cut = seeds.cut_parts[ends[:, 0]] != seeds.cut_parts[ends[:, 1]]
        kept = places[ends[~cut][::stride]]
        axes.add_collection(
            LineCollection(list(kept), colors=GREY, linewidths=0.6, label="tree", rasterized=True)
        )
        axes.add_collection(
            LineCollection(
                list(places[ends[cut]]), colors=RED, linewidths=2, label="cut edges", zorder=3
            )
        )
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    _scatter(
        axes,
        plane,
        places[::stride],
        seeding.centers.numbers[seeds.parts[::stride]],
        seeds.centers,
        seeding.centers.numbers,
    )
    _title(
        figure,
        counted(len(seeding.centers.numbers), "seed"),
        seeding.prepared,
        len(places[::stride]),
    )


def draw_clusters(figure: Figure, result: Clustering) -> None:
    dataset = result.prepared.dataset
    sample = dataset.sample(MOST_POINTS)
    plane, numbers = (
        plane_for(result.prepared.preparation, sample),
        result.centers.numbers[dataset.labels_at(sample.rows, result.run.fit.labels)],
    )
    _scatter(
        figure.subplots(),
        plane,
        plane.place(sample.points),
        numbers,
        result.centers.points,
        result.centers.numbers,
    )
    _title(figure, counted(len(result.centers.numbers), "cluster"), result.prepared, len(sample))


def draw_curve(figure: Figure, result: Elbow) -> None:
    curve = dict(zip(Step._fields, np.array(result.curve, float).T, strict=True))
    upper, lower = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    for axes, score, label in (
        (upper, "sse", "SSE"),
        (lower, "calinski_harabasz", "Calinski-Harabasz"),
    ):
        axes.plot(curve["k"], curve[score], ".-", color=BLUE)
        axes.axvline(result.verdict.suggested, color=RED, linestyle="--", linewidth=1)
        axes.set_ylabel(label)
    if curve["sse"].min() > 0:
        upper.set_yscale("log")
    lower.set_xlabel("K")
    lower.xaxis.set_major_locator(MaxNLocator(integer=True))
    verdict = (
        f"K = {result.verdict.suggested}"
        if result.verdict.clear
        else f"No distinct clusters; K = {result.verdict.suggested} is usable"
    )
    _title(figure, verdict, result.prepared)


def draw_comparison(figure: Figure, result: Comparison) -> None:
    entries = [entry for entry in result.entries if not entry["error"]]
    table = {key: [entry[key] for entry in entries] for key in entries[0]}
    scores = [
        score for score in (result.error_score, "silhouette", "ari", "seconds") if score in table
    ]
    figure.set_size_inches(10, 1.6 + 0.45 * len(entries))
    for axes, score in zip(figure.subplots(1, len(scores), sharey=True), scores, strict=True):
        colors = [RED if name in result.best[score] else BLUE for name in table["method"]]
        axes.scatter(np.array(table[score], float), table["method"], c=colors, zorder=3)
        if score == result.error_score:
            axes.hlines(
                table["method"],
                table[f"{score}_min"],
                table[f"{score}_max"],
                color=GREY,
                linewidth=3,
            )
        axes.set(xlabel=AXES[score], ylim=(len(entries) - 0.5, -0.5))
        axes.grid(axis="y", color="#e8e8e8")
        axes.xaxis.set_major_locator(MaxNLocator(4))
    _title(figure, f"Methods at K = {result.k}, best in red", result.prepared)


def _scatter(
    axes: Axes, plane: Plane, places: Floats, numbers: Ints, centers: Floats, center_numbers: Ints
) -> None:
    palette = matplotlib.colormaps["tab20"]
    colors = palette(numbers % 10 * 2 + numbers // 10 % 2)  # the strong shades first
    size = float(np.clip(20_000 / len(places), 3, 28))
    axes.scatter(
        places[:, 0],
        places[:, 1],
        s=size,
        c=colors,
        linewidths=0,
        alpha=0.8,
        rasterized=True,
        zorder=2,
    )
    marks, numbered = plane.place(centers), len(centers) <= MOST_NUMBERED
    axes.scatter(
        marks[:, 0], marks[:, 1], s=190 if numbered else 20, c="white", edgecolors="black", zorder=4
    )
    for number, (x, y) in zip(center_numbers[: len(marks) * numbered], marks, strict=False):
        axes.text(x, y, str(number), ha="center", va="center_baseline", fontsize=8, zorder=5)
    axes.set_xlabel(printable(plane.labels[0]), parse_math=False)
    axes.set_ylabel(printable(plane.labels[1]), parse_math=False)
    for is_log, set_scale in zip(plane.logs, (axes.set_xscale, axes.set_yscale), strict=True):
        if is_log:
            set_scale("symlog")


def _title(figure: Figure, lead: str, prepared: Prepared, drawn: int | None = None) -> None:
    dataset = prepared.dataset
    some = (
        f" ({drawn:,} of {dataset.size:,} rows drawn)"
        if drawn and drawn < dataset.size / 1.1
        else ""
    )
    figure.suptitle(
        printable(f"{lead}: {PurePath(prepared.source.survey.name).name}{some}"), parse_math=False
    )
