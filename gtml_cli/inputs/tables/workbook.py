"""A sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from gtml_cli.errors import InputError, quoted, suggestion
from gtml_cli.inputs.numbers import is_number
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import unpacking_limit
from gtml_cli.inputs.tables.layout import HEAD_ROWS, Record, find_layout
from gtml_cli.inputs.tables.table import Table, text_columns

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_BYTES_A_CELL = 32


def workbook_table(content: bytes, name: str, options: ReadOptions) -> Table:
    try:
        if content.startswith(b"PK"):
            _enforce_limits(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = book.get_sheet_by_name(
            _sheet_name(book, name, options.sheet), load_merged_cells=False
        )
        rows: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        RuntimeError,
    ) as error:
        raise InputError(f"cannot read this workbook ({error}); save it again", name) from None

    first_line = sheet.start[0] + 1 if sheet.start else 1
    every_row = (
        Record(line, list(map(_text, row)))
        for line, row in enumerate(rows, first_line)
        if row.count("") < len(row)
    )
    records = [record for record in every_row if any(record.cells)]
    layout = find_layout(records[:HEAD_ROWS], name, options, spaced=False)
    columns = text_columns(layout, iter(records))
    return Table(
        name,
        layout.header,
        columns,
        lambda: layout.body(records),
        options.decimal,
        None,
        layout.notes,
    )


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
    return any(is_number(_text(cell)) for row in head for cell in row)


def _text(cell: object) -> str:
    if isinstance(cell, CellError):  # such as #DIV/0!, which is no gap
        return cell.value
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
