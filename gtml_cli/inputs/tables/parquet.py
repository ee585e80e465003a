"""A Parquet file, a few columns at a time."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from gtml_cli import limits
from gtml_cli.errors import InputError
from gtml_cli.inputs.options import ReadOptions
from gtml_cli.inputs.source import Content, unpacking_limit
from gtml_cli.inputs.tables.arrow import coded_text, spelt_places
from gtml_cli.inputs.tables.records import Record
from gtml_cli.inputs.tables.table import Column, Table

_CELLS_A_READ = 2**22
_CELLS_A_BATCH = 2**18


def parquet_table(content: Content, options: ReadOptions) -> Table:
    try:
        with content.open() as stream:
            file = _opened(stream)
            _enforce_limits(file.metadata, content)
            names, header = _names(file.schema_arrow)
            is_spelt = dict(zip(names, spelt_places(header, options.spelt), strict=True))
            if len(is_spelt) < len(names):
                raise ValueError("two columns have one name")
            columns, step = [], max(1, _CELLS_A_READ // max(1, file.metadata.num_rows))
            for first in range(0, len(names), step):
                part = file.read(some := names[first : first + step])
                columns += [_column(part[name], is_spelt[name]) for name in some]
    except (pa.ArrowException, OSError, ValueError, AttributeError, TypeError) as error:
        message = f"cannot read this Parquet file ({error}); save it again"
        raise InputError(message, content.name) from None
    pa.default_memory_pool().release_unused()

    def rows() -> Iterator[tuple[str, ...]]:
        with content.open() as stream:
            for batch in _opened(stream).iter_batches(1 + _CELLS_A_BATCH // len(names)):
                texts = (coded_text(pa.chunked_array([batch[name]])) for name in names)
                yield from zip(*texts, strict=True)

    def records() -> Iterator[Record]:
        return (Record(row, list(cells)) for row, cells in enumerate(rows(), 1))

    return Table(content.name, header, columns, records, options.decimal)


def _opened(stream: BinaryIO) -> Any:
    """Text stays coded, since one long label may stand in every row."""
    file = parquet.ParquetFile(stream)
    texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
    return parquet.ParquetFile(
        stream, metadata=file.metadata, read_dictionary=texts, pre_buffer=False
    )


def _enforce_limits(metadata: Any, content: Content) -> None:
    cells = metadata.num_rows * metadata.num_columns
    limits.MATRIX_CELLS.enforce(cells, content.name)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    unpacked = max(sum(group.total_byte_size for group in groups), 8 * cells)
    unpacking_limit(content.size).enforce(unpacked, content.name)


def _names(schema: Any) -> tuple[list[str], list[str]]:
    """And the header. pandas stores its index last, where a CSV file has it first and unnamed."""
    saved = json.loads((schema.metadata or {}).get(b"pandas", b"{}"))
    index = [name for name in saved.get("index_columns", []) if isinstance(name, str)]
    names = sorted(schema.names, key=lambda name: name not in index)
    return names, ["" if name in index else name for name in names]


def _column(column: Any, is_spelt: bool) -> Column:
    if is_spelt or not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        return coded_text(column).without_unused()  # pandas stores every category
    if pa.types.is_float32(column.type):  # its 0.1 means 1/10, as in any other file
        column = column.cast(pa.string()).cast(pa.float64())
    return np.array(column, np.float64)
