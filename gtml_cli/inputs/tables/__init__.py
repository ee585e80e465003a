"""The one reader of tables: text in columns, workbooks and Parquet, told apart by content."""

from gtml_cli.errors import InputError
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.tables.table import Table


def parse_table(content: bytes, name: str, options: ReadOptions) -> Table:
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        from gtml_cli.inputs.tables.arrow import parquet_table

        return parquet_table(content, name, options)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from gtml_cli.inputs.tables.workbook import workbook_table

        return workbook_table(content, name, options)
    if options.sheet is not None:
        raise InputError("sheet is not used, since this is not a workbook; remove it", name)
    from gtml_cli.inputs.tables.delimited import delimited_table

    return delimited_table(content, name, options)
