"""A table's rows as text, where they sit in their file, and what their cells look like."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gtml_cli.errors import InputError, counted
from gtml_cli.inputs.numbers import is_number, is_word

HEAD_ROWS = 40


class Record(NamedTuple):
    """A row that is not empty, its cells stripped."""

    line: int
    cells: list[str]


@dataclass
class Layout:
    file: str
    first_line: int  # of the data
    header: list[str] | None
    left: int  # empty columns before the table
    width: int
    notes: list[str] = field(default_factory=list)

    def body(self, records: Iterable[Record]) -> Iterator[Record]:
        """The rows of data, each with exactly the table's cells."""
        left, right = self.left, self.left + self.width
        for line, cells in records:
            if line < self.first_line or is_comment(cells, right):
                continue
            if len(cells) < right or any(cells[right:]) or any(cells[:left]):
                raise _ragged(self.file, Record(line, cells), self.width, left)
            yield Record(line, cells[left:right])


def name_key(name: str) -> str:
    return " ".join(name.split()).casefold()


def is_comment(cells: list[str], width: int) -> bool:
    """A row of the table's own width may start with a label such as #1."""
    return cells[0].startswith("#") and (
        len(cells) != width or cells[0].startswith("# ") or (width > 1 and not any(cells[1:]))
    )


def is_counter(cells: Sequence[str], starts: tuple[int, ...] = (0, 1)) -> bool:
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in starts)


def is_mostly_numbers(cells: list[str]) -> bool:
    cells = cells[:HEAD_ROWS]
    return sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells)))


def is_wordy(cells: Sequence[str]) -> bool:
    return not any(map(is_number, cells)) and any(map(is_word, cells))


def margin(record: Record) -> int:
    return next(place for place, cell in enumerate(record.cells) if cell)


def span(record: Record) -> int:
    return len(record.cells) - next(n for n, cell in enumerate(reversed(record.cells)) if cell)


def _ragged(file: str, record: Record, width: int, left: int) -> InputError:
    found = counted(len(record.cells) - (0 if any(record.cells[:left]) else left), "cell")
    message = f"this row has {found}, but the others have {width}; make every row the same length"
    return InputError(f"{message} (or see --delimiter and --decimal)", file, record.line)
