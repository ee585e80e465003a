"""Text in columns. The `csv` module defines what a file means; pyarrow only speeds up big ones."""

import csv
import functools
import io
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

from gtml_cli import limits
from gtml_cli.errors import InputError
from gtml_cli.inputs.numbers import decimal_mark, is_number, is_word
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import Content, encoding_of
from gtml_cli.inputs.tables.layout import HEAD_ROWS, Record, find_layout, name_key
from gtml_cli.inputs.tables.table import Table, text_columns

SPACES = " "
# Below this, importing pyarrow costs more than it saves.
BULK_BYTES = 2**20
_SAMPLE_CHARACTERS = 2000


def delimited_table(content: Content, options: ReadOptions) -> Table:
    name = content.name
    # Most large files are ASCII, and then any part has the encoding of the whole.
    is_plain = all(piece.isascii() for piece in content.pieces())
    encoding = encoding_of(content.read(_SAMPLE_CHARACTERS if is_plain else -1), name)

    def lines() -> Iterator[str]:
        with io.TextIOWrapper(content.open(), encoding, errors="replace", newline="") as text:
            yield from text

    delimiter = options.delimiter or _find_delimiter(lines(), options.decimal, options.names)
    records = functools.partial(_records, delimiter=delimiter, name=name)
    head = list(itertools.islice(records(lines()), HEAD_ROWS))
    layout = find_layout(head, name, options, spaced=delimiter == SPACES)

    columns, decimal = None, options.decimal
    if content.size >= BULK_BYTES:
        from gtml_cli.inputs.tables.arrow import bulk_columns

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
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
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


def _find_delimiter(lines: Iterable[str], decimal: str | None, names: Iterable[str]) -> str:
    """The mark that splits the first rows most evenly; a comma if nothing splits them."""
    kept = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
    head = [line[:_SAMPLE_CHARACTERS] for line in itertools.islice(kept, HEAD_ROWS)]
    # Titles are at the top, so the lower rows decide.
    sample = head[len(head) // 3 :]
    marks = ["\t", ";", ",", "|"]
    if decimal == "," and not any('"' in line for line in sample):
        marks.remove(",")
    splits = {mark: [_split(line, mark) for line in sample] for mark in [*marks, SPACES]}
    best = max(marks, key=lambda mark: _evenness(splits[mark]))
    # Labels such as "GPT 4" look like columns split by spaces, but an expected name settles it.
    cells = {name_key(cell) for line in head if best in line for cell in _split(line, best)}
    if _evenness(splits[best]) and cells & {name_key(name) for name in names if is_word(name)}:
        return best
    if _numeric_rows(splits[SPACES], best) > _numeric_rows(splits[best], ""):
        return SPACES
    return best if _evenness(splits[best]) else "," if "," in marks else ";"


def _split(line: str, mark: str) -> list[str]:
    text = line.replace("\t", " ").strip() if mark == SPACES else line.rstrip("\r\n")
    cells = next(csv.reader([text], delimiter=mark, skipinitialspace=True))
    # A line that was cut short may end in half a cell.
    return cells[: min(len(cells) - 1, 20)] or cells if len(line) == _SAMPLE_CHARACTERS else cells


def _evenness(rows: list[list[str]]) -> int:
    return max(Counter(len(cells) for cells in rows if len(cells) > 1).values(), default=0)


def _numeric_rows(rows: list[list[str]], rival_mark: str) -> int:
    """How many rows split into numbers, after a label that does not hold the rival's mark."""

    def is_numeric(first: str = "", *rest: str) -> bool:
        fits = is_number(first) or not rival_mark or rival_mark not in first
        return fits and any(map(is_number, rest))

    def is_clean(cells: list[str]) -> bool:
        return all(is_number(cell) or not any(map(is_number, cell.split())) for cell in cells)

    return sum(is_numeric(*cells) and is_clean(cells[1:]) for cells in rows)
