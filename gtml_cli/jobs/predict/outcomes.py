"""The target column, from the data or from a second table."""

from collections.abc import Hashable, Sequence

import numpy as np

from gtml_cli.errors import InputError, counted, quoted, under
from gtml_cli.inputs.dates import is_date
from gtml_cli.inputs.functions import is_text
from gtml_cli.inputs.numbers import is_number
from gtml_cli.inputs.tables.columns import Columns, Values
from gtml_cli.jobs.data import load_columns
from gtml_cli.jobs.predict.index import index_keys
from gtml_cli.specs.predict import PredictSpec


def outcomes_for(
    spec: PredictSpec, data: Columns, index: str | None, notes: list[str]
) -> tuple[str, Values]:
    """The target's name, and its value in each row of the data."""
    if spec.outcomes is None:
        name = _target_name(spec, data, data.names if len(data) > 1 else [])
        return name, data[name]
    second = load_columns(spec, "outcomes")
    notes += second.table.notes
    their_index = second.name_of(index) if index and index in second else None
    header = second.table.header
    unnamed = second.names[0] if header and not header[0] else None
    name = _target_name(spec, second, [n for n in second if n not in (their_index, unnamed)])
    if index and their_index:
        rows = _joined(spec, data, index, second, their_index, notes)
    else:
        rows = _by_position(data, second)
    values = second[name]
    # Row -1 is the gap.
    return name, np.append(values, "" if is_text(values) else np.nan)[rows]


def _target_name(spec: PredictSpec, columns: Columns, candidates: list[str]) -> str:
    if spec.target is not None:
        with under("target"):
            return columns.name_of(spec.target)
    if len(candidates) != 1:
        listed = ", ".join(map(quoted, columns.names[:12]))
        raise InputError(
            f"name the column of outcomes as target; there are {listed}", key=("target",)
        )
    return candidates[0]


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
    ours: Sequence[Hashable] = data.cells(index)
    theirs: Sequence[Hashable] = second.cells(their_index)
    first = data.cells(index)[0]
    is_subset = set(ours) <= set(theirs) or set(theirs) <= set(ours)
    if not is_subset and (is_number(first) or is_date(first)):  # they may be spelt differently
        ours = index_keys(data, index, spec.dates)[0].tolist()
        theirs = index_keys(second, their_index, spec.dates)[0].tolist()
    rows: dict[Hashable, int] = {}
    for row, key in enumerate(theirs):
        if rows.setdefault(key, row) != row:
            raise second.error("this index is in an earlier row too; keep one", row, their_index)
    if unused := len(rows.keys() - set(ours)):
        if unused == len(rows) and not spec.state:
            raise second.error("no index here is in the data; check both", 0, their_index)
        notes.append(f"Left out {counted(unused, 'outcome')} with an index that the data lacks.")
    return [rows.get(key, -1) for key in ours]
