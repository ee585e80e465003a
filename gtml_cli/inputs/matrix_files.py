"""A matrix from any file that can hold one: a table, a NumPy array or a Gambit game."""

import functools
import io
import math
import re
from fractions import Fraction

import numpy as np

from gtml_cli import limits
from gtml_cli.errors import InputError, quoted
from gtml_cli.inputs.matrix import ExactEntries, Matrix
from gtml_cli.inputs.numbers import is_number, is_word, why_not_a_number
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import Source, decode
from gtml_cli.inputs.tables import parse_table
from gtml_cli.inputs.tables.layout import INDEX_NAME
from gtml_cli.inputs.tables.table import Table

# Matched against the first bytes without their zeros, so that any of the encodings will do.
_NFG_START = re.compile(rb"[\s\xef\xbb\xbf\xff\xfe]*NFG\s+\d")
# A column that counts this many rows is unlikely to be data.
_LONG_COUNT = 10


def read_matrix(source: Source, options: ReadOptions, as_payoffs: bool = True) -> Matrix:
    content = source.read()
    if content.startswith(b"\x93NUMPY"):
        return _from_npy(content, source.name)
    if _NFG_START.match(content[:200].replace(b"\0", b"")) or source.name.endswith(".nfg"):
        from gtml_cli.inputs.nfg import constant_sum_matrix, parse_nfg

        if not as_payoffs:
            raise InputError("an .nfg file holds payoffs; give it as payoffs", source.name, 1)
        return constant_sum_matrix(
            parse_nfg(decode(content, source.name), source.name), source.name
        )
    return _from_table(parse_table(content, source.name, options), options.row_labels)


def _from_table(table: Table, row_labels: bool | None) -> Matrix:
    first = int(_has_row_labels(table) if row_labels is None else row_labels)
    if first == len(table.columns):
        raise InputError("there are labels in this file, but no numbers", table.file)
    values = np.stack([table.numbers(place) for place in range(first, len(table.columns))]).T
    if np.isnan(values).any():
        row, column = np.argwhere(np.isnan(values))[0].tolist()
        cell = table.record(row).cells[first + column]
        raise table.error(why_not_a_number(cell), row, first + column)

    def exact() -> ExactEntries:
        return [
            [
                table.exact(cells[column], column, functools.partial(int, row))
                for column in range(first, len(cells))
            ]
            for row, (_, cells) in enumerate(table.records())
        ]

    rows = table.text(0) if first else None
    return Matrix(values, exact, rows, table.header and table.header[first:], notes=table.notes)


def _has_row_labels(table: Table) -> bool:
    if len(table.columns) == 1:
        return False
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
    numbers = table.numbers(0)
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
    if (counts and table.height >= _LONG_COUNT) or (named and len(name) > 1):
        problem = "the numbers may name the rows or be data; pass --row-labels or --no-row-labels"
        raise table.error(problem, 0, 0)
    return False


def _from_npy(content: bytes, name: str) -> Matrix:
    stream = io.BytesIO(content)
    try:
        first_version = np.lib.format.read_magic(stream) == (1, 0)
        if first_version:
            shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
        if len(shape) != 2 or 0 in shape or dtype.kind not in "biuf":
            found = f"{dtype} of shape {shape}"
            raise InputError(f"this array is {found}; save a matrix of real numbers", name)
        limits.MATRIX_CELLS.enforce(math.prod(shape), name)
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except ValueError as error:
        raise InputError(f"cannot read this array ({error}); save it again", name) from None
    values = array.astype(np.float64, copy=False)
    if not -limits.LARGEST_NUMBER <= values.min() <= values.max() <= limits.LARGEST_NUMBER:
        row, column = np.argwhere(~(np.abs(values) <= limits.LARGEST_NUMBER))[0]
        place = f"row {row + 1}, column {column + 1} holds {values[row, column]}"
        raise InputError(f"{place}; use finite numbers up to {limits.LARGEST_NUMBER:g}", name)
    digits = array.view(np.uint8) if dtype.kind == "b" else array
    return Matrix(values, lambda: [[Fraction(str(entry)) for entry in row] for row in digits])
