"""A phase portrait: the flow, some orbits, and the states at rest."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D

from gtml_cli.report import Numbers, Portrait

_SHADES = LinearSegmentedColormap.from_list("speed", ["white", "#f6dcae"])
_RUN, _ORBIT = "#0072B2", "0.35"
_MARKS: dict[str, dict[str, Any]] = {
    "stable": {"mfc": "black"},
    "unstable": {"mfc": "white"},
    "saddle": {"mfc": "black", "fillstyle": "left", "markerfacecoloralt": "white"},
    "neutral": {"mfc": "0.65"},
    "undetermined": {"mfc": "0.65", "marker": "D", "ms": 7},
}
_RING: dict[str, Any] = {"mfc": "none", "mec": "#D55E00", "ms": 17, "mew": 1.6}
_CONTINUA = {False: ("rest points", "0.6"), True: ("rest points, Nash", "black")}


def draw_portrait(axes: Axes, panel: Portrait, names: list[str]) -> None:
    outline = np.array([place for _, place in panel.corners])
    x, y, speeds = panel.speeds.T
    if (fastest := np.quantile(speeds, 0.99)) > 0:
        levels = np.linspace(0, 1, 13)
        axes.tricontourf(x, y, speeds / fastest, levels, cmap=_SHADES, extend="max")
        _directions(axes, panel.arrows, fastest)
    axes.fill(*outline.T, facecolor="none", edgecolor="black", linewidth=1)
    for orbit in panel.orbits:
        _orbit(axes, orbit, _ORBIT, 0.8)
    legend = {"this run": _orbit(axes, panel.run, _RUN, 1.6)}
    axes.plot(*panel.run[0], marker="s", color=_RUN, ms=4, zorder=4)

    for is_nash, corners in sorted(panel.continua, key=lambda each: each[0]):
        name, colour = _CONTINUA[is_nash]
        if len(corners) == 2:
            style: dict[str, Any] = {"linewidth": 4.5, "solid_capstyle": "butt", "zorder": 5}
            (legend[name],) = axes.plot(*corners.T, color=colour, **style)
        else:
            offsets = corners - corners.mean(axis=0)
            around = corners[np.arctan2(offsets[:, 1], offsets[:, 0]).argsort()]
            axes.fill(*around.T, color=colour, alpha=0.2, linewidth=0)
    for kind, style in _MARKS.items():
        if places := [place for each, place, _ in panel.marks if each == kind]:
            legend[kind] = _marks(axes, places, style)
    if places := [place for _, place, is_ringed in panel.marks if is_ringed]:
        legend["ESS"] = _marks(axes, places, _RING)

    for name, (x, y) in zip(names, outline, strict=True):
        is_low = y < outline[:, 1].mean()
        axes.annotate(
            name,
            (x, y),
            (0, -14 if is_low else 14),
            textcoords="offset points",
            ha="center",
            va="top" if is_low else "bottom",
            size=11,
        )
    axes.set(xlim=(-0.12, 1.12), ylim=(-0.12, outline[:, 1].max() + 0.1), aspect="equal")
    axes.set_axis_off()
    below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "fontsize": 9}
    axes.legend(
        legend.values(),
        legend.keys(),
        ncols=math.ceil(len(legend) / (1 + (len(legend) > 5))),
        labelspacing=1,
        columnspacing=1,
        **below,
    )


def _directions(axes: Axes, arrows: Numbers, fastest: float) -> None:
    lengths = np.hypot(arrows[:, 2], arrows[:, 3]) / fastest
    x, y, across, up = arrows[lengths > 1e-9].T
    unit = np.array([across, up]) / fastest / lengths[lengths > 1e-9]
    axes.quiver(x, y, *unit, color="0.68", pivot="mid", scale=36, scale_units="xy", width=0.003)


def _orbit(axes: Axes, places: Numbers, colour: str, width: float) -> Line2D:
    (line,) = axes.plot(*places.T, color=colour, linewidth=width, zorder=2 + width)
    travelled = np.cumsum(np.hypot(*np.diff(places, axis=0).T))
    if len(travelled) and travelled[-1] > 0.1:
        # An arrow for each length of the figure, for the first few lengths.
        for distance in np.arange(min(0.4, travelled[-1] / 2), min(travelled[-1] - 0.05, 2.5), 0.8):
            step = int(travelled.searchsorted(distance))
            tail, head = places[step], places[step + 1]
            head = tail + 1e-3 * (head - tail) / np.hypot(*(head - tail))
            style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0, "lw": 0}
            arrow = style | {"mutation_scale": 10 + 5 * width}
            axes.annotate("", tuple(head), tuple(tail), arrowprops=arrow, zorder=2 + width)
    return line


def _marks(axes: Axes, places: list[Numbers], style: dict[str, Any]) -> Line2D:
    usual: dict[str, Any] = {"marker": "o", "ms": 10, "mec": "black", "linestyle": "", "zorder": 6}
    return axes.plot(*np.transpose(places), **usual | style)[0]
