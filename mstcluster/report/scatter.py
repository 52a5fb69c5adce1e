"""Rows and centers on a plane, each in its cluster's colour."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from mstcluster.arrays import Floats, Ints
from mstcluster.report.colors import color_of
from mstcluster.report.plane import Plane
from mstcluster.wording import counted, percent, printable, shortened

MOST_NUMBERED, MOST_IN_LEGEND = 60, 24


@dataclass(frozen=True)
class Marks:
    """The centers, in the order of the fit."""

    points: Floats
    numbers: Ints
    sizes: Ints
    names: Sequence[str | None] | None = None
    weights: Floats | None = None


def scatter(
    axes: Axes, plane: Plane, xy: Floats, labels: Ints, marks: Marks, weights: Floats | None = None
) -> None:
    """A row's area follows its weight."""
    colors = to_rgba_array(list(map(color_of, marks.numbers)))
    areas = np.full(len(xy), np.clip(20_000 / len(xy), 3, 28))
    if weights is not None:
        areas = np.clip(
            weights * min(2 * areas[0] / weights.mean(), 600 / weights.max()), 1.5, None
        )
    order = np.argsort(-areas, kind="stable")
    x, y = xy[order].T
    axes.scatter(
        x,
        y,
        s=areas[order],
        c=colors[labels[order]],
        linewidths=0,
        alpha=0.6,
        rasterized=True,
        zorder=2,
    )
    centers, is_numbered = plane.project(marks.points), len(colors) <= MOST_NUMBERED
    area = 20 if not is_numbered else 200 if len(colors) <= MOST_IN_LEGEND else 130
    axes.scatter(
        centers[:, 0], centers[:, 1], s=area, c=colors, edgecolors="black", linewidths=0.9, zorder=4
    )
    if is_numbered:
        for number, (x, y), color in zip(marks.numbers, centers, colors, strict=True):
            ink = "black" if color[:3] @ [0.3, 0.59, 0.11] > 0.58 else "white"
            axes.text(
                x,
                y,
                str(number),
                color=ink,
                weight="bold",
                ha="center",
                va="center_baseline",
                fontsize=area**0.5 * 0.57,
                zorder=5,
            )
    for axis, lines in zip((axes.xaxis, axes.yaxis), plane.labels, strict=True):
        axis.set_label_text(
            "\n".join(map(printable, lines.split("\n"))), fontsize=9, parse_math=False
        )
    axes.set(
        **{
            f"{axis}scale": "symlog"
            for axis, is_log in zip("xy", plane.logs, strict=True)
            if is_log
        }
    )
    if plane.aspect:
        axes.set_aspect(plane.aspect, adjustable="datalim")


def add_legend(axes: Axes, marks: Marks) -> None:
    if len(marks.numbers) > MOST_IN_LEGEND:
        return
    handles, texts = [], []
    for n in marks.numbers.argsort():
        name = f" {shortened(name, 22)}" if marks.names and (name := marks.names[n]) else ""
        handles.append(Line2D([], [], marker="o", linestyle="", color=color_of(marks.numbers[n])))
        texts.append(f"{marks.numbers[n]}{name}: {counted(int(marks.sizes[n]), 'row')}")
        if marks.weights is not None:
            texts[-1] += f", {percent(marks.weights[n] / marks.weights.sum())} of the weight"
    legend = axes.legend(
        handles,
        texts,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=8,
        handletextpad=0,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def add_names(axes: Axes, xy: Floats, names: list[str]) -> None:
    for (x, y), name in zip(xy, names, strict=True):
        axes.annotate(
            shortened(name, 22),
            (x, y),
            xytext=(0, 7),
            textcoords="offset points",
            ha="center",
            fontsize=6.5,
            parse_math=False,
            zorder=6,
        )
