"""Which rows above a table are free text."""

import itertools
import re

from gtml_cli.inputs.numbers import is_number, is_word
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.tables.headers import has_name, header_by_name, lacks_corner
from gtml_cli.inputs.tables.records import Record, is_mostly_numbers, is_wordy, margin, span

_EXCEL_HINT = re.compile("sep=.?")


def count_titles(rows: list[Record], typical: Record, options: ReadOptions, spaced: bool) -> int:
    """How many rows stand above the header, or above headerless data."""
    width = len(typical.cells)
    if (plain := _plain_header(rows, typical, options)) is not None:
        return plain
    for place, record in enumerate(rows[:-1]):
        below, known = rows[place + 1 :], header_by_name(record, options)
        if _EXCEL_HINT.fullmatch("".join(record.cells)):
            continue
        if known is not None and len(record.cells) == width:
            # One column of known values: of two unknown lines, one with spaces is a title.
            is_title = width == 1 and known and " " in record.cells[0]
            if not (is_title and header_by_name(below[0], options)):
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
    return is_wordy(record.cells) and record.cells[0] not in options.values


def _is_title(record: Record, below: list[Record], typical: Record, spaced: bool) -> bool:
    """Whether a row above the data is free text. In doubt it is not, and fails as a row."""
    first, *others = filled = [cell for cell in record.cells if cell]
    left, right = margin(typical), span(typical)
    if margin(record) > left or (not is_word(first) and is_mostly_numbers(filled)):
        return False
    next_full = next((row for row in below if span(row) >= right), typical)
    header_follows = all(
        map(is_word, next_full.cells[left + 1 : right] or next_full.cells[left:right])
    )
    header_follows &= any(
        is_word(name) and is_number(cell)
        for name, cell in zip(next_full.cells, typical.cells, strict=False)
    )
    is_prose = spaced or any(" " in cell for cell in filled)
    is_padded = len(record.cells) == len(typical.cells)
    if span(record) == right or (is_padded and span(record) > right):
        return header_follows and next_full is below[0] and is_prose
    if header_follows:
        return True
    text = "".join(filled)
    is_only_figures = any(map(str.isdigit, text)) and not any(map(str.isalpha, text))
    if is_only_figures or lacks_corner(record.cells, [row.cells for row in below], right):
        return False
    if not others:  # a label that comes again starts a row of gaps
        return not (is_padded and any(row.cells[left : left + 1] == [first] for row in below))
    labelled = is_word(typical.cells[left])
    return is_prose and not is_padded and (any(map(is_word, others)) or not labelled)
