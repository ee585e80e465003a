"""Whether a row names the columns. Where it could as well be data, that is an error or a note."""

import re
from collections.abc import Iterable

from gtml_cli.errors import InputError, quoted
from gtml_cli.inputs.numbers import decimal_mark, exact_number, is_word
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.tables.indexes import INDEX_NAME
from gtml_cli.inputs.tables.records import (
    HEAD_ROWS,
    Layout,
    Record,
    is_counter,
    is_mostly_numbers,
    is_wordy,
    name_key,
)

_SAVETXT_NUMBER = re.compile(r"-?\d\.\d{18}e[+-]\d+")


def has_name(cells: Iterable[str], options: ReadOptions) -> bool:
    names = {name_key(name) for name in options.names if is_word(name)}
    return bool(names) and any(name_key(cell) in names for cell in cells)


def header_by_name(record: Record, options: ReadOptions) -> bool | None:
    """Whether the row is a header, if it holds a name or a value that the command expects."""
    if has_name(record.cells, options):
        return True
    if options.values and len(record.cells) == 1:
        return record.cells[0] not in options.values and is_word(record.cells[0])
    if any(cell in options.values and is_word(cell) for cell in record.cells):
        return False
    return None


def lacks_corner(cells: list[str], body: list[list[str]], width: int) -> bool:
    """R, and columns lined up by eye, leave out the header's cell above the row labels."""
    if len(cells) != width - 1 or not (all(cells) and body and all(r and r[0] for r in body)):
        return False
    labels = [row[0] for row in body]
    are_names = is_wordy(cells) and not any(" " in cell for cell in cells)
    if not any(map(is_word, labels)):
        return are_names and is_counter(labels)
    if is_wordy(body[0]):  # this may be the header, below a title
        return are_names and len(cells) > 1 and len(set(labels)) == len(labels)
    return is_wordy(cells) or is_counter(cells)


def looks_like_header(cells: list[str], body: list[list[str]], layout: Layout) -> bool:
    if not body:
        return is_wordy(cells)
    columns = [[row[place] for row in body if place < len(row)] for place in range(len(cells))]
    # Only over a column of numbers does a word stand out. A few columns tell as much as all.
    numeric = [
        place for place, column in enumerate(columns[:HEAD_ROWS]) if is_mostly_numbers(column)
    ]
    repeats = any(cell in column for cell, column in zip(cells, columns, strict=True) if cell)
    if not numeric:
        return is_wordy(cells) and not repeats
    if numeric == [0] and not cells[0] and is_wordy(cells):  # an index beside text, or a gap
        return is_counter(columns[0]) or not repeats
    names = [cells[place] for place in numeric]
    labelled = numeric[0] > 0
    only_labels_are_text = len(numeric) >= min(len(cells), HEAD_ROWS) - labelled
    if not cells[0] and only_labels_are_text and not any(map(is_word, names)):
        if labelled or (_rises(cells[1:]) and _rises(columns[0])):
            return True
        problem = "the first cell is empty; fill it in, or pass --no-header if it is a gap"
        raise _doubt(problem, layout)
    has_corner = INDEX_NAME.fullmatch(cells[0]) is not None
    if is_wordy(names) or (has_corner and any(map(is_word, names))):
        return True
    if word := next(filter(is_word, names), None):
        raise _doubt(
            f"{quoted(word)} is not a number, but others in its row are; correct it", layout
        )
    if len(names) > 1 and only_labels_are_text and is_counter(cells[labelled:]):
        if labelled and has_corner:
            return True
        _doubt_counter(cells[labelled:], [row[labelled:] for row in body], layout)
    return False


def commented_header(
    comment: Record, rows: list[list[str]], options: ReadOptions, spaced: bool
) -> list[str] | None:
    """numpy.savetxt writes its header as a comment: `# a,b,c` or `# a b c`."""
    if options.header is False or not comment.cells[0].startswith("# "):
        return None
    names, width = [comment.cells[0][2:], *comment.cells[1:]], len(rows[0])
    if spaced:
        names = names[0].split()
        if len(names) == width - 1 > 0 and len(rows) > 1 and is_counter([r[0] for r in rows]):
            return ["#", *names]
    if len(names) != width or not all(name and " " not in name for name in names):
        return None
    # Words alone may be a remark that happens to have one for each column.
    is_sure = has_name(names, options) or _SAVETXT_NUMBER.fullmatch(rows[0][0])
    return names if is_sure or (width > 1 and not spaced) else None


def _doubt(problem: str, layout: Layout) -> InputError:
    message = f"{problem}, or pass --header if this line names the columns"
    return InputError(message, layout.file, layout.first_line)


def _rises(cells: list[str]) -> bool:
    """Whether numbers are in the order that labels would be."""
    try:
        numbers = [exact_number(cell, decimal_mark([cell])[0] or ".") for cell in cells]
    except InputError:
        return False
    return is_counter(cells) or (len(cells) > 1 and numbers == sorted(set(numbers)))


def _doubt_counter(cells: list[str], body: list[list[str]], layout: Layout) -> None:
    """0, 1, 2, ... is how pandas names columns, and also a fair first row of whole numbers."""
    below = [cell for row in body for cell in row[:HEAD_ROWS]]
    decimals = sum("." in cell or "," in cell for cell in below)
    if decimals == len(below) or (len(cells) > 2 and decimals > len(below) / 2):
        raise InputError(
            "this line counts upward, so it may name the columns or be data; "
            "pass --header or --no-header",
            layout.file,
            layout.first_line,
        )
    if len(cells) > 2 or len(body) == len(cells):
        layout.notes.append(
            f"Line {layout.first_line} of {layout.file} counts upward and was read as data; "
            "pass --header if it names the columns."
        )
