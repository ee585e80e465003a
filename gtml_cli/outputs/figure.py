"""A Report's panels as a figure file."""

import math
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any, BinaryIO

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from gtml_cli.outputs.glyphs import printable
from gtml_cli.outputs.portrait import draw_portrait
from gtml_cli.report import Bars, HeatMap, Lines, Panel, Portrait, Report, heaviest, number_text

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"]
_STYLE: Any = {
    "text.parse_math": False,  # a $ in a label is a dollar
    "text.usetex": False,
    "svg.hashsalt": "gtml",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MOST_TICKS = 30
_MOST_WRITTEN_CELLS = 10
_MOST_PIXELS = 1000


def draw(report: Report, file: BinaryIO, suffix: str) -> None:
    kind = suffix.removeprefix(".")
    # A glyph that the font lacks, or a cramped layout, still gives a figure worth having.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = Figure(layout="constrained")
        figure.suptitle(_short(report.title or report.subject, 70))
        for panel, place in zip(report.panels, _places(figure, report.panels), strict=True):
            if isinstance(panel, Lines):
                _lines(figure.add_subplot(place), panel)
            elif isinstance(panel, Bars):
                _bars(figure.add_subplot(place), panel)
            elif isinstance(panel, Portrait):
                names = [_short(name, 28) for name, _ in panel.corners]
                draw_portrait(figure.add_subplot(place), panel, names)
            else:
                _heat_map(figure, place, panel)
        figure.savefig(file, format=kind, dpi=130, metadata=_UNDATED.get(kind))


def _places(figure: Figure, panels: Sequence[Panel]) -> list[Any]:
    """Two panels a row; a portrait, which comes last, takes a column of its own."""
    *others, _ = numbers = range(len(panels))
    if isinstance(panels[-1], Portrait):
        figure.set_size_inches(12, 6.8)
        grid = figure.add_gridspec(len(others), 2, width_ratios=[5, 7])
        return [*(grid[number, 0] for number in others), grid[:, 1]]
    across = min(len(panels), 2)
    down = math.ceil(len(panels) / across)
    figure.set_size_inches(2 + 5 * across, 2.2 + 2.8 * down)
    grid = figure.add_gridspec(down, across)
    # The last of an odd number takes its whole row.
    return [*(grid[number] for number in others), grid[numbers[-1] :]]


def _lines(axes: Axes, panel: Lines) -> None:
    marker = "o" if len(panel.x) < 20 else ""
    colours = iter(_COLOURS)
    for name, values in panel.series.items():
        colour = "black" if name == panel.leading else next(colours)
        axes.plot(panel.x, values, color=colour, linewidth=1.3, marker=marker, markersize=3)
    for values in panel.bounds.values():
        axes.plot(panel.x, values, color="0.35", linestyle="--", linewidth=1.2)
    low, high = panel.y_range()
    if panel.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
        if high > low:
            axes.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
    elif 0 < high - low < 1e-7 * abs(high):  # a constant, but for rounding
        axes.set_ylim(min(0, 2 * high), max(0, 2 * high))
    if panel.x.dtype.kind == "i" and not panel.log_x:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    if panel.x.dtype.kind == "i":
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set(xlabel=_short(panel.x_label, 40), ylabel=textwrap.fill(_short(panel.y_label, 50), 28))
    axes.grid(alpha=0.25)
    if not any(np.isfinite(values).any() for values in panel.series.values()):
        axes.text(0.5, 0.5, "no finite values", ha="center", transform=axes.transAxes)
    if len(names := [*panel.series, *panel.bounds]) > 1:
        labels = [_short(name, 16) for name in names]
        axes.legend(axes.get_lines(), labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=4)


def _bars(axes: Axes, panel: Bars) -> None:
    shown = sorted(heaviest(next(iter(panel.series.values())), _MOST_TICKS))
    width = 0.8 / len(panel.series)
    for number, values in enumerate(panel.series.values()):
        places = np.arange(1, len(shown) + 1) - 0.4 + (number + 0.5) * width
        axes.bar(places, values[shown], width, color=_COLOURS[number])
    _name_ticks(axes.xaxis, [panel.labels[place] for place in shown], may_turn=True)
    which = (
        "" if len(shown) == len(panel.labels) else f" (top {len(shown)} of {len(panel.labels):,})"
    )
    axes.set(xlabel=_short(panel.noun, 40) + which, ylabel=_short(panel.y_label, 50))
    if len(panel.series) > 1:
        labels = [_short(name, 16) for name in panel.series]
        axes.legend(axes.containers, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=4)


def _heat_map(figure: Figure, place: Any, panel: HeatMap) -> None:
    height, width = panel.entries.shape
    grid = place.subgridspec(2, 3, width_ratios=[5, 1, 0.2], height_ratios=[1, 4])
    axes = figure.add_subplot(grid[1, 0])
    thinned = panel.entries[:: height // _MOST_PIXELS + 1, :: width // _MOST_PIXELS + 1]
    extent = (0.5, width + 0.5, height + 0.5, 0.5)
    image = axes.imshow(thinned, cmap="cividis", aspect="auto", extent=extent)
    figure.colorbar(image, figure.add_subplot(grid[1, 2]), label=panel.entry_label)
    axes.set(xlabel="column", ylabel="row")
    _name_ticks(axes.xaxis, panel.columns.labels, may_turn=True)
    _name_ticks(axes.yaxis, panel.rows.labels, may_turn=False)
    if max(height, width) <= _MOST_WRITTEN_CELLS:
        dark_until = thinned.min() + 0.55 * np.ptp(thinned)
        for (row, column), entry in np.ndenumerate(panel.entries):
            ink = "black" if entry > dark_until else "white"
            text = number_text(entry, 3)
            if len(text) * width <= 64:
                axes.text(column + 1, row + 1, text, ha="center", va="center", color=ink, size=8)

    top, side = (
        figure.add_subplot(grid[0, 0], sharex=axes),
        figure.add_subplot(grid[1, 1], sharey=axes),
    )
    for draw_bars, strategy in (top.bar, panel.columns.values), (side.barh, panel.rows.values):
        played = np.flatnonzero(strategy)
        # The edge keeps a bar visible when it is thinner than a pixel.
        draw_bars(played + 1, strategy[played], color=_COLOURS[0], ec=_COLOURS[0], lw=0.5)
    top.set_ylabel("probability")
    side.set_xlabel("probability")
    top.tick_params(labelbottom=False)
    side.tick_params(labelleft=False)


def _name_ticks(axis: Any, labels: Sequence[str], may_turn: bool) -> None:
    if len(labels) <= _MOST_TICKS:
        names = [_short(label, 16) for label in labels]
        axis.set_ticks(
            range(1, len(labels) + 1),
            names,
            rotation=90 * (may_turn and len("".join(names)) > 40),
            size=9,
        )


def _short(text: str, longest: int) -> str:
    text = printable(text)
    return text if len(text) <= longest else text[: longest - 1] + "…"
