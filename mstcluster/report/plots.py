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
from mstcluster.describe.labelled import LabelledTable
from mstcluster.describe.names import row_names
from mstcluster.jobs.compare import CompareRun
from mstcluster.jobs.elbow import ElbowRun, Step
from mstcluster.jobs.seed import SeedRun
from mstcluster.report.colors import FIRST, GREY
from mstcluster.report.fonts import add_fallback_fonts, keep_word_order
from mstcluster.report.groups import Member, largest
from mstcluster.report.plane import plane_for
from mstcluster.report.scatter import add_names, scatter
from mstcluster.wording import counted, printable, quoted, shortened

T = TypeVar("T", bound=Member)
Canvas = Figure | SubFigure

MOST_POINTS, MOST_NAMED, MOST_PANELS = 20_000, 80, 9
AXES = {
    "sse": "SSE",
    "calinski_harabasz": "Calinski-Harabasz",
    "total_distance": "total distance",
    "silhouette": "silhouette",
    "ari": "adjusted Rand index",
    "seconds": "seconds",
}
BLUE, RED = FIRST[0], FIRST[3]
STYLE: Any = {"axes.spines.top": False, "axes.spines.right": False, "svg.hashsalt": "mstcluster"}
TIMELESS: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def picture(draw: Callable[[Figure], None], kind: str, for_page: bool = False) -> bytes:
    """Draw a picture. For a page, text stays text, so that the reader's own fonts draw it."""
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
    """Draw a panel for each of the largest groups. `draw` returns a panel's title."""
    if not groups.by:
        _title(figure, draw(figure, groups.first), groups.source)
        return
    keys = largest(groups, MOST_PANELS)
    across = math.ceil(math.sqrt(len(keys)))
    down = math.ceil(len(keys) / across)
    figure.set_size_inches(max(5.6 * across, 9), max(4 * down, 6))
    for key, panel in zip(keys, figure.subfigures(down, across, squeeze=False).flat, strict=False):
        title = f"{groups.name_of(key)}: {draw(panel, groups.members[key])}"
        panel.suptitle(printable(title), fontsize=10, parse_math=False)
    some = f"The {len(keys)} largest of " if len(keys) < len(groups.members) else ""
    _title(figure, f"{some}{counted(len(groups.members), 'group')}", groups.source)


def draw_seeds(run: SeedRun, figure: Figure) -> None:
    seeds, prepared, axes = run.seeds, run.labelled.prepared, figure.subplots()
    plane = plane_for(prepared.recipe, seeds.sample)
    xy = plane.project(seeds.sample.points)
    stride = len(xy) // (5 * MOST_POINTS) + 1
    if seeds.tree and seeds.cut_parts is not None:
        ends = np.column_stack([seeds.tree.edges.low, seeds.tree.edges.high])
        is_cut = seeds.cut_parts[ends[:, 0]] != seeds.cut_parts[ends[:, 1]]
        kept, cut = list(xy[ends[~is_cut][::stride]]), list(xy[ends[is_cut]])
        tree = LineCollection(kept, colors=GREY, linewidths=0.6, label="tree", rasterized=True)
        cuts = LineCollection(cut, colors=RED, linewidths=2, label="cut edges", zorder=3)
        axes.add_collection(tree)
        axes.add_collection(cuts)
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    scatter(axes, plane, run.labelled, xy[::stride], seeds.parts[::stride], None)
    lead = counted(run.labelled.k, "seed") + _drawn(len(xy[::stride]), prepared)
    _title(figure, lead, prepared.source)


def draw_clusters(canvas: Canvas, labelled: LabelledTable, names_rows: bool = True) -> str:
    prepared, dataset, axes = labelled.prepared, labelled.prepared.dataset, canvas.subplots()
    sample, labels = dataset.labelled_sample(MOST_POINTS, labelled.labels)
    plane = plane_for(prepared.recipe, sample)
    xy = plane.project(sample.points)
    scatter(axes, plane, labelled, xy, labels, sample.weights if prepared.weights else None)
    if names_rows and dataset.size <= MOST_NAMED and (names := row_names(prepared, sample.rows)):
        add_names(axes, xy, names)
    areas = f", areas by {shortened(prepared.weights)}" if prepared.weights else ""
    return counted(labelled.k, "cluster") + areas + _drawn(len(sample), prepared)


def draw_curve(canvas: Canvas, run: ElbowRun) -> str:
    curve = dict(zip(Step._fields, np.array(run.curve, float).T, strict=True))
    upper, lower = canvas.subplots(2, sharex=True, height_ratios=(3, 2))
    for axes, score in ((upper, "sse"), (lower, "calinski_harabasz")):
        axes.plot(curve["k"], curve[score], ".-", color=BLUE)
        axes.axvline(run.verdict.suggested, color=RED, linestyle="--", linewidth=1)
        axes.set_ylabel(AXES[score])
    if curve["sse"].min() > 0:
        upper.set_yscale("log")
    lower.set_xlabel("K")
    lower.xaxis.set_major_locator(MaxNLocator(integer=True))
    k = run.verdict.suggested
    return f"K = {k}" if run.verdict.clear else f"no clearly separate clusters; K = {k} is usable"


def draw_comparison(run: CompareRun, figure: Figure) -> None:
    entries = [entry for entry in run.entries if not entry["error"]]
    table = {key: [entry[key] for entry in entries] for key in entries[0]}
    scores = [s for s in (run.error_score, "silhouette", "ari", "seconds") if s in table]
    figure.set_size_inches(10, 1.6 + 0.45 * len(entries))
    for axes, score in zip(figure.subplots(1, len(scores), sharey=True), scores, strict=True):
        colors = [RED if name in run.best[score] else BLUE for name in table["method"]]
        axes.scatter(np.array(table[score], float), table["method"], c=colors, zorder=3)
        if score == run.error_score:
            best, worst = table[f"{score}_min"], table[f"{score}_max"]
            axes.hlines(table["method"], best, worst, color=GREY, linewidth=3)
        axes.set(xlabel=AXES[score], ylim=(len(entries) - 0.5, -0.5))
        axes.grid(axis="y", color="#e8e8e8")
        axes.xaxis.set_major_locator(MaxNLocator(4))
    _title(figure, f"Methods at K = {run.k}, best in red", run.prepared.source)


def _drawn(count: int, prepared: Prepared) -> str:
    rows = prepared.dataset.size
    return f" ({count:,} of {rows:,} rows drawn)" if count < rows / 1.1 else ""


def _title(figure: Figure, lead: str, source: Input) -> None:
    figure.suptitle(printable(f"{PurePath(source.survey.name).name}: {lead}"), parse_math=False)
