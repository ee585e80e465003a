"""A list of equilibria, for the terminal and for a figure."""

import itertools
from typing import Any, Literal

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.report import Bars, HeatMap, Labelled, Panel, Section, TextTable, number_text

SIDES = ("row", "column")
_MOST_LINES = 16
_LONGEST_FRACTION = 11
_LONGEST_LABEL = 24
_CELL_WIDTH = 20  # about where a cell starts to wrap
_MOST_DRAWN = 6

_Fields = dict[str, Any]


def sections(
    listed: list[_Fields], components: int, points: int | Literal["all"] | None
) -> list[Section]:
    has_continua = components < len(listed)
    headings = [
        "#",
        *["component"] * has_continua,
        "row plays",
        "and gets",
        "column plays",
        "and gets",
    ]
    rows: list[list[str]] = []
    shown = 0
    for number, one in enumerate(listed[: None if points == "all" else points], 1):
        marks = [[f"{number}"], *[[f"{one['component']}"]] * has_continua]
        cells = itertools.zip_longest(
            *marks, *_cells(one, "row"), *_cells(one, "column"), fillvalue=""
        )
        lines = [list(line) for line in cells]
        if points is None and rows and _height([*rows, *lines]) > _MOST_LINES:
            break
        rows += lines
        shown = number
    rest = f"And {len(listed) - shown:,} more; --points all lists them."
    table = TextTable(headings, rows)
    return [_answer(len(listed), components), table, *[rest] * (shown < len(listed))]


def panels(listed: list[_Fields], *payoffs: Floats) -> list[Panel]:
    """Each player's payoffs with the first equilibrium along the edges, and then the first few."""
    drawn = listed[:_MOST_DRAWN]
    labels = [list(drawn[0][f"{side}_strategy"]) for side in SIDES]
    shares = [np.array([[*one[f"{side}_strategy"].values()] for one in drawn]) for side in SIDES]
    first = [Labelled(names, values[0]) for names, values in zip(labels, shares, strict=True)]
    which = "" if len(listed) == 1 else " (bars: #1)"
    figure: list[Panel] = [
        HeatMap(f"{side} player's payoff{which}", entries, *first)
        for side, entries in zip(SIDES, payoffs, strict=True)
    ]
    if len(listed) > 1:
        for side, names, values in zip(SIDES, labels, shares, strict=True):
            series = {f"#{number}": strategy for number, strategy in enumerate(values, 1)}
            figure.append(
                Bars(f"{side}, in {len(drawn)} of {len(listed):,} equilibria", names, series)
            )
    return figure


def _answer(count: int, components: int) -> str:
    if count == 1:
        return "One Nash equilibrium: neither player gains by changing strategy alone."
    if components == count:
        return f"{count:,} Nash equilibria: in each, neither player gains by changing alone."
    return (
        f"{count:,} extreme Nash equilibria in {components:,} component{'s' * (components > 1)}. "
        "A continuum of equilibria joins those of one component."
    )


def _cells(one: _Fields, side: str) -> tuple[list[str], list[str]]:
    """The lines of a player's strategy, and of its payoff."""
    exact, strategy, payoff = one["exact"], f"{side}_strategy", f"{side}_payoff"
    played = [
        label
        for label, share in one[strategy].items()
        if share or (exact and exact[strategy][label] != "0")
    ]
    shares = _numbers([(one[strategy][x], exact and exact[strategy][x]) for x in played])
    lines = [_short(label) for label in played]
    if len(played) > 1:
        lines = [f"{label}: {share}" for label, share in zip(lines, shares, strict=True)]
    return lines, _numbers([(one[payoff], exact and exact[payoff])])


def _numbers(numbers: list[tuple[float, str | None]]) -> list[str]:
    """As fractions if all of those are short."""
    fractions = [text for _, text in numbers if text and len(text) <= _LONGEST_FRACTION]
    return fractions if len(fractions) == len(numbers) else [number_text(x) for x, _ in numbers]


def _short(label: str) -> str:
    """The middle goes, since long labels often differ only at the end."""
    half = _LONGEST_LABEL // 2 - 1
    return label if len(label) <= _LONGEST_LABEL else f"{label[:half]}..{label[-half:]}"


def _height(rows: list[list[str]]) -> int:
    return sum(1 + max(map(len, row)) // _CELL_WIDTH for row in rows)
