"""The keys that bring in a table of data."""

import os
from pathlib import Path
from typing import Annotated, Any

from gtml_cli.errors import InputError, counted, quoted
from gtml_cli.inputs.numbers import is_number
from gtml_cli.inputs.source import Source
from gtml_cli.specs import values
from gtml_cli.specs.base import key
from gtml_cli.specs.reading import ReadingSpec
from gtml_cli.specs.values import Kind, Text

# A table written in a spec, by column.
InlineTable = dict[str, list[str]]
LIST_COLUMN = "x"


def table(value: Any, folder: Path) -> Source | InlineTable:
    if isinstance(value, str):
        last = value.rpartition(",")[2]
        is_list = is_number(last) or ("," in value and "." not in last)
        if not is_list or os.path.exists(Source.named(value, folder).name):
            return values.source(value, folder)
    if not value:
        raise InputError("there are no rows; give a file, a list or a list of mappings")
    if isinstance(value, dict):
        columns = values.entries(value, lambda column: values.items(column, _cell))
        height = max(map(len, columns.values()))
        for name, cells in columns.items():
            if len(cells) < height:
                found = f"{quoted(name)} has {counted(len(cells), 'value')}"
                raise InputError(f"{found}, but another has {height}; even them out", key=(name,))
        return columns
    if not isinstance(value[0], dict):
        return {LIST_COLUMN: values.items(value, _cell)}
    rows = values.items(value, lambda row: values.entries(row, _cell))
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name, "") for row in rows] for name in names}


def _cell(value: Any) -> str:
    cell = values.text(value).strip()
    return "" if cell in ("null", "~") else cell


TableValue = Annotated[
    Source | InlineTable | None,
    Kind(table, {"type": ["string", "array", "object"]}, "FILE", nested=True, is_path=True),
]


class DataSpec(ReadingSpec):
    main_key = "data"

    data: TableValue = key("A file; or inline a list, a list of mappings, or a list a column.")
    target: Text = key("The column of outcomes.")

    def mentioned_columns(self) -> list[str]:
        """Names that only a header could hold."""
        return [self.target] if self.target else []
