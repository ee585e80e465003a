"""A column of text as its distinct cells and a code a row, so that work is done once a label."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.integer[Any]]


class Coded(Sequence[str]):
    def __init__(self, labels: Sequence[str], codes: Codes) -> None:
        """Labels that are the same are merged."""
        self.labels, self.codes = list(labels), codes
        if len(set(labels)) < len(labels):
            places: dict[str, int] = {}
            merged = [places.setdefault(label, len(places)) for label in labels]
            self.labels, self.codes = list(places), np.array(merged, np.int32)[codes]

    @staticmethod
    def of(cells: Sequence[str]) -> Coded:
        return cells if isinstance(cells, Coded) else Coded(cells, np.arange(len(cells)))

    def without_unused(self) -> Coded:
        is_used = np.bincount(self.codes, minlength=len(self.labels)) > 0
        if is_used.all():
            return self
        labels = [label for label, used in zip(self.labels, is_used, strict=True) if used]
        return Coded(labels, (np.cumsum(is_used, dtype=np.int32) - 1)[self.codes])

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.codes, minlength=len(self.labels)).tolist()
        return dict(zip(self.labels, counts, strict=True))

    def as_array(self) -> NDArray[Any]:
        return np.array(self.labels, dtype=object)[self.codes]

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[str]:
        cells: list[str] = self.as_array().tolist()
        return iter(cells)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, slice):
            return [self.labels[code] for code in self.codes[rows].tolist()]
        return self.labels[self.codes[rows]]
