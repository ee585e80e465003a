"""A table as a matrix: which column labels the rows, and which margins only add them up."""

import functools

import numpy as np

from gtml_cli.errors import InputError, quoted
from gtml_cli.inputs.matrix import ExactEntries, Matrix
from gtml_cli.inputs.numbers import is_number, is_word, why_not_a_number
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.tables.layout import INDEX_NAME, TOTAL_NAME
from gtml_cli.inputs.tables.table import Numbers, Table

# A column that counts this many rows is unlikely to be data.
_LONG_COUNT = 10


def as_matrix(table: Table, options: ReadOptions) -> Matrix:
    row_labels = options.row_labels
    label_place = _label_place(table) if row_labels is None else 0 if row_labels else None
    places = [place for place in range(len(table.columns)) if place != label_place]
    if not places:
        raise InputError("there are labels in this file, but no numbers", table.file)
    values = np.stack([table.numbers(place, options.minus_infinity) for place in places]).T
    if np.isnan(values).any():
        row, column = np.argwhere(np.isnan(values))[0].tolist()
        cell = table.record(row).cells[places[column]]
        raise table.error(why_not_a_number(cell), row, places[column])

    rows = None if label_place is None else table.text(label_place)
    if rows and _is_total(rows[-1], values, table):
        rows, values = rows[:-1], values[:-1]
    if table.header and _is_total(table.header[places[-1]], values.T, table):
        places, values = places[:-1], values[:, :-1]
    height = len(values)

    def exact() -> ExactEntries:
        return [
            [table.exact(cells[place], place, functools.partial(int, row)) for place in places]
            for row, (_, cells) in zip(range(height), table.records(), strict=False)
        ]

    columns = table.header and [table.header[place] for place in places]
    return Matrix(
        values, exact, rows, columns, notes=table.notes, line=lambda row: table.record(row).line
    )


def _is_total(name: str, values: Numbers, table: Table) -> bool:
    """Whether the last row, by its name and its numbers, is a spreadsheet's summary of the rest."""
    if len(values) < 2 or not TOTAL_NAME.fullmatch(name):
        return False
    count = len(values) - 1 if name.lower() in ("mean", "average") else 1
    rounding = 0.005 * np.abs(values).max()
    adds_up = bool((np.abs((values[:-1] / count).sum(axis=0) - values[-1]) <= rounding).all())
    if adds_up:
        table.notes.append(f"Skipped {quoted(name)} in {table.file}, which sums up the others.")
    else:
        table.notes.append(f"Kept {quoted(name)} in {table.file}: it does not sum up the others.")
    return adds_up


def _label_place(table: Table) -> int | None:
    if len(table.columns) == 1:
        return None
    if _first_column_labels(table):
        return 0
    for place, name in enumerate(table.header or []):
        cells = table.columns[place]
        is_text = not isinstance(cells, np.ndarray) and all(map(is_word, cells))
        if is_text and (not name or INDEX_NAME.fullmatch(name)):
            return place
    return None


def _first_column_labels(table: Table) -> bool:
    corner, names = (table.header[0], table.header[1:]) if table.header else (None, [])
    cells = table.columns[0]
    if corner == "":
        return True
    if not isinstance(cells, np.ndarray):
        if list(cells) == names:
            return True
        if word := next(filter(is_word, cells), None):
            if not any(map(is_number, cells)):
                return True
            problem = f"{quoted(word)} is not a number, but others in its column are"
            cure = "correct it, or pass --row-labels if this column names the rows"
            raise table.error(f"{problem}; {cure}", cells.index(word), 0)
    return corner is not None and _is_index(table, corner)


def _is_index(table: Table, name: str) -> bool:
    """Whether a first column of numbers only counts the rows."""
    numbers = table.numbers(0, minus_infinity=True)
    if not np.isfinite(numbers).all():
        return False
    steps = np.diff(numbers)
    rises = len(steps) > 0 and (steps > 0).all() and (numbers % 1 == 0).all()
    counts = rises and (steps == 1).all()
    named = INDEX_NAME.fullmatch(name) is not None
    # A strategy may well be called "T", so one letter is not evidence enough in a short table.
    if rises and named and (len(name) > 1 or name == "#" or (counts and table.height > 2)):
        table.notes.append(
            f"Column {quoted(name)} of {table.file} was read as row labels; "
            "pass --no-row-labels if it is data."
        )
        return True
    stands_out = table.height > 2 and "." in "".join(table.record(0).cells[1:])
    if (counts and (table.height >= _LONG_COUNT or stands_out)) or (named and len(name) > 1):
        problem = "the numbers may name the rows or be data; pass --row-labels or --no-row-labels"
        raise table.error(problem, 0, 0)
    return False
