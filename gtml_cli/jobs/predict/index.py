"""The index column as numbers that order the rows."""

import operator
from collections.abc import Callable, Sequence

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.errors import InputError
from gtml_cli.inputs.dates import seconds_of
from gtml_cli.inputs.numbers import exact_number, is_number
from gtml_cli.inputs.tables.columns import Columns
from gtml_cli.specs.predict import PredictSpec


def index_keys(columns: Columns, name: str, order: str | None) -> tuple[Floats, str | None]:
    """And how to read them again: "numbers", "dates", or the order of day and month."""
    cells = columns.cells(name)
    if "" in cells:
        raise columns.error("the index is missing; fill it in", cells.index(""), name)
    if is_number(cells[0]):
        keys = columns.table.numbers(columns.names.index(name))
        if np.isnan(keys).any():
            raise columns.error(
                "the index is missing; fill it in", int(np.isnan(keys).argmax()), name
            )
        return keys, "numbers"
    try:
        seconds, order = seconds_of(cells, order)
    except InputError as error:
        raise columns.error(error.message, int(error.key[0]), name) from None
    return np.array(seconds), order or "dates"


def index_value(cell: str) -> int | float | str:
    """For JSON: a number if that loses nothing of how it was written."""
    readers: Sequence[Callable[[str], int | float]] = int, float
    for read in readers if len(cell) < 30 and is_number(cell) else ():
        try:
            if repr(read(cell)) == cell:
                return read(cell)
        except ValueError:
            continue
    return cell


def order_notes(spec: PredictSpec, columns: Columns) -> list[str]:
    """Rows are learned as they stand, which is rarely meant for a file with the newest first."""
    if spec.index is None:
        return []
    cells = columns.cells(spec.index)
    first, last = cells[0], cells[-1]
    try:
        if is_number(first):
            falls = exact_number(last) < exact_number(first)
        else:
            falls = operator.gt(*seconds_of([first, last], spec.dates)[0])
    except InputError:
        return []
    return [
        f"The index falls from {first} to {last}, and the rows were learned in that order."
    ] * falls
