"""What pyarrow reads: Parquet, and the bulk of large text files."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from gtml_cli import limits
from gtml_cli.errors import InputError
from gtml_cli.inputs.numbers import is_word
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.tables.layout import Layout, Record, name_key
from gtml_cli.inputs.tables.table import Column, Table

_SAMPLE_CELLS = 4000
_MISSING = ["", "?", "NA", "NaN", "nan"]


def bulk_columns(
    content: bytes,
    encoding: str,
    delimiter: str,
    decimal: str | None,
    layout: Layout,
    sample: list[list[str]],
    as_text: str,
) -> list[Column] | None:
    """The columns, or None for anything out of the ordinary, which `csv` then reads or refuses."""
    from pyarrow import csv

    if decimal is None and delimiter == ";" and b"." in content:
        return None
    names = [str(place) for place in range(layout.width)]
    sample = sample[: max(3, _SAMPLE_CELLS // layout.width)]
    types = {
        name: pa.string() if any(is_word(row[place]) for row in sample) else pa.float64()
        for place, name in enumerate(names)
    }
    for place, name in enumerate(layout.header or names[1:]):
        if name_key(name) == name_key(as_text) or not name:
            types[str(place)] = pa.string()
    try:
        table = csv.read_csv(
            pa.py_buffer(content),
            csv.ReadOptions(
                column_names=names,
                skip_rows=layout.first_line - 1,
                encoding="utf8" if encoding == "ascii" else encoding,
                # Each block costs a little for every column.
                block_size=max(2**20, layout.width * 2**11),
            ),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=False),
            csv.ConvertOptions(
                column_types=types, null_values=_MISSING, decimal_point=decimal or "."
            ),
        )
    except (pa.ArrowException, UnicodeError):
        return None
    pool = pa.default_memory_pool()
    pool.release_unused()  # it would keep the parser's scratch space, twice the table's size
    columns = [_column(column) for column in table.columns]
    del table
    pool.release_unused()
    return columns if _is_ordinary(columns) else None


def _is_ordinary(columns: list[Column]) -> bool:
    """No sign of an open quote, a comment or an empty row, which pyarrow would take as data."""
    is_empty = np.ones(len(columns[0]), bool)
    for cells in columns:
        if isinstance(cells, list):
            text = "".join(cells)
            if any(mark in text for mark in '"\r\n'):
                return False
            if cells is columns[0] and "#" in text and any(cell.startswith("#") for cell in cells):
                return False
        if is_empty.any():
            is_empty &= (
                np.isnan(cells) if isinstance(cells, np.ndarray) else np.array(cells, object) == ""
            )
    return not is_empty.any()


def parquet_table(content: bytes, name: str, options: ReadOptions) -> Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.py_buffer(content))
        limits.MATRIX_CELLS.enforce(file.metadata.num_rows * file.metadata.num_columns, name)
        table = file.read()
        # pandas stores its index last; a CSV file would have it first, under no name.
        saved = json.loads((table.schema.metadata or {}).get(b"pandas", b"{}"))
        index = [column for column in saved.get("index_columns", []) if isinstance(column, str)]
        order = sorted(range(table.num_columns), key=lambda i: table.column_names[i] not in index)
        table = table.select(order)
        columns = [_column(column) for column in table.columns]
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"cannot read this Parquet file ({error}); save it again", name) from None

    def records() -> Iterator[Record]:
        for row, cells in enumerate(zip(*map(_text, table.columns), strict=True), 1):
            yield Record(row, list(cells))

    header = ["" if column in index else column for column in table.column_names]
    return Table(name, header, columns, records, options.decimal)


def _column(column: Any) -> Column:
    if pa.types.is_float32(column.type):  # its 0.1 means 1/10, as in any other file
        column = column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_float64(column.type) or pa.types.is_integer(column.type):
        numbers: Column = column.to_numpy().astype(float)
        return numbers
    return _text(column)


def _text(column: Any) -> list[str]:
    strings = column if pa.types.is_string(column.type) else column.cast(pa.string())
    return [(cell or "").strip() for cell in strings.to_pylist()]
