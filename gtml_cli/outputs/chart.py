"""A line chart in characters. Marks, not colours, tell the series apart."""

import numpy as np

from gtml_cli.outputs.glyphs import Glyphs, printable
from gtml_cli.report import Lines, number_text

_HEIGHT = 7
_WIDTH = 64


def chart_lines(chart: Lines, glyphs: Glyphs) -> list[str]:
    """No lines at all if there is too little to draw."""
    low, high = chart.y_range()
    if len(chart.x) < 3 or not high > low:
        return []
    x = np.log(chart.x) if chart.log_x else chart.x
    places = np.linspace(x[0], x[-1], _WIDTH)
    marks = dict(zip(chart.series, glyphs.series, strict=False))
    marks |= dict.fromkeys(chart.bounds, glyphs.bound)
    canvas = np.full((_HEIGHT, _WIDTH), " ")
    for name, values in [*chart.bounds.items(), *chart.series.items()]:
        with np.errstate(all="ignore"):
            rows = np.rint(np.interp(places, x, (high - values) / (high - low)) * (_HEIGHT - 1))
        visible = np.flatnonzero((rows >= 0) & (rows < _HEIGHT))
        canvas[rows[visible].astype(int), visible] = marks[name]

    vertical, tick, corner, horizontal = list(glyphs.axis)
    digits = next((n for n in range(3, 9) if number_text(low, n) != number_text(high, n)), 3)
    labels = {0: number_text(high, digits), _HEIGHT - 1: number_text(low, digits)}
    margin = max(map(len, labels.values()))
    legend = "   ".join(f"{mark} {printable(name)[:20]}" for name, mark in marks.items())
    first, last = (
        f"{x:,}" if isinstance(x, int) else number_text(x) for x in chart.x[[0, -1]].tolist()
    )
    x_label = printable(chart.x_label) + (" (log scale)" if chart.log_x else "")
    return [
        f"{printable(chart.y_label)}:   {legend}",
        *(
            f"{labels.get(row, ''):>{margin}} {tick if row in labels else vertical}{''.join(cells)}"
            for row, cells in enumerate(canvas)
        ),
        f"{'':{margin}} {corner}{horizontal * _WIDTH}",
        f"{'':{margin}}  {first}{x_label:^{_WIDTH - len(first) - len(last)}}{last}",
    ]
