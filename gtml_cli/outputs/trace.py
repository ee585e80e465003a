"""Every step of a run, written as it comes. A distribution is a column a label: `weights.rock`."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np
lazy import pyarrow as pa
lazy from pyarrow import csv, parquet

from gtml_cli.outputs.files import write_all, writing
from gtml_cli.outputs.glyphs import printable
from gtml_cli.outputs.json_text import json_line
from gtml_cli.report import Labelled, Numbers, OnBlock, Steps

# Parquet keeps notes in memory on every row group, so the groups must be few.
_GROUP_BYTES = 2**26
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[+-][\d.]+(e[+-]?\d+)?")


@contextlib.contextmanager
def tracing(file: BinaryIO, suffix: str, name: str) -> Iterator[OnBlock]:
    writer = {".csv": _Csv, ".jsonl": _JsonLines, ".parquet": _Parquet}[suffix](file)

    def on_block(steps: Steps) -> None:
        with writing(name):
            writer.write(steps)

    try:
        yield on_block
    except BaseException:
        writer.abandon()
        raise
    with writing(name):
        writer.finish()


class _Writer:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, steps: Steps) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        self._file.flush()

    def abandon(self) -> None:
        pass


class _JsonLines(_Writer):
    def write(self, steps: Steps) -> None:
        self._file.write(b"".join(map(json_line, steps.rows())))


class _Csv(_Writer):
    _started = False

    def write(self, steps: Steps) -> None:
        text = pa.BufferOutputStream()
        inert = _printable if self._file.isatty() else _inert
        steps = steps.map(lambda name: _each_text(inert, steps.numbers(name)))
        table = _as_arrow(steps)
        table = table.rename_columns(list(map(inert, table.column_names)))
        mixed = [
            c for c in steps.columns.values() if isinstance(c, np.ndarray) and c.dtype == object
        ]
        texts = (cell for cell in itertools.chain(*mixed) if isinstance(cell, str))
        options = csv.WriteOptions(
            include_header=not self._started,
            quoting_header=_quoting(table.column_names),
            quoting_style=_quoting(texts),
        )
        csv.write_csv(table, text, options)
        write_all(self._file, text.getvalue())
        self._started = True


class _Parquet(_Writer):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self._writer: Any = None
        self._waiting: list[Any] = []
        self._waiting_bytes = 0

    def write(self, steps: Steps) -> None:
        self._waiting.append(_as_arrow(steps))
        self._waiting_bytes += 8 * len(steps) * self._waiting[-1].num_columns
        if self._waiting_bytes >= _GROUP_BYTES:
            self._write_group()

    def finish(self) -> None:
        if self._writer is None and not self._waiting:  # a run with no steps
            self.write(Steps({}))
        if self._waiting:
            self._write_group()
        self._writer.close()
        super().finish()

    def abandon(self) -> None:
        with contextlib.suppress(OSError):
            if self._writer is not None:
                self._writer.close()

    def _write_group(self) -> None:
        group, self._waiting, self._waiting_bytes = pa.concat_tables(self._waiting), [], 0
        self._writer = self._writer or parquet.ParquetWriter(
            self._file, group.schema, use_dictionary=False, write_statistics=False
        )
        self._writer.write_table(group, row_group_size=len(group) or None)


def _quoting(texts: Iterable[str]) -> str:
    """pyarrow quotes all text or none."""
    joined = "".join(texts)
    return "needed" if any(mark in joined for mark in ',"\r\n') else "none"


def _each_text(change: Callable[[str], str], values: Numbers) -> Numbers:
    if values.dtype != object:
        return values
    return np.array([change(cell) if isinstance(cell, str) else cell for cell in values], object)


def _inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return "'" + text if text.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(text) else text


def _printable(text: str) -> str:
    return printable(_inert(text))


def _as_arrow(steps: Steps) -> Any:
    columns: dict[str, Any] = {}
    for name, column in steps.columns.items():
        if isinstance(column, Labelled):
            names = (f"{name}.{label}" for label in column.labels)
            columns.update(zip(names, column.values.T.copy(), strict=True))
        else:
            columns[name] = pa.nulls(len(steps), pa.float64()) if column is None else column
    return pa.table(columns)
