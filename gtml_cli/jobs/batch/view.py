"""The summary table for the terminal: about a screen, however many runs there are."""

from collections.abc import Sequence

import numpy as np

from gtml_cli.errors import counted
from gtml_cli.jobs.batch.plans import Plan
from gtml_cli.jobs.batch.summary import Scalar, Summary
from gtml_cli.jobs.batch.table import Row
from gtml_cli.report import Report, Section, TextTable, heaviest, number_text

_ALL_UP_TO = 60
_SPREAD = 20
_MOST_BAD = 10
_MOST_NOTES = 5
_MOST_SHARES = 6
_WIDTH, _GAP = 80, 2

Columns = dict[str, list[str]]


class Screen:
    """Of many runs it keeps some evenly spaced, and the first few that did not pass."""

    def __init__(self, plans: Sequence[Plan]) -> None:
        self._plans, self._total = plans, sum(plan.size for plan in plans)
        count = self._total if self._total <= _ALL_UP_TO else _SPREAD
        self._places = set(np.linspace(0, self._total - 1, count).round().astype(int).tolist())
        self._rows: list[Row] = []
        self._seen = self._bad = 0

    def wants(self, passed: bool) -> bool:
        """Whether it would show the next run."""
        return self._seen in self._places or (not passed and self._bad < _MOST_BAD)

    def add(self, row: Row) -> None:
        if self.wants(row.status == "ok"):
            self._rows.append(row)
            self._bad += row.status != "ok"
        self.skip()

    def skip(self) -> None:
        self._seen += 1

    def report(self, passed: int, failed: int, errors: int) -> Report:
        plans, rows = self._plans, self._rows
        columns = _sweep_columns(rows) if len(plans) == 1 else _spec_columns(rows)
        sections: list[Section] = [
            _verdict(passed, failed, errors),
            TextTable(list(columns), list(zip(*columns.values(), strict=True))),
        ]
        if len(rows) < self._total:
            sections.append(f"These are {len(rows)} of the runs; --trace FILE writes them all.")
        if failures := _failures(rows):
            sections.append(TextTable(["what failed", "first in"], failures))
        origin = plans[0].label if len(plans) == 1 else counted(len(plans), "spec")
        title = plans[0].title if len(plans) == 1 else ""
        subject = f"{counted(self._total, 'run')} of {origin}"
        return Report(title, subject, {}, [], _notes(rows, len(plans) > 1), sections, [])


def _verdict(passed: int, failed: int, errors: int) -> str:
    if not (failed or errors):
        return "Every check and expectation holds."
    return f"{passed:,} passed, {failed:,} failed, and {errors:,} had an error."


def _failures(rows: Sequence[Row]) -> list[tuple[str, str]]:
    first: dict[str, str] = {}
    for row in rows:
        for failure in row.summary.failures if row.summary else []:
            first.setdefault(failure, row.run.label)
    return list(first.items())[:_MOST_BAD]


def _notes(rows: Sequence[Row], with_spec: bool) -> list[str]:
    notes = dict.fromkeys(
        f"{row.run.plan.label}: {note}" if with_spec else note
        for row in rows
        if row.summary
        for note in row.summary.notes
    )
    return list(notes)[:_MOST_NOTES]


def _spec_columns(rows: Sequence[Row]) -> Columns:
    """Different specs have different fields, so each row names its own."""

    def result(summary: Summary | None) -> str:
        headline = list(summary.headline.items()) if summary else []
        return "".join(f"{_heading(name)} {_cell(value)}" for name, value in headline[:1])

    return {
        "run": [row.run.label for row in rows],
        "result": [result(row.summary) for row in rows],
        "status": [row.status for row in rows],
    }


def _sweep_columns(rows: Sequence[Row]) -> Columns:
    """The swept keys, the headline, and as many of the heaviest shares as there is room for."""
    columns = {key: [_swept(row, key) for row in rows] for key in rows[0].run.texts}
    headlines = [row.summary.headline if row.summary else {} for row in rows]
    for name in dict.fromkeys(name for headline in headlines for name in headline):
        columns.setdefault(_heading(name), [_cell(headline.get(name)) for headline in headlines])
    status = {"status": [row.status for row in rows]}

    shares = [
        dict(zip(row.summary.labels, row.summary.shares, strict=True)) if row.summary else {}
        for row in rows
    ]
    labels = list(dict.fromkeys(label for each in shares for label in each))
    totals = np.array([sum(each.get(label, 0) for each in shares) for label in labels])
    chosen: dict[int, list[str]] = {}
    room = _WIDTH - sum(_width(*column) for column in (columns | status).items())
    for place in heaviest(totals, _MOST_SHARES):
        cells = [_cell(each.get(labels[place]), 3) for each in shares]
        if (room := room - _width(f"p({labels[place]})", cells)) >= 0:
            chosen[place] = cells
    return columns | {f"p({labels[place]})": chosen[place] for place in sorted(chosen)} | status


def _swept(row: Row, key: str) -> str:
    """As it was typed; but a range's 1283/9990 reads better as a decimal."""
    text, value = row.run.texts[key], row.run.sweep[key]
    return number_text(value) if isinstance(value, float) and "/" in text[2:] else text


def _width(heading: str, cells: Sequence[str]) -> int:
    return _GAP + max(map(len, [heading, *cells]))


def _heading(name: str) -> str:
    return name.replace("_", " ")


def _cell(value: Scalar, digits: int = 6) -> str:
    if isinstance(value, float):
        return number_text(value, digits)
    return "" if value is None else str(value)
