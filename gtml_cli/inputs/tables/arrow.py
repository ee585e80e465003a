"""What pyarrow reads: Parquet, and the bulk of large text files."""

import fnmatch
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from gtml_cli import limits
from gtml_cli.errors import InputError
from gtml_cli.inputs.numbers import is_word
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.tables.coded import Coded
from gtml_cli.inputs.tables.layout import Layout, Record, name_key
from gtml_cli.inputs.tables.table import Column, Table

_SAMPLE_CELLS = 4000
_BLOCKS_A_PIECE = 24
_LABELS = pa.dictionary(pa.int32(), pa.string())
_MISSING = ["", "?", "NA", "NaN", "nan"]


def bulk_columns(
    content: bytes,
    encoding: str,
    delimiter: str,
    decimal: str | None,
    layout: Layout,
    sample: list[list[str]],
    spelt: tuple[str, ...],
) -> list[Column] | None:
    """The columns, or None for anything out of the ordinary, which `csv` then reads or refuses."""
    from pyarrow import csv

    if decimal is None and delimiter == ";" and b"." in content:
        return None
    is_text = _text_places(layout, sample[: max(3, _SAMPLE_CELLS // layout.width)], spelt)
    types = {str(place): _LABELS if text else pa.float64() for place, text in enumerate(is_text)}
    reading = csv.ReadOptions(
        column_names=list(types),
        skip_rows=layout.first_line - 1,
        encoding="utf8" if encoding in ("ascii", "utf_8_sig") else encoding,
        # Each block costs a little for every column.
        block_size=max(2**20, layout.width * 2**11),
    )
    parsing = csv.ParseOptions(delimiter=delimiter, newlines_in_values=False)
    converting = csv.ConvertOptions(
        column_types=types, null_values=_MISSING, decimal_point=decimal or "."
    )
    # The parser's scratch space is twice its input, so a large file goes a piece at a time.
    size = len(content) if encoding.startswith("utf_16") else _BLOCKS_A_PIECE * reading.block_size
    pieces: list[list[Any]] = [[] for _ in types]
    try:
        for piece in _whole_lines(content, size):
            table = csv.read_csv(piece, reading, parsing, converting)
            reading.skip_rows = 0
            for parts, column, text in zip(pieces, table.columns, is_text, strict=True):
                parts += column.chunks if text else [np.array(column)]
    except (pa.ArrowException, UnicodeError):
        return None
    columns: list[Column] = []
    for parts, text in zip(pieces, is_text, strict=True):
        columns.append(_text(pa.chunked_array(parts, _LABELS)) if text else np.concatenate(parts))
        parts.clear()
    pa.default_memory_pool().release_unused()
    return columns if _is_ordinary(columns) else None


def _text_places(layout: Layout, sample: list[list[str]], spelt: tuple[str, ...]) -> list[bool]:
    patterns = set(map(name_key, spelt))

    def is_asked(place: int, name: str) -> bool:
        spellings = {name_key(name), str(place + 1), str(place - layout.width)}
        globs = (fnmatch.fnmatchcase(name_key(name), pattern) for pattern in patterns)
        return bool(patterns & spellings) or any(globs)

    names = layout.header or [str(place + 1) for place in range(layout.width)]
    return [
        not name or is_asked(place, name) or any(is_word(row[place]) for row in sample)
        for place, name in enumerate(names)
    ]


def _whole_lines(content: bytes, size: int) -> Iterator[Any]:
    start = 0
    while start < len(content):
        end = content.find(b"\n", start + size) + 1 or len(content)
        yield pa.py_buffer(content).slice(start, end - start)
        start = end


def _is_ordinary(columns: list[Column]) -> bool:
    """No sign of an open quote, a comment or an empty row, which pyarrow would take as data."""
    is_empty = np.ones(len(columns[0]), bool)
    for cells in columns:
        if isinstance(cells, Coded):
            text = "".join(cells.labels)
            if any(mark in text for mark in '"\r\n'):
                return False
            if cells is columns[0] and any(cell.startswith("#") for cell in cells.labels):
                return False
            is_empty &= cells.codes == (cells.labels.index("") if "" in cells.labels else -1)
        elif is_empty.any():
            is_empty &= np.isnan(cells)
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
        numbers: Column = column.to_numpy().astype(float, copy=False)
        return numbers
    return _text(column)


def _text(column: Any) -> Coded:
    if column.type != _LABELS or column.null_count:
        column = column.cast(pa.string()).fill_null("").dictionary_encode()
    joined = column.combine_chunks()
    labels = [label.strip() for label in joined.dictionary.to_pylist()]
    return Coded(labels, np.array(joined.indices))
