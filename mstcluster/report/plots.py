"""Pictures. They draw the weighted sample, so their cost does not grow with the input."""

import io
import math
import warnings
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, TypeVar

import matplotlib
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from mstcluster import watch
from mstcluster.data.groups import Groups
from mstcluster.data.prepare import Prepared
from mstcluster.data.survey import Input
from mstcluster.describe.names import row_names
from mstcluster.jobs.cluster import ClusterRun
from mstcluster.jobs.compare import CompareRun
from mstcluster.jobs.elbow import ElbowRun, Step
from mstcluster.jobs.predict import PredictRun
from mstcluster.jobs.seed import SeedRun
from mstcluster.report.colors import FIRST, GREY
from mstcluster.report.fonts import add_fallback_fonts, keep_word_order
from mstcluster.report.groups import largest
from mstcluster.report.plane import plane_for
from mstcluster.report.scatter import Marks, add_legend, add_names, scatter
from mstcluster.wording import counted, printable, quoted, shortened

T = TypeVar("T", bound=ClusterRun | PredictRun | ElbowRun)
Canvas = Figure | SubFigure

MOST_POINTS, MOST_NAMED, MOST_PANELS = 20_000, 80, 9
AXES = {
    "sse": "SSE",
    "total_distance": "total distance",
    "silhouette": "silhouette",
    "ari": "adjusted Rand index",
    "seconds": "seconds",
}
BLUE, RED = FIRST[0], FIRST[3]
STYLE: Any = {"axes.spines.top": False, "axes.spines.right": False, "svg.hashsalt": "mstcluster"}
TIMELESS: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def picture(draw: Callable[[Figure], None], kind: str, for_page: bool = False) -> bytes:
    """On a page text stays text, so that the reader's browser draws it in the reader's fonts."""
    style = STYLE | {"svg.fonttype": "none" if for_page else "path"}
    with matplotlib.rc_context(style), warnings.catch_warnings(), io.BytesIO() as file:
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(9, 6), dpi=130, layout="constrained")
        draw(figure)
        keep_word_order(figure)
        if (missing := add_fallback_fonts(figure)) and not for_page:
            watch.warn(
                f"No installed font has {quoted(''.join(sorted(missing)))}, so the plot shows "
                "boxes. Install one that does, such as Noto Sans for that script."
            )
        figure.savefig(file, format=kind, metadata=TIMELESS[kind])
        return file.getvalue()


def draw_groups(draw: Callable[[Canvas, T], str], groups: Groups[T], figure: Figure) -> None:
    """A panel for each of the largest groups. `draw` returns a panel's title."""
    if not groups.by:
        _title(figure, draw(figure, groups.first), groups.source)
        return
    keys = largest(groups, lambda member: member.prepared.dataset.size, MOST_PANELS)
    across = math.ceil(math.sqrt(len(keys)))
    down = math.ceil(len(keys) / across)
    figure.set_size_inches(max(5.6 * across, 9), max(4 * down, 6))
    for key, panel in zip(keys, figure.subfigures(down, across, squeeze=False).flat, strict=False):
        panel.suptitle(
            printable(f"{groups.name_of(key)}: {draw(panel, groups.members[key])}"),
            fontsize=10,
            parse_math=False,
        )
    some = f"The {len(keys)} largest of " if len(keys) < len(groups.members) else ""
    _title(figure, f"{some}{counted(len(groups.members), 'group')}", groups.source)


def draw_seeds(seeding: SeedRun, figure: Figure) -> None:
    seeds, centers, axes = seeding.seeds, seeding.centers, figure.subplots()
    plane = plane_for(seeding.prepared.recipe, seeds.sample)
    xy = plane.project(seeds.sample.points)
    stride = len(xy) // (5 * MOST_POINTS) + 1
    if seeds.tree and seeds.cut_parts is not None:
        ends = np.column_stack([seeds.tree.edges.low, seeds.tree.edges.high])
        is_cut = seeds.cut_parts[ends[:, 0]] != seeds.cut_parts[ends[:, 1]]
        kept, cut = list(xy[ends[~is_cut][::stride]]), list(xy[ends[is_cut]])
        axes.add_collection(
            LineCollection(kept, colors=GREY, linewidths=0.6, label="tree", rasterized=True)
        )
        axes.add_collection(
            LineCollection(cut, colors=RED, linewidths=2, label="cut edges", zorder=3)
        )
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    marks = Marks(centers.points, centers.numbers, centers.sizes)
    scatter(axes, plane, xy[::stride], seeds.parts[::stride], marks)
    add_legend(axes, marks)
    lead = counted(len(centers), "seed") + _drawn(len(xy[::stride]), seeding.prepared)
    _title(figure, lead, seeding.prepared.source)


def draw_clusters(canvas: Canvas, result: ClusterRun | PredictRun, names_rows: bool = True) -> str:
    found, axes = result.description, canvas.subplots()
    prepared, dataset = found.prepared, found.prepared.dataset
    sample, labels = dataset.labelled_sample(MOST_POINTS, found.labels)
    plane = plane_for(prepared.recipe, sample)
    xy = plane.project(sample.points)
    marks = Marks(
        found.centers,
        found.numbers,
        found.sizes,
        result.names,
        found.profile.weights if prepared.weights else None,
    )
    scatter(axes, plane, xy, labels, marks, sample.weights if prepared.weights else None)
    add_legend(axes, marks)
    if names_rows and dataset.size <= MOST_NAMED and (names := row_names(prepared, sample.rows)):
        add_names(axes, xy, names)
    areas = f", areas by {shortened(prepared.weights)}" if prepared.weights else ""
    return counted(len(found.numbers), "cluster") + areas + _drawn(len(sample), prepared)


def draw_curve(canvas: Canvas, result: ElbowRun) -> str:
    curve = dict(zip(Step._fields, np.array(result.curve, float).T, strict=True))
    upper, lower = canvas.subplots(2, sharex=True, height_ratios=(3, 2))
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
    k = result.verdict.suggested
    return (
        f"K = {k}" if result.verdict.clear else f"no clearly separate clusters; K = {k} is usable"
    )


def draw_comparison(result: CompareRun, figure: Figure) -> None:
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
    _title(figure, f"Methods at K = {result.k}, best in red", result.prepared.source)


def _drawn(count: int, prepared: Prepared) -> str:
    rows = prepared.dataset.size
    return f" ({count:,} of {rows:,} rows drawn)" if count < rows / 1.1 else ""


def _title(figure: Figure, lead: str, source: Input) -> None:
    figure.suptitle(printable(f"{PurePath(source.survey.name).name}: {lead}"), parse_math=False)
