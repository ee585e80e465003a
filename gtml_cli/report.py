"""What a job returns: its fields, checks and notes, and what to show and draw."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtml_cli import __version__

type Numbers = NDArray[Any]
_MOST_LINES = 6


class Labelled(NamedTuple):
    """Values whose last axis runs over `labels`: one distribution, or one a step."""

    labels: Sequence[str]
    values: Numbers

    def as_dict(self) -> dict[str, float]:
        return dict(zip(self.labels, self.values.tolist(), strict=True))


# None is a field that does not apply to this run.
type StepColumn = Numbers | Labelled | None


@dataclass
class Steps:
    """Rows of a run, stored by column. The first column numbers them."""

    columns: dict[str, StepColumn]
    expected: int | None = None  # in the whole run, if that is known

    def __len__(self) -> int:
        return len(self.numbers(next(iter(self.columns)))) if self.columns else 0

    def numbers(self, name: str) -> Numbers:
        column = self.columns[name]
        assert column is not None
        return column.values if isinstance(column, Labelled) else column

    def map(self, change: Callable[[str], Numbers]) -> Steps:
        """Steps with these columns and labels, and the numbers that `change` gives for a name."""
        columns: dict[str, StepColumn] = {}
        for name, column in self.columns.items():
            if isinstance(column, Labelled):
                columns[name] = Labelled(column.labels, change(name))
            else:
                columns[name] = None if column is None else change(name)
        return Steps(columns, self.expected)

    def take(self, rows: Numbers) -> Steps:
        return self.map(lambda name: self.numbers(name)[rows])

    def rows(self) -> Iterator[dict[str, Any]]:
        cells = [self._cells(column) for column in self.columns.values()]
        return (dict(zip(self.columns, row, strict=True)) for row in zip(*cells, strict=True))

    def _cells(self, column: StepColumn) -> list[Any]:
        if isinstance(column, Labelled):
            return [dict(zip(column.labels, row, strict=True)) for row in column.values.tolist()]
        return [None] * len(self) if column is None else column.tolist()


type OnBlock = Callable[[Steps], None]


class Check(NamedTuple):
    """A guarantee, value <= bound, as it stands on this run."""

    name: str
    value: float
    bound: float
    holds: bool


class Expectation(NamedTuple):
    formula: str
    holds: bool


class Shares(NamedTuple):
    """Distributions over the same things, for the terminal. The first gets bars."""

    noun: str
    labels: Sequence[str]
    columns: Mapping[str, Numbers]
    exact: Sequence[str] | None = None  # the first column as fractions
    beside: Mapping[str, Numbers] = {}  # numbers that are not shares


class SideBySide(NamedTuple):
    tables: Sequence[Shares]


class Listing(NamedTuple):
    """A few named things, and some figures for each."""

    noun: str
    labels: Sequence[str]
    columns: Mapping[str, Numbers]


class TextTable(NamedTuple):
    """Text in columns. A long cell wraps and is never cut, since it may hold numbers."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


class Bars(NamedTuple):
    """Distributions over the same things, for a figure."""

    noun: str
    labels: Sequence[str]
    series: Mapping[str, Numbers]
    y_label: str = "probability"


class Lines(NamedTuple):
    """Series over steps, and bounds on them, which may run off the top."""

    x_label: str
    y_label: str
    x: Numbers
    series: Mapping[str, Numbers]
    bounds: Mapping[str, Numbers] = {}
    log_x: bool = False
    leading: str = ""  # a series that stands apart, so that the others keep their colours

    def y_range(self) -> tuple[float, float]:
        """Room for the series, and for where their bounds end if that leaves the series legible."""
        values = np.concatenate(list(self.series.values()))
        values = values[np.isfinite(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
        for bound in self.bounds.values():
            low = min(low, 0.0)
            if bound[-1] < low + 10 * (high - low):
                high = max(high, 1.2 * float(bound[-1]))
        return low, high


class HeatMap(NamedTuple):
    entry_label: str
    entries: Numbers
    rows: Labelled
    columns: Labelled


class Portrait(NamedTuple):
    """A flow inside a polygon. Every place is an (x, y)."""

    corners: Sequence[tuple[str, Numbers]]
    speeds: Numbers  # rows of x, y and speed
    arrows: Numbers  # rows of x, y and velocity
    orbits: Sequence[Numbers]
    run: Numbers  # the orbit that stands out
    marks: Sequence[tuple[str, Numbers, bool]]  # stability, place, and whether it is an ESS
    continua: Sequence[tuple[bool, Numbers]]  # whether it is Nash, and its corners


# A string is a paragraph.
type Section = str | SideBySide | Listing | TextTable | Lines | Steps
type Panel = Lines | Bars | HeatMap | Portrait


@dataclass
class Report:
    title: str
    subject: str  # what was read
    fields: dict[str, Any]
    checks: list[Check]
    notes: list[str]
    sections: list[Section]
    panels: list[Panel]
    trajectory: Steps | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    # What to write to the files that the spec names, by key. Steps are written as CSV.
    files: dict[str, bytes | Steps] = field(default_factory=dict)
    command: str = ""
    expectations: list[Expectation] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        verdicts: list[Check | Expectation] = [*self.checks, *self.expectations]
        return all(verdict.holds for verdict in verdicts)

    def as_dict(self, with_trajectory: bool = True) -> dict[str, Any]:
        result = {
            "command": self.command,
            "version": __version__,
            **_plain(self.fields),
            "settings": self.settings,
            "notes": self.notes,
            "checks": [check._asdict() for check in self.checks],
            "expectations": [expectation._asdict() for expectation in self.expectations],
        }
        if with_trajectory and self.trajectory is not None:
            result["trajectory"] = list(self.trajectory.rows())
        return result


def _plain(fields: dict[str, Any]) -> dict[str, Any]:
    """A field may be Labelled, so that a million labels are made only if they are asked for."""
    return {
        name: value.as_dict()
        if isinstance(value, Labelled)
        else _plain(value)
        if isinstance(value, dict)
        else value
        for name, value in fields.items()
    }


def weight_lines(
    rounds: Numbers, weights: Labelled, x_label: str = "round", y_label: str = "weight"
) -> Lines:
    """The weights by round; of many, those that matter most."""
    shown = sorted(heaviest(weights.values.mean(axis=0) + weights.values[-1], _MOST_LINES))
    count = len(weights.labels)
    which = "" if len(shown) == count else f" (top {len(shown)} of {count:,})"
    lines = {weights.labels[place]: weights.values[:, place] for place in shown}
    return Lines(x_label, y_label + which, rounds, lines)


def number_text(number: float, digits: int = 6) -> str:
    """A number for people: `digits` significant digits, but never rounding its whole part."""
    if math.isfinite(number) and 10 ** (digits - 1) <= abs(number) < 1e15:
        return f"{number:.0f}"
    mantissa, _, exponent = f"{number + 0.0:.{digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def heaviest(weights: Numbers, count: int) -> list[int]:
    """The places of the `count` largest weights, largest first."""
    least = np.partition(weights, -count)[-count] if len(weights) > count else -np.inf
    near_top = np.flatnonzero(~(weights < least))
    places: list[int] = near_top[np.argsort(-weights[near_top], kind="stable")[:count]].tolist()
    return places
