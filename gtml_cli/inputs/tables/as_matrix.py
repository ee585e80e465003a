"""A table as a matrix: which column labels the rows, and which margins only add them up."""

import functools

import numpy as np

from gtml_cli.errors import InputError, counted, quoted
from gtml_cli.inputs.matrix import ExactEntries, Matrix
from gtml_cli.inputs.numbers import is_number, is_word, why_not_a_number
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.tables import indexes
from gtml_cli.inputs.tables.table import Numbers, Table
from gtml_cli.inputs.tables.totals import TOTAL_NAME, sums_up


def as_matrix(table: Table, options: ReadOptions) -> Matrix:
    first, label_place = 0, 0 if options.row_labels else None
    if options.row_labels is None:
        first = _spare_indexes(table)
        label_place = _label_place(table, first)
    places = [place for place in range(first, len(table.columns)) if place != label_place]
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
    if adds_up := sums_up(name, values):
        table.notes.append(f"Skipped {quoted(name)} in {table.file}, which sums up the others.")
    else:
        table.notes.append(f"Kept {quoted(name)} in {table.file}: it does not sum up the others.")
    return adds_up


def _spare_indexes(table: Table) -> int:
    """Each trip through pandas or R puts one more index before the column that labels the rows."""
    names, count = table.header or [], 0
    while count < len(names) - 2 and indexes.UNNAMED.fullmatch(names[count]):
        name = names[count + 1]
        is_index = name and indexes.UNNAMED.fullmatch(name)
        if not (is_index or _is_text(table, count + 1) or _is_serial(table, count + 1, name)):
            break
        count += 1
    if count:
        table.notes.append(f"Skipped {counted(count, 'index column')} at the left of {table.file}.")
    return count


def _is_text(table: Table, place: int) -> bool:
    cells = table.columns[place]
    return not isinstance(cells, np.ndarray) and all(map(is_word, cells))


def _is_serial(table: Table, place: int, name: str) -> bool:
    numbers = table.plain_numbers(table.columns[place])
    return numbers is not None and indexes.is_serial(name, numbers)


def _label_place(table: Table, first: int) -> int | None:
    if len(table.columns) == 1:
        return None
    if first or _first_column_labels(table):
        return first
    for place, name in enumerate(table.header or []):
        if indexes.INDEX_NAME.fullmatch(name) and _is_text(table, place):
            return place
    return None


def _first_column_labels(table: Table) -> bool:
    corner, names = (table.header[0], table.header[1:]) if table.header else (None, [])
    cells = table.columns[0]
    if corner is not None and indexes.UNNAMED.fullmatch(corner):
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
    counts = indexes.counts(numbers) and table.height > 2
    # A strategy may well be called "T", so one letter is not evidence enough in a short table.
    named = indexes.INDEX_NAME.fullmatch(name) is not None and (len(name) > 1 or counts)
    if indexes.is_serial(name, numbers) or (named and indexes.rises(numbers)):
        table.notes.append(
            f"Column {quoted(name)} of {table.file} was read as row labels; "
            "pass --no-row-labels if it is data."
        )
        return True
    stands_out = table.height >= indexes.LONG_COUNT or "." in "".join(table.record(0).cells[1:])
    if named or (counts and stands_out):
        problem = "the numbers may name the rows or be data; pass --row-labels or --no-row-labels"
        raise table.error(problem, 0, 0)
    return False
