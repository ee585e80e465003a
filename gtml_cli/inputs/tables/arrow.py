"""The bulk of a large text file, as pyarrow reads it."""

import fnmatch
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
lazy from pyarrow import csv

from gtml_cli.inputs.matrix import distinct_labels
from gtml_cli.inputs.numbers import is_word
from gtml_cli.inputs.source import Content
from gtml_cli.inputs.tables.coded import Coded
from gtml_cli.inputs.tables.indexes import UNNAMED
from gtml_cli.inputs.tables.records import Layout, name_key
from gtml_cli.inputs.tables.table import Column

_SAMPLE_CELLS = 4000
_BLOCKS_A_PIECE = 24
_LABELS = pa.dictionary(pa.int32(), pa.string())
_MISSING = ["", "?", "NA", "NaN", "nan"]
# Numbers that pyarrow cannot parse, by the decimal mark.
_DRESSED = {".": re.compile("[%/−,]"), ",": re.compile("[%/−.]")}


def bulk_columns(
    content: Content,
    encoding: str,
    delimiter: str,
    decimal: str | None,
    layout: Layout,
    sample: list[list[str]],
    spelt: tuple[str, ...],
) -> list[Column] | None:
    """The columns, or None for anything out of the ordinary, which `csv` then reads or refuses."""
    if decimal is None and delimiter == ";" and any(b"." in p for p in content.pieces()):
        return None
    if delimiter == " " and encoding.startswith("utf_16"):
        return None
    sample = sample[: max(3, _SAMPLE_CELLS // layout.width)]
    is_spelt = spelt_places(layout.header or distinct_labels(None, layout.width), spelt)
    mark = decimal or ("." if delimiter == "," else None)
    is_text = [
        asked or any(_needs_text(row[place], mark) for row in sample)
        for place, asked in enumerate(is_spelt)
    ]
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
    size = content.size if encoding.startswith("utf_16") else _BLOCKS_A_PIECE * reading.block_size
    pieces: list[list[Any]] = [[] for _ in types]
    try:
        for piece in content.pieces(size):
            squeezed = _single_spaced(piece) if delimiter == " " else piece
            if squeezed != piece and b'"' in piece:  # the spaces may be a label's
                return None
            table = csv.read_csv(pa.py_buffer(squeezed), reading, parsing, converting)
            reading.skip_rows = 0
            for parts, column, text in zip(pieces, table.columns, is_text, strict=True):
                parts += column.chunks if text else [np.array(column)]
    except pa.ArrowException, UnicodeError:
        return None
    columns: list[Column] = []
    for parts, text in zip(pieces, is_text, strict=True):
        columns.append(
            coded_text(pa.chunked_array(parts, _LABELS)) if text else np.concatenate(parts)
        )
        parts.clear()
    pa.default_memory_pool().release_unused()
    return columns if _is_ordinary(columns) else None


def _needs_text(cell: str, decimal: str | None) -> bool:
    return is_word(cell) or bool(decimal and _DRESSED[decimal].search(cell))


def _single_spaced(piece: bytes) -> bytes:
    """With one space between cells, and none around a line."""
    codes = np.frombuffer(b"\n" + piece.replace(b"\t", b" "), np.uint8)
    before = codes[:-1]
    follows_gap = (before == ord(" ")) | (before == ord("\n")) | (before == ord("\r"))
    text: bytes = codes[1:][~(follows_gap & (codes[1:] == ord(" ")))].tobytes()
    return text.replace(b" \n", b"\n").replace(b" \r", b"\r").removesuffix(b" ")


def spelt_places(names: Sequence[str], spelt: Sequence[str]) -> list[bool]:
    """Whether each column is one whose spelling matters. One with no name labels the rows."""
    patterns = set(map(name_key, spelt))

    def is_asked(place: int, name: str) -> bool:
        spellings = {name_key(name), str(place + 1), str(place - len(names))}
        globs = (fnmatch.fnmatchcase(name_key(name), pattern) for pattern in patterns)
        return bool(UNNAMED.fullmatch(name) or patterns & spellings) or any(globs)

    return [is_asked(place, name) for place, name in enumerate(names)]


def _is_ordinary(columns: list[Column]) -> bool:
    """No sign of an open quote, a comment or an empty row, which pyarrow would take as data."""
    is_empty = np.ones(len(columns[0]), bool)
    for cells in columns:
        if isinstance(cells, Coded):
            text = "".join(cells.labels)
            if any(mark in text for mark in '"\r\n'):
                return False
            if cells is columns[0] and "#" in text and any(c.startswith("#") for c in cells.labels):
                return False
            is_empty &= cells.codes == (cells.labels.index("") if "" in cells.labels else -1)
        elif is_empty.any():
            is_empty &= np.isnan(cells)
    return not is_empty.any()


def coded_text(column: Any) -> Coded:
    if column.type != _LABELS:
        column = column.cast(pa.string()).dictionary_encode()
    joined = column.combine_chunks()
    labels = list(map(str.strip, joined.dictionary.to_numpy(zero_copy_only=False)))
    codes = joined.indices
    if codes.null_count:
        labels, codes = [*labels, ""], codes.fill_null(len(labels))
    return Coded(labels, np.array(codes))
