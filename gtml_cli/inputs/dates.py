"""Dates in the spellings that people use. A column has one spelling throughout."""

import itertools
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from gtml_cli.errors import InputError, quoted

Parser = Callable[[str], datetime]

_NAMED = ["%d {} %Y", "%d-{}-%Y", "%d-{}-%y", "%d{}%Y", "{} %d, %Y", "{} %d %Y", "{} %Y", "{}-%Y"]
_DAYS: dict[str | None, list[str]] = {
    None: [
        *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
        *("%Y-%m", "%Y/%m"),
        *(pattern.format(month) for pattern in _NAMED for month in ("%b", "%B")),
    ],
    "dmy": [f"%d{mark}%m{mark}{year}" for mark in "/.-" for year in ("%Y", "%y")],
    "mdy": [f"%m{mark}%d{mark}{year}" for mark in "/-" for year in ("%Y", "%y")],
}
_TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


def is_date(cell: str) -> bool:
    return any(_parsers(cell, order) for order in _DAYS)


def seconds_of(cells: Sequence[str], order: str | None) -> tuple[list[float], str | None]:
    """Each date as a time, and the order of day and month if the dates had to show it.

    An error's key is the row at fault.
    """
    readings: dict[str | None, list[float]] = {}
    furthest = 0
    for tried in _DAYS if order is None else (None, order):
        if parsers := _parsers(cells[0], tried):
            times = _times(cells, parsers)
            furthest = max(furthest, len(times))
            if len(times) == len(cells):
                readings[tried] = times
    if not readings:
        problem = f"{quoted(cells[furthest])} is not a number or a date like the others"
        raise InputError(f"{problem}; write it as 2024-01-31", key=(furthest,))
    if None in readings or len(readings) == 1:
        found = next(iter(readings))
        return readings[found], found or order
    pairs = zip(*readings.values(), strict=True)
    if (row := next((row for row, (a, b) in enumerate(pairs) if a != b), None)) is None:
        return readings["dmy"], None
    cure = "pass --dates dmy or --dates mdy"
    raise InputError(
        f"{quoted(cells[row])} may have the day or the month first; {cure}", key=(row,)
    )


def _times(cells: Sequence[str], parsers: list[Parser]) -> list[float]:
    """Up to the first cell that none of them reads."""
    times = []
    for cell in cells:
        if (moment := next(filter(None, (_tried(parse, cell) for parse in parsers)), None)) is None:
            break
        times.append((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
    return times


def _parsers(cell: str, order: str | None) -> list[Parser]:
    """The way to read `cell`, and the same with other times of day: midnight is often left out."""
    if order is None and _tried(datetime.fromisoformat, cell):
        return [datetime.fromisoformat]
    days = [
        day
        for day, time in itertools.product(_DAYS[order], _TIMES if ":" in cell else [""])
        if _tried(_by_pattern(day + time), cell)
    ]
    return [_by_pattern(day + time) for time in _TIMES for day in days]


def _by_pattern(pattern: str) -> Parser:
    return lambda cell: datetime.strptime(cell, pattern)


def _tried(parse: Parser, cell: str) -> datetime | None:
    try:
        return parse(cell)
    except ValueError:
        return None
