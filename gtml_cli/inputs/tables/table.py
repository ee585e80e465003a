"""A table whose columns are typed only when a command says what it needs of them."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from gtml_cli import limits
from gtml_cli.errors import InputError, quoted
from gtml_cli.inputs.numbers import (
    decimal_mark,
    exact_number,
    is_minus_infinity,
    is_missing,
    is_word,
    plain_floats,
)
from gtml_cli.inputs.tables.coded import Coded
from gtml_cli.inputs.tables.records import Layout, Record

Numbers = NDArray[np.float64]
# Text, or numbers where a bulk reader has already parsed them.
Column = Sequence[str] | Numbers


@dataclass
class Table:
    file: str | None  # None for a table in a spec, under `key`
    header: list[str] | None
    columns: list[Column]
    # Reads the rows again as text, for a line number or for a number's exact digits.
    records: Callable[[], Iterator[Record]]
    stated_decimal: str | None = None
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    key: str = ""
    _fractions: dict[str, Fraction] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.columns or self.height == 0:
            raise InputError(
                "there is a header in this file but no rows below it; check the delimiter",
                self.file,
            )

    @property
    def height(self) -> int:
        return len(self.columns[0])

    def text(self, column: int) -> Sequence[str]:
        cells = self.columns[column]
        if isinstance(cells, np.ndarray):
            return [record.cells[column] for record in self.records()]
        return cells

    def numbers(self, column: int, minus_infinity: bool = False) -> Numbers:
        """NaN where a cell is missing. A word or an infinite number is an error."""
        cells = self.columns[column]
        numbers = self.plain_numbers(cells)
        if numbers is not None:
            is_vast = np.abs(numbers) > limits.LARGEST_NUMBER
            if not is_vast.any() or (minus_infinity and (numbers[is_vast] == -np.inf).all()):
                return numbers
        cells = Coded.of(self.text(column))
        if len(cells) > 1 and all(map(is_word, cells.labels)):
            raise self.error("there is text and no numbers; remove the column", 0, column)
        parsed = dict.fromkeys(cells.labels, np.nan)
        for cell in parsed:
            if minus_infinity and is_minus_infinity(cell):
                parsed[cell] = -np.inf
            elif not is_missing(cell):
                parsed[cell] = float(self.exact(cell, column, functools.partial(cells.index, cell)))
        return np.array([*parsed.values()])[cells.codes]

    def exact(self, cell: str, column: int, row: Callable[[], int]) -> Fraction:
        if cell not in self._fractions:
            decimal = self._decimal
            try:
                self._fractions[cell] = exact_number(cell, decimal)
            except InputError as error:
                raise self.error(error.message, row(), column) from None
        return self._fractions[cell]

    def record(self, row: int) -> Record:
        return next(itertools.islice(self.records(), row, None))

    def error(self, problem: str, row: int, column: int | None = None) -> InputError:
        if column is not None:
            name = (
                quoted(self.header[column]) if self.header and self.header[column] else column + 1
            )
            problem = f"in column {name}, {problem}"
        if self.file is None:
            return InputError(f"row {row + 1} of {self.key}: {problem}", key=(self.key, row))
        return InputError(problem, self.file, self.record(row).line)

    def plain_numbers(self, cells: Column) -> Numbers | None:
        """None unless the column can be read the quick way."""
        if isinstance(cells, np.ndarray):
            return cells
        if isinstance(cells, Coded):
            numbers = self.plain_numbers(cells.labels)
            return None if numbers is None else numbers[cells.codes]
        # A column of words has no use for the decimal mark, which may be in doubt.
        floats = None if is_word(cells[0]) else plain_floats(cells, self._decimal)
        return None if floats is None else np.array(floats)

    @functools.cached_property
    def _decimal(self) -> str:
        if self.stated_decimal:
            return self.stated_decimal
        mark, undecided = decimal_mark(
            cell
            for cells in self.columns
            if not isinstance(cells, np.ndarray)
            for cell in (cells.labels if isinstance(cells, Coded) else cells)
        )
        # Commas between cells go with decimal points; only semicolons suggest a point groups.
        if undecided and self.delimiter != "," and ("," in undecided or self.delimiter == ";"):
            raise InputError(
                f"{quoted(undecided)} may have decimals or a thousands separator; "
                "pass --decimal . or --decimal ,",
                self.file,
                next(record.line for record in self.records() if undecided in record.cells),
            )
        return mark or "."


def text_columns(layout: Layout, records: Iterator[Record]) -> list[Column]:
    most_rows = limits.MATRIX_CELLS.most // layout.width
    rows = [record.cells for record in itertools.islice(layout.body(records), most_rows + 1)]
    limits.MATRIX_CELLS.enforce(len(rows) * layout.width, layout.file)
    return list(zip(*rows, strict=True))


def inline_table(columns: dict[str, list[str]], key: str) -> Table:
    def records() -> Iterator[Record]:
        return (
            Record(row, [*cells]) for row, cells in enumerate(zip(*columns.values(), strict=True))
        )

    return Table(None, list(columns), list(columns.values()), records, stated_decimal=".", key=key)
