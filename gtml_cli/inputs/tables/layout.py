"""Where a table sits among a file's rows: titles and comments above, a header, empty margins."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gtml_cli.errors import InputError, counted, quoted
from gtml_cli.inputs.numbers import decimal_mark, exact_number, is_number, is_word
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.tables.indexes import INDEX_NAME

HEAD_ROWS = 40
TOTAL_NAME = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)
_EXCEL_HINT = re.compile("sep=.?")
_SAVETXT_NUMBER = re.compile(r"-?\d\.\d{18}e[+-]\d+")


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


def find_layout(head: list[Record], file: str, options: ReadOptions, spaced: bool) -> Layout:
    """From a file's first rows. `spaced` says that spaces split them, prose included."""
    rows = [record for record in head if not record.cells[0].startswith("#")] or head
    if not rows:
        raise InputError("there is no data in this file", file)
    typical = _typical(rows)
    rows = [record for record in head if not is_comment(record.cells, _span(typical))] or head
    first, *rest = rows[_count_titles(rows, typical, options, spaced) :]
    header = _by_name(first, options) if options.header is None else options.header

    alike = [record for record in (first, *rest) if len(record.cells) == len(typical.cells)]
    left = min(_margin(record) for record in alike or rows)
    right = max(_span(record) for record in alike or rows)
    layout = Layout(file, first.line, None, left, right - left)
    above = [record for record in head if record.line < first.line]
    body = [record.cells[left:] for record in rest]
    if header is not False and _lacks_corner(first.cells, body, layout.width):
        layout.header = ["", *first.cells]
    else:
        cells = next(layout.body([first]), first).cells
        is_header = _is_header(cells, body, layout) if header is None else header
        if is_header:
            layout.header = cells
            layout.first_line += 1
        elif above and (names := _commented_header(above[-1], [cells, *body], options, spaced)):
            layout.header = names
            above.pop()
    if layout.header is not None and len(first.cells) < layout.width:
        layout.first_line += 1
    if above:
        lines = f"{counted(len(above), 'line')} above the table in {file}"
        layout.notes.append(f"Skipped {lines}, from {quoted(' '.join(above[0].cells).strip())}.")
    if layout.header is None and (empty := len(typical.cells) - right) > 0:
        layout.notes.append(f"Skipped {counted(empty, 'empty column')} at the right of {file}.")
    return layout


def name_key(name: str) -> str:
    return " ".join(name.split()).casefold()


def is_comment(cells: list[str], width: int) -> bool:
    """A row of the table's own width may start with a label such as #1."""
    return cells[0].startswith("#") and (
        len(cells) != width or cells[0].startswith("# ") or (width > 1 and not any(cells[1:]))
    )


def is_counter(cells: Sequence[str], starts: tuple[int, ...] = (0, 1)) -> bool:
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in starts)


def _typical(rows: list[Record]) -> Record:
    """The fullest row of the commonest length, among those that look like data."""
    data = [record for record in rows if _is_mostly_numbers(record.cells)] or rows
    length = Counter(len(record.cells) for record in data).most_common(1)[0][0]
    return max((record for record in data if len(record.cells) == length), key=_span)


def _is_mostly_numbers(cells: list[str]) -> bool:
    cells = cells[:HEAD_ROWS]
    return sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells)))


def _margin(record: Record) -> int:
    return next(place for place, cell in enumerate(record.cells) if cell)


def _span(record: Record) -> int:
    return len(record.cells) - next(n for n, cell in enumerate(reversed(record.cells)) if cell)


def _is_wordy(cells: Sequence[str]) -> bool:
    return not any(map(is_number, cells)) and any(map(is_word, cells))


def _count_titles(rows: list[Record], typical: Record, options: ReadOptions, spaced: bool) -> int:
    """How many rows stand above the header, or above headerless data."""
    width = len(typical.cells)
    if (plain := _plain_header(rows, typical, options)) is not None:
        return plain
    for place, record in enumerate(rows[:-1]):
        below, known = rows[place + 1 :], _by_name(record, options)
        if _EXCEL_HINT.fullmatch("".join(record.cells)):
            continue
        if known is not None and len(record.cells) == width:
            # One column of known values: of two unknown lines, one with spaces is a title.
            is_title = width == 1 and known and " " in record.cells[0]
            if not (is_title and _by_name(below[0], options)):
                return place
        elif not _is_title(record, below, typical, spaced):
            return place
    return len(rows) - 1


def _plain_header(rows: list[Record], typical: Record, options: ReadOptions) -> int | None:
    """The place of a row that is plainly the header, so that all above it are titles."""
    width = len(typical.cells)
    for place, (_, cells) in enumerate(rows):
        if len(cells) >= width - 1 and has_name(cells, options):
            are_narrower = all(sum(map(bool, row.cells)) < max(2, width) for row in rows[:place])
            return place if are_narrower and len(cells) == width else None
    if width > 1 or not (options.values or is_number(typical.cells[0])):
        return None
    # In one column, only an empty line sets a title apart from a header and a stray word.
    words = [*itertools.takewhile(lambda row: _is_unknown_word(row, options), rows)]
    return len(words) - 1 if len(words) > 1 and words[-1].line > words[-2].line + 1 else None


def _is_unknown_word(record: Record, options: ReadOptions) -> bool:
    return _is_wordy(record.cells) and record.cells[0] not in options.values


def _is_title(record: Record, below: list[Record], typical: Record, spaced: bool) -> bool:
    """Whether a row above the data is free text. In doubt it is not, and fails as a row."""
    first, *others = filled = [cell for cell in record.cells if cell]
    left, right = _margin(typical), _span(typical)
    if _margin(record) > left or (not is_word(first) and _is_mostly_numbers(filled)):
        return False
    next_full = next((row for row in below if _span(row) >= right), typical)
    header_follows = all(
        map(is_word, next_full.cells[left + 1 : right] or next_full.cells[left:right])
    )
    header_follows &= any(
        is_word(name) and is_number(cell)
        for name, cell in zip(next_full.cells, typical.cells, strict=False)
    )
    is_prose = spaced or any(" " in cell for cell in filled)
    is_padded = len(record.cells) == len(typical.cells)
    if _span(record) == right or (is_padded and _span(record) > right):
        return header_follows and next_full is below[0] and is_prose
    if header_follows:
        return True
    text = "".join(filled)
    is_only_figures = any(map(str.isdigit, text)) and not any(map(str.isalpha, text))
    if is_only_figures or _lacks_corner(record.cells, [row.cells for row in below], right):
        return False
    if not others:  # a label that comes again starts a row of gaps
        return not (is_padded and any(row.cells[left : left + 1] == [first] for row in below))
    labelled = is_word(typical.cells[left])
    return is_prose and not is_padded and (any(map(is_word, others)) or not labelled)


def _lacks_corner(cells: list[str], body: list[list[str]], width: int) -> bool:
    """R, and columns lined up by eye, leave out the header's cell above the row labels."""
    if len(cells) != width - 1 or not (all(cells) and body and all(r and r[0] for r in body)):
        return False
    labels = [row[0] for row in body]
    are_names = _is_wordy(cells) and not any(" " in cell for cell in cells)
    if not any(map(is_word, labels)):
        return are_names and is_counter(labels)
    if _is_wordy(body[0]):  # this may be the header, below a title
        return are_names and len(cells) > 1 and len(set(labels)) == len(labels)
    return _is_wordy(cells) or is_counter(cells)


def has_name(cells: Iterable[str], options: ReadOptions) -> bool:
    names = {name_key(name) for name in options.names if is_word(name)}
    return bool(names) and any(name_key(cell) in names for cell in cells)


def _by_name(record: Record, options: ReadOptions) -> bool | None:
    """Whether the row is a header, if it holds a name or a value that the command expects."""
    if has_name(record.cells, options):
        return True
    if options.values and len(record.cells) == 1:
        return record.cells[0] not in options.values and is_word(record.cells[0])
    if any(cell in options.values and is_word(cell) for cell in record.cells):
        return False
    return None


def _is_header(cells: list[str], body: list[list[str]], layout: Layout) -> bool:
    if not body:
        return _is_wordy(cells)
    columns = [[row[place] for row in body if place < len(row)] for place in range(len(cells))]
    # Only over a column of numbers does a word stand out. A few columns tell as much as all.
    numeric = [
        place for place, column in enumerate(columns[:HEAD_ROWS]) if _is_mostly_numbers(column)
    ]
    repeats = any(cell in column for cell, column in zip(cells, columns, strict=True) if cell)
    if not numeric:
        return _is_wordy(cells) and not repeats
    if numeric == [0] and not cells[0] and _is_wordy(cells):  # an index beside text, or a gap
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
    if _is_wordy(names) or (has_corner and any(map(is_word, names))):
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


def _commented_header(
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


def _ragged(file: str, record: Record, width: int, left: int) -> InputError:
    found = counted(len(record.cells) - (0 if any(record.cells[:left]) else left), "cell")
    message = f"this row has {found}, but the others have {width}; make every row the same length"
    return InputError(f"{message} (or see --delimiter and --decimal)", file, record.line)
