"""Text in columns. The `csv` module defines what a file means; pyarrow only speeds up big ones."""

import csv
import functools
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from gtml_cli import limits
from gtml_cli.errors import InputError
from gtml_cli.inputs.numbers import decimal_mark, is_number
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import Content, encoding_of
from gtml_cli.inputs.tables.headers import has_name
from gtml_cli.inputs.tables.layout import find_layout
from gtml_cli.inputs.tables.records import HEAD_ROWS, Record
from gtml_cli.inputs.tables.table import Table, text_columns
lazy from gtml_cli.inputs.tables.arrow import bulk_columns

SPACES = " "
# Below this, importing pyarrow costs more than it saves.
BULK_BYTES = 2**20
_SAMPLE_CHARACTERS = 2000
# Between columns of text, where a single space could be part of a label.
_COLUMN_GAP = re.compile(r'  |" | "')


def delimited_table(content: Content, options: ReadOptions) -> Table:
    name = content.name
    # Most large files are ASCII, and then any part has the encoding of the whole.
    is_plain = all(piece.isascii() for piece in content.pieces())
    encoding = encoding_of(content.read(_SAMPLE_CHARACTERS if is_plain else -1), name)

    def lines() -> Iterator[str]:
        with io.TextIOWrapper(content.open(), encoding, errors="replace", newline="") as text:
            yield from text

    delimiter = options.delimiter or _find_delimiter(lines(), options)
    records = functools.partial(_records, delimiter=delimiter, name=name)
    head = list(itertools.islice(records(lines()), HEAD_ROWS))
    layout = find_layout(head, name, options, spaced=delimiter == SPACES)

    columns, decimal = None, options.decimal
    if content.size >= BULK_BYTES:
        if content.size > limits.MATRIX_CELLS.most:
            height = sum(piece.count(b"\n") for piece in content.pieces())
            limits.MATRIX_CELLS.enforce((height - HEAD_ROWS) * layout.width, name)
        sample = [record.cells for record in layout.body(head)]
        decimal = decimal or decimal_mark(itertools.chain.from_iterable(sample))[0]
        columns = bulk_columns(content, encoding, delimiter, decimal, layout, sample, options.spelt)
    return Table(
        name,
        layout.header,
        columns or text_columns(layout, records(lines())),
        lambda: layout.body(records(lines())),
        decimal,
        delimiter,
        layout.notes,
    )


def _records(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Record]:
    if delimiter == SPACES:
        lines = map(_spaced_line, lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(cells := list(map(str.strip, row))):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        message = f'a quote is unclosed or misplaced ({error}); close it, or double it as ""'
        raise InputError(message, name, line) from None


def _spaced_line(line: str) -> str:
    text = line.replace("\t", " ").strip()
    if text.startswith("# "):  # a comment is one cell, however many words it has
        text = '"' + text.replace('"', '""') + '"'
    return text + "\n"


def _find_delimiter(lines: Iterable[str], options: ReadOptions) -> str:
    """The mark that splits the first rows most evenly; a comma if nothing splits them."""
    kept = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
    head = [line[:_SAMPLE_CHARACTERS] for line in itertools.islice(kept, HEAD_ROWS)]
    # Titles are at the top, so the lower rows decide.
    sample = head[len(head) // 3 :]
    marks = ["\t", ";", ",", "|"]
    if options.decimal == "," and not any('"' in line for line in sample):
        marks.remove(",")
    splits = {mark: [_split(line, mark) for line in sample] for mark in [*marks, SPACES]}
    best = max(marks, key=lambda mark: _evenness(splits[mark]))
    is_split = _evenness(splits[best]) > 0

    def shows_name(mark: str) -> bool:
        return any(has_name(_split(line, mark), options) for line in head if mark in line.strip())

    if is_split and shows_name(best):
        return best
    stands_alone = has_name(head, options)  # a whole line is a column's name
    if stands_alone and best == "," and all(map(is_number, sample[1:])):
        return ";"
    spaced = splits[SPACES]
    if is_split:
        return SPACES if _numeric_rows(spaced, best) > _clean_rows(splits[best], best) else best
    is_one_column = any(line.strip() in options.values for line in sample) or (
        stands_alone and not any(cells[0].isdigit() for cells in spaced)
    )
    is_lined_up = _evenness(spaced) > len(sample) / 2 and (
        shows_name(SPACES) or all(_COLUMN_GAP.search(line.strip()) for line in sample[1:])
    )
    if not is_one_column and (is_lined_up or _numeric_rows(spaced, "\n")):
        return SPACES
    return "," if "," in marks else ";"


def _split(line: str, mark: str) -> list[str]:
    text = line.replace("\t", " ").strip() if mark == SPACES else line.rstrip("\r\n")
    cells = next(csv.reader([text], delimiter=mark, skipinitialspace=True))
    # A line that was cut short may end in half a cell.
    return cells[: min(len(cells) - 1, 20)] or cells if len(line) == _SAMPLE_CHARACTERS else cells


def _evenness(rows: list[list[str]]) -> int:
    return max(Counter(len(cells) for cells in rows if len(cells) > 1).values(), default=0)


def _numeric_rows(rows: list[list[str]], rival_mark: str) -> int:
    """How many rows have numbers after their first cell, and the rival's mark only in numbers."""
    return sum(
        any(map(is_number, cells[1:]))
        and all(rival_mark not in cell or is_number(cell) for cell in cells)
        for cells in rows
    )


def _clean_rows(rows: list[list[str]], mark: str) -> int:
    """How many rows are split, and leave no cell that spaces should have split. "GPT 4" is one."""

    def is_run(place: int, cell: str) -> bool:
        if len(parts := cell.split()) < 2 or is_number(cell):
            return False
        # Cutting "1,5 yes" at its decimal comma leaves "5 yes".
        return all(map(is_number, parts[:1] if place and mark == "," else parts))

    return sum(len(row) > 1 and not any(itertools.starmap(is_run, enumerate(row))) for row in rows)
