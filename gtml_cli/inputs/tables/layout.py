"""Where a table sits among a file's rows: titles and comments above, a header, empty margins."""

from collections import Counter

from gtml_cli.errors import InputError, counted, quoted
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.tables.headers import (
    commented_header,
    header_by_name,
    lacks_corner,
    looks_like_header,
)
from gtml_cli.inputs.tables.records import (
    Layout,
    Record,
    is_comment,
    is_mostly_numbers,
    margin,
    span,
)
from gtml_cli.inputs.tables.titles import count_titles


def find_layout(head: list[Record], file: str, options: ReadOptions, spaced: bool) -> Layout:
    """From a file's first rows. `spaced` says that spaces split them, prose included."""
    rows = [record for record in head if not record.cells[0].startswith("#")] or head
    if not rows:
        raise InputError("there is no data in this file", file)
    typical = _typical(rows)
    rows = [record for record in head if not is_comment(record.cells, span(typical))] or head
    first, *rest = rows[count_titles(rows, typical, options, spaced) :]
    header = header_by_name(first, options) if options.header is None else options.header

    alike = [record for record in (first, *rest) if len(record.cells) == len(typical.cells)]
    left = min(margin(record) for record in alike or rows)
    right = max(span(record) for record in alike or rows)
    layout = Layout(file, first.line, None, left, right - left)
    above = [record for record in head if record.line < first.line]
    body = [record.cells[left:] for record in rest]
    if header is not False and lacks_corner(first.cells, body, layout.width):
        layout.header = ["", *first.cells]
    else:
        cells = next(layout.body([first]), first).cells
        is_header = looks_like_header(cells, body, layout) if header is None else header
        if is_header:
            layout.header = cells
            layout.first_line += 1
        elif above and (names := commented_header(above[-1], [cells, *body], options, spaced)):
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


def _typical(rows: list[Record]) -> Record:
    """The fullest row of the commonest length, among those that look like data."""
    data = [record for record in rows if is_mostly_numbers(record.cells)] or rows
    length = Counter(len(record.cells) for record in data).most_common(1)[0][0]
    return max((record for record in data if len(record.cells) == length), key=span)
