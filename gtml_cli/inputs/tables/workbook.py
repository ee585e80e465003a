"""A sheet of an Excel or OpenDocument workbook."""

import io
import zipfile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from gtml_cli.errors import InputError, quoted, suggestion
from gtml_cli.inputs.numbers import is_number
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import unpacking_limit
from gtml_cli.inputs.tables.layout import HEAD_ROWS, Record, find_layout
from gtml_cli.inputs.tables.table import Table, text_columns


def workbook_table(content: bytes, name: str, options: ReadOptions) -> Table:
    try:
        if content.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            unpacking_limit(len(content)).enforce(sum(part.file_size for part in parts), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = book.get_sheet_by_name(
            _sheet_name(book, name, options.sheet), load_merged_cells=False
        )
        rows = sheet.to_python()
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(f"cannot read this workbook ({error}); save it again", name) from None

    first_line = sheet.start[0] + 1 if sheet.start else 1
    every_row = (Record(line, list(map(_text, row))) for line, row in enumerate(rows, first_line))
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
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
