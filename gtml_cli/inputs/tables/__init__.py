"""The one reader of tables: text in columns, workbooks and Parquet, told apart by content."""

from gtml_cli.errors import InputError
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import Content
from gtml_cli.inputs.tables.table import Table
lazy from gtml_cli.inputs.tables.delimited import delimited_table
lazy from gtml_cli.inputs.tables.parquet import parquet_table
lazy from gtml_cli.inputs.tables.workbook import workbook_table

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def parse_table(content: Content, options: ReadOptions) -> Table:
    if (start := content.read(8)).startswith(_WORKBOOK_STARTS):
        return workbook_table(content.read(), content.name, options)
    refuse_sheet(content, options)
    if start.startswith(b"PAR1") and any(byte < 32 and byte not in b"\t\r\n" for byte in start):
        return parquet_table(content, options)
    return delimited_table(content, options)


def refuse_sheet(content: Content, options: ReadOptions) -> None:
    if options.sheet is not None:
        raise InputError("sheet is not used, since this is not a workbook; remove it", content.name)
