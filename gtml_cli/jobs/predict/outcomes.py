"""The target column, from the data or from a second table."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from gtml_cli.errors import InputError, counted, quoted
from gtml_cli.inputs.dates import is_date
from gtml_cli.inputs.functions import is_text
from gtml_cli.inputs.numbers import is_number
from gtml_cli.inputs.tables.columns import Columns, Values
from gtml_cli.jobs.data import load_columns, target_column
from gtml_cli.jobs.predict.index import index_keys
from gtml_cli.specs.predict import PredictSpec


@dataclass
class Target:
    columns: Columns
    name: str
    index: str | None = None  # of a second table that is joined on it
    rows: Sequence[int] | None = None  # of a second table, for each row of the data


def find_target(spec: PredictSpec, data: Columns, index: str | None, notes: list[str]) -> Target:
    if spec.outcomes is None:
        return Target(data, target_column(spec, data, []))
    second = load_columns(spec, "outcomes")
    notes += second.table.notes
    their_index = _index_in(second, spec, data, index, notes) if index else None
    name = target_column(spec, second, [n for n in second if n != their_index])
    if index and their_index:
        return Target(
            second, name, their_index, _joined(spec, data, index, second, their_index, notes)
        )
    return Target(second, name, None, _by_position(data, second))


def at_rows(values: Values, rows: Sequence[int] | None) -> Values:
    """Row -1 is a gap."""
    if rows is None:
        return values
    return np.append(values, "" if is_text(values) else np.nan)[np.array(rows, np.intp)]


def _index_in(
    second: Columns, spec: PredictSpec, data: Columns, index: str, notes: list[str]
) -> str | None:
    """The index's column in the second table: by its name, or else by its cells."""
    if len(second) == 1:
        if index in second and second.table.header:
            raise second.error("there is an index but no outcomes; add their column", 0, index)
        return None
    if index in second:
        return second.name_of(index)
    target = target_column(spec, second, second.names[-1:])
    ours = set(data.cells(index))
    for name in second:
        if name != target and (ours <= (theirs := set(second.cells(name))) or theirs <= ours):
            notes.append(f"The outcomes were joined on their column {quoted(name)}.")
            return name
    notes.append(f"The outcomes have no column {quoted(index)}, so they were matched by position.")
    return None


def _by_position(data: Columns, second: Columns) -> Sequence[int]:
    height = data.table.height
    if second.table.height == height:
        return range(height)
    if len(second) == 1:  # where an empty cell is an empty line
        lines = [record.line for record in second.table.records()]
        if lines[-1] - lines[0] + 1 == height:
            rows = dict(zip(lines, range(len(lines)), strict=True))
            return [rows.get(line, -1) for line in range(lines[0], lines[-1] + 1)]
    found = f"the outcomes have {counted(second.table.height, 'row')} and the data {height:,}"
    cure = "write NA for an outcome not yet known, or join the two on an index"
    raise InputError(f"{found}; {cure}", second.table.file, key=("outcomes",))


def _joined(
    spec: PredictSpec,
    data: Columns,
    index: str,
    second: Columns,
    their_index: str,
    notes: list[str],
) -> Sequence[int]:
    cells = data.cells(index)
    ours: Sequence[Hashable] = cells
    theirs: Sequence[Hashable] = second.cells(their_index)
    first = cells[0]
    is_subset = set(ours) <= set(theirs) or set(theirs) <= set(ours)
    if not is_subset and (is_number(first) or is_date(first)):  # they may be spelt differently
        ours = index_keys(data, index, spec.dates)[0].tolist()
        theirs = index_keys(second, their_index, spec.dates)[0].tolist()
    rows: dict[Hashable, int] = {}
    for row, key in enumerate(theirs):
        if rows.setdefault(key, row) != row:
            raise second.error("this index is in an earlier row too; keep one", row, their_index)
    if not spec.state and (unused := len(rows.keys() - set(ours))):  # a state may have the others
        if unused == len(rows):
            raise second.error("no index here is in the data; check both", 0, their_index)
        notes.append(f"Left out {counted(unused, 'outcome')} with an index that the data lacks.")
    return [rows.get(key, -1) for key in ours]
