"""The summary table in full: a row a run, and a column for whatever any run has."""

from typing import Any, NamedTuple

import numpy as np

from gtml_cli.jobs.batch.plans import Run
from gtml_cli.jobs.batch.summary import Scalar, Summary
from gtml_cli.report import Numbers, Steps

_MOST_SHARES = 100


class Row(NamedTuple):
    run: Run
    summary: Summary | None
    error: str | None = None

    @property
    def status(self) -> str:
        if self.summary is None:
            return "error"
        return "failed" if self.summary.failures else "ok"


class Table:
    def __init__(self) -> None:
        # The columns that name a run, those of its result, and last what went wrong.
        self._groups: list[dict[str, list[Scalar]]] = [{}, {}, {}]
        self._height = 0

    def add(self, row: Row) -> None:
        plan, summary = row.run.plan, row.summary
        sweep = {
            key: row.run.texts[key] if isinstance(value, list | dict) else value
            for key, value in row.run.sweep.items()
        }
        source = plan.source.name.encode(errors="backslashreplace").decode()
        naming = {"source": source, "title": plan.title or None, **sweep}
        result = _result(summary, sweep) if summary else {}
        problem = "; ".join(summary.failures) if summary else row.error
        parts: tuple[dict[str, Any], ...]
        parts = naming, result, {"status": row.status, "problem": problem or None}
        for columns, cells in zip(self._groups, parts, strict=True):
            for name, cell in cells.items():
                column = columns.setdefault(name, [])
                column += [None] * (self._height - len(column)) + [cell]
        self._height += 1

    def steps(self) -> Steps:
        naming, results, verdicts = self._groups
        results = {f"result.{n}" if n in naming else n: cells for n, cells in results.items()}
        columns = naming | results | verdicts
        return Steps({name: self._array(cells) for name, cells in columns.items()})

    def _array(self, cells: list[Scalar]) -> Numbers:
        """A column has one type, so one that mixes numbers with words is text."""
        kinds = {float if type(cell) is int else type(cell) for cell in cells if cell is not None}
        if len(kinds) > 1:
            cells = [cell if cell is None else str(cell) for cell in cells]
        return np.array(cells + [None] * (self._height - len(cells)), object)


def _result(summary: Summary, sweep: dict[str, Any]) -> dict[str, Scalar]:
    """A field that only repeats its swept key is left out."""
    fields = {n: x for n, x in summary.fields.items() if n not in sweep or sweep[n] != x}
    if len(summary.labels) <= _MOST_SHARES:
        names = (f"{summary.distribution}.{label}" for label in summary.labels)
        fields |= dict(zip(names, summary.shares, strict=True))
    return {"command": summary.command, **fields}
