"""Rows and centers on a plane, each in its cluster's colour."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from mstcluster.arrays import Floats, Ints
from mstcluster.describe.labelled import LabelledTable
from mstcluster.report.colors import color_of
from mstcluster.report.labelled import title_of
from mstcluster.report.plane import Plane
from mstcluster.wording import counted, percent, printable, shortened

MOST_NUMBERED, MOST_IN_LEGEND = 60, 24


def scatter(
    axes: Axes,
    plane: Plane,
    labelled: LabelledTable,
    xy: Floats,
    labels: Ints,
    weights: Floats | None,
) -> None:
    """Draw some rows, with areas that follow their weights, and then the centers and a legend."""
    colors = to_rgba_array(list(map(color_of, labelled.numbers)))
    areas = np.full(len(xy), np.clip(20_000 / len(xy), 3, 28))
    if weights is not None:
        areas = (weights * min(2 * areas[0] / weights.mean(), 600 / weights.max())).clip(min=1.5)
    order = np.argsort(-areas, kind="stable")
    (x, y), inks = xy[order].T, colors[labels[order]]
    axes.scatter(x, y, s=areas[order], c=inks, linewidths=0, alpha=0.6, rasterized=True, zorder=2)
    _add_centers(axes, plane.project(labelled.centers), labelled.numbers, colors)
    for axis, label in zip((axes.xaxis, axes.yaxis), plane.labels, strict=True):
        text = "\n".join(map(printable, label.split("\n")))
        axis.set_label_text(text, fontsize=9, parse_math=False)
    for set_scale, is_log in zip((axes.set_xscale, axes.set_yscale), plane.logs, strict=True):
        if is_log:
            set_scale("symlog")
    if plane.aspect:
        axes.set_aspect(plane.aspect, adjustable="datalim")
    if labelled.k <= MOST_IN_LEGEND:
        _add_legend(axes, labelled, weights is not None)


def add_names(axes: Axes, xy: Floats, names: list[str]) -> None:
    style: Any = {"textcoords": "offset points", "ha": "center", "fontsize": 6.5, "zorder": 6}
    for (x, y), name in zip(xy, names, strict=True):
        axes.annotate(shortened(name, 22), (x, y), xytext=(0, 7), parse_math=False, **style)


def _add_centers(axes: Axes, xy: Floats, numbers: Ints, colors: Floats) -> None:
    is_numbered = len(numbers) <= MOST_NUMBERED
    area = 20 if not is_numbered else 200 if len(numbers) <= MOST_IN_LEGEND else 130
    axes.scatter(xy[:, 0], xy[:, 1], s=area, c=colors, edgecolors="black", linewidths=0.9, zorder=4)
    if is_numbered:
        style: Any = {"weight": "bold", "ha": "center", "va": "center_baseline", "zorder": 5}
        for number, (x, y), color in zip(numbers, xy, colors, strict=True):
            ink = "black" if color[:3] @ [0.3, 0.59, 0.11] > 0.58 else "white"  # by its brightness
            axes.text(x, y, str(number), color=ink, fontsize=area**0.5 * 0.57, **style)


def _add_legend(axes: Axes, labelled: LabelledTable, is_weighted: bool) -> None:
    handles, texts = [], []
    for n in labelled.order:
        handles.append(
            Line2D([], [], marker="o", linestyle="", color=color_of(labelled.numbers[n]))
        )
        texts.append(f"{title_of(labelled, n, 22)}: {counted(int(labelled.sizes[n]), 'row')}")
        if is_weighted:
            weights = labelled.profile.weights
            texts[-1] += f", {percent(weights[n] / weights.sum())} of the weight"
    style: Any = {"loc": "upper left", "frameon": False, "fontsize": 8, "handletextpad": 0}
    for text in axes.legend(handles, texts, bbox_to_anchor=(1, 1), **style).get_texts():
        text.set_parse_math(False)
