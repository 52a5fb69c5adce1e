"""A cluster's colour follows from its number, in every picture and on every page."""

import colorsys

FIRST = (
    "#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#bcbd22",
    "#17becf", "#393b79", "#f2c14e", "#0b6e4f",
)  # fmt: skip
GREY = "#9aa0a6"


def color_of(number: int) -> str:
    """Return a cluster's colour. Beyond the first dozen, hues go round by the golden angle."""
    if number < len(FIRST):
        return FIRST[number]
    lightness = (0.42, 0.62, 0.52)[number % 3]
    parts = colorsys.hls_to_rgb(number * 0.381966 % 1, lightness, 0.62)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)
