"""A table's columns by name, each as numbers or as text."""

import contextlib
import fnmatch
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gtml_cli import limits
from gtml_cli.errors import InputError, quoted, suggestion
from gtml_cli.inputs.functions import is_text
from gtml_cli.inputs.matrix import distinct_labels
from gtml_cli.inputs.numbers import is_missing, is_word
from gtml_cli.inputs.tables.coded import Coded
from gtml_cli.inputs.tables.records import name_key
from gtml_cli.inputs.tables.table import Table
from gtml_cli.inputs.tables.totals import TOTAL_NAME, is_mean, sums_up

# Floats with NaN for a gap, or text objects with "" for one.
Values = NDArray[Any]

_TRUTHS = {"true": 1.0, "false": 0.0}
# Words make up at most this share of a column of numbers with slips in it.
_STRAY_SHARE = 0.05


def gaps_in(values: Values) -> NDArray[np.bool_]:
    gaps: NDArray[np.bool_] = values == "" if is_text(values) else np.isnan(values)
    return gaps


def as_labels(values: Values) -> Values:
    """As text, with 1.0 as "1"."""
    if is_text(values):
        return values
    distinct, places = np.unique(values, return_inverse=True)
    labels = ["" if np.isnan(x) else number_label(x) for x in distinct.tolist()]
    return np.array(labels, dtype=object)[places]


def number_label(number: float) -> str:
    return repr(number + 0.0).removesuffix(".0")


class Columns(Mapping[str, Values]):
    """Typed on demand. A name may differ from the header's in letter case and spaces."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.names = distinct_labels(table.header, len(table.columns))
        self._places = {name: place for place, name in enumerate(self.names)}
        self._key_counts = Counter(map(name_key, self.names))
        self._by_key = {name_key(name): name for name in self.names}
        self._typed: dict[str, Values] = {}
        self._refuse_total()

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self._places or self._key_counts[name_key(str(name))] == 1

    def __getitem__(self, name: str) -> Values:
        name = self.name_of(name)
        if name not in self._typed:
            self._typed[name] = self._values(self._places[name])
        return self._typed[name]

    def read_as(self, names: Sequence[str], texts: Sequence[str]) -> None:
        """Settles the types of `names`: those among `texts` are text, and the rest numbers."""
        for name in map(self.name_of, texts):
            self._typed[name] = self.text(name)
        for name in (name for name in names if name not in texts):
            if is_text(self[name]):
                self.table.numbers(self._places[self.name_of(name)])  # names the first word

    def name_of(self, name: str) -> str:
        """As the header spells it."""
        if name not in self:
            where = f" in {self.table.file}" if self.table.file else ""
            raise InputError(f"no column{where} is called {quoted(name)}; {suggestion(name, self)}")
        return name if name in self._places else self._by_key[name_key(name)]

    def matching(self, patterns: Iterable[str]) -> list[str]:
        """The columns that names or globs pick out, in that order."""
        found = []
        for pattern in patterns:
            matches = [] if pattern in self else self.glob(pattern)
            found += matches or [self.name_of(pattern)]
        return list(dict.fromkeys(found))

    def glob(self, pattern: str) -> list[str]:
        return [name for name in self if fnmatch.fnmatchcase(name_key(name), name_key(pattern))]

    def cells(self, name: str) -> Sequence[str]:
        return self.table.text(self._places[self.name_of(name)])

    def error(self, problem: str, row: int, name: str | None = None) -> InputError:
        return self.table.error(problem, row, self._places[self.name_of(name)] if name else None)

    def _refuse_total(self) -> None:
        """A spreadsheet's summary, at the foot of a column of row names, is no observation."""
        cells = self.table.columns[0]
        if len(self) == 1 or isinstance(cells, np.ndarray) or not TOTAL_NAME.fullmatch(cells[-1]):
            return
        counts = Counter(cells)
        if len(cells) < 3 or counts[cells[-1]] > 1:
            return
        # Where the names repeat, the last may be a rare category, so the numbers decide.
        if len(counts) == len(cells) or self._last_row_sums_up(cells[-1]):
            raise self.table.error("this row sums up the others; remove it", len(cells) - 1)

    def _last_row_sums_up(self, label: str) -> bool:
        verdicts = []
        for name in self.names[1:]:
            # A slip in a column matters only to a run that uses the column.
            with contextlib.suppress(InputError):
                if not is_text(values := self[name]) and abs(values[-1]) > 0:
                    present = values[~np.isnan(values)]
                    verdicts.append(len(present) > 2 and sums_up(label, present))
        # An ordinary row is often near the mean of one column, and seldom its total.
        return any(verdicts) and (all(verdicts) or not is_mean(label))

    def _values(self, place: int) -> Values:
        cells = self.table.columns[place]
        if isinstance(cells, np.ndarray):
            return self.table.numbers(place)
        if (plain := self.table.plain_numbers(cells)) is not None and not (
            np.abs(plain) > limits.LARGEST_NUMBER
        ).any():
            return plain
        coded = Coded.of(cells)
        if _has_many_words(coded):
            return self.text(self.names[place])
        present = {cell: count for cell, count in coded.counts().items() if not is_missing(cell)}
        if present and all(cell.lower() in _TRUTHS for cell in present):
            return np.array([_TRUTHS.get(cell.lower(), np.nan) for cell in coded.labels])[
                coded.codes
            ]
        numbers = sum(count for cell, count in present.items() if not is_word(cell))
        words = sum(present.values()) - numbers
        is_minority = words < numbers + any("." in cell and not is_word(cell) for cell in present)
        if words == 0 or (is_minority and words <= max(1, _STRAY_SHARE * numbers)):
            return self.table.numbers(place)
        return self.text(self.names[place])

    def text(self, name: str) -> Values:
        """The column as labels, whatever they look like."""
        return self.coded(name).as_array()

    def coded(self, name: str) -> Coded:
        """The same, by distinct label."""
        cells = Coded.of(self.cells(name))
        if "?" not in cells.labels:
            return cells
        return Coded(["" if label == "?" else label for label in cells.labels], cells.codes)


def _has_many_words(cells: Coded) -> bool:
    """More than slips would explain. It settles free text without a look at every cell."""
    words = (cell for cell in cells.labels if is_word(cell) and cell.lower() not in _TRUTHS)
    return any(itertools.islice(words, max(1, int(_STRAY_SHARE * len(cells))), None))
