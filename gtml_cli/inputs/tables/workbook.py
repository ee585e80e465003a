"""A sheet of an Excel or OpenDocument workbook."""

import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from gtml_cli import limits
from gtml_cli.errors import InputError, quoted, suggestion
from gtml_cli.inputs.numbers import decimal_mark, is_number
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import unpacking_limit
from gtml_cli.inputs.tables.layout import find_layout
from gtml_cli.inputs.tables.records import HEAD_ROWS, Layout, Record
from gtml_cli.inputs.tables.table import Column, Table, text_columns

Rows = Sequence[Sequence[object]]

# A cell's address, in a tag that has content.
_FILLED_CELL = re.compile(rb"""r=(?<=\sr=)["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_BYTES_A_CELL = 32


def workbook_table(content: bytes, name: str, options: ReadOptions) -> Table:
    try:
        if content.startswith(b"PK"):
            _enforce_limits(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = book.get_sheet_by_name(
            _sheet_name(book, name, options.sheet), load_merged_cells=False
        )
        rows: Rows = sheet.to_python(preserve_errors=True)
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        RuntimeError,
    ) as error:
        raise InputError(f"cannot read this workbook ({error}); save it again", name) from None

    return _as_table(rows, sheet.start[0] + 1 if sheet.start else 1, name, options)


def _as_table(rows: Rows, first_line: int, name: str, options: ReadOptions) -> Table:
    typed = (cell for row in rows for cell in row if isinstance(cell, str))
    options = options._replace(decimal=options.decimal or decimal_mark(typed)[0])

    def records() -> Iterator[Record]:
        for line, row in enumerate(rows, first_line):
            if row.count("") < len(row) and any(cells := _texts(row, options.decimal)):
                yield Record(line, cells)

    layout = find_layout(list(itertools.islice(records(), HEAD_ROWS)), name, options, spaced=False)
    columns = _mostly_as_numbers(rows[layout.first_line - first_line :], layout, options)
    return Table(
        name,
        layout.header,
        columns or text_columns(layout, records()),
        lambda: layout.body(records()),
        options.decimal,
        None,
        layout.notes,
    )


def _mostly_as_numbers(body: Rows, layout: Layout, options: ReadOptions) -> list[Column] | None:
    """The columns of a plain rectangle, without turning its numbers into text and back."""
    if not body or len(body[0]) != layout.width:
        return None
    limits.MATRIX_CELLS.enforce(len(body) * layout.width, layout.file)
    first, *others = zip(*body, strict=True)
    columns: list[Column] = [
        np.array(cells) if set(map(type, cells)) == {float} else _texts(cells, options.decimal)
        for cells in others
    ]
    labels = _texts(first, options.decimal)
    # A column of numbers shows that no row is empty.
    is_plain = any(isinstance(cells, np.ndarray) for cells in columns)
    return [labels, *columns] if is_plain and not any("#" in cell for cell in labels) else None


def _enforce_limits(content: bytes, name: str) -> None:
    """calamine allocates the whole rectangle around a sheet's cells, however few they are."""
    limit, archive = unpacking_limit(len(content)), zipfile.ZipFile(io.BytesIO(content))
    limit.enforce(sum(part.file_size for part in archive.infolist()), name)
    for part in archive.namelist():
        if "worksheets/" not in part.lower():
            continue
        letters, height, filled = {b"A"}, 0, 0
        for cell in _FILLED_CELL.finditer(archive.read(part)):
            letters.add(cell[1])
            height, filled = max(height, int(cell[2])), filled + 1
        width, last = max((_column_number(each), each.decode()) for each in letters)
        if (width * height - filled) * _BYTES_A_CELL > limit.most:
            found = f"a sheet is nearly empty but reaches column {last} and row {height:,}"
            raise InputError(f"{found}; delete the cells far from the table", name)


def _column_number(letters: bytes) -> int:
    return sum((code - ord("A") + 1) * 26**k for k, code in enumerate(letters.upper()[::-1]))


def _sheet_name(book: CalamineWorkbook, file: str, wanted: str | None) -> str:
    names = book.sheet_names
    if wanted is None:
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if len(visible) > 1:
            visible = [name for name in visible if _has_numbers(book, name)] or visible
        if len(visible) > 1:
            listed = ", ".join(map(quoted, visible))
            raise InputError(f"several sheets hold data ({listed}); pick one with --sheet", file)
        if not visible:
            raise InputError("there is no data in this file", file)
        return visible[0]
    by_key = {str(place): name for place, name in enumerate(names, 1)}
    by_key |= {name.strip().lower(): name for name in names}
    if wanted.strip().lower() not in by_key:
        raise InputError(f"there is no sheet {quoted(wanted)}; {suggestion(wanted, names)}", file)
    return by_key[wanted.strip().lower()]


def _has_numbers(book: CalamineWorkbook, name: str) -> bool:
    head = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=HEAD_ROWS)
    return any(is_number(cell) for row in head for cell in _texts(row, None))


def _texts(cells: Iterable[object], decimal: str | None) -> list[str]:
    """Numbers get the decimal mark of those typed as text, since all will be read alike."""

    def text(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", decimal or ".")
        # An error such as #DIV/0! is no gap.
        return cell.value if isinstance(cell, CellError) else str(cell).strip()

    return list(map(text, cells))
