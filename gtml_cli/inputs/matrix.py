"""A matrix of finite numbers, with whatever labels came with it."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

ExactEntries = list[list[Fraction]]
# A range below this share of the entries' size keeps fewer than six digits in float64.
_BLURRED_BELOW = 1e-10


@dataclass
class Matrix:
    values: NDArray[np.float64]
    # Exact entries take time to make, so they come on demand. None if one is irrational.
    exact: Callable[[], ExactEntries] | None
    rows: Sequence[str] | None = None
    columns: Sequence[str] | None = None
    title: str | None = None
    notes: list[str] = field(default_factory=list)
    line: Callable[[int], int | None] = lambda row: None  # of a row, in its file
    column_payoffs: Matrix | None = None  # from a file that gives both players' payoffs

    def without_offset(self) -> tuple[NDArray[np.float64], float]:
        """The values less an offset, and that offset: 0 unless floats blur their differences."""
        low, high = float(self.values.min()), float(self.values.max())
        if self.exact is None or high - low >= _BLURRED_BELOW * abs(high):
            return self.values, 0.0
        # Arithmetic on fractions is slow, and readers give equal cells one object: do each once.
        cells = list(itertools.chain.from_iterable(self.exact()))
        distinct = dict(zip(map(id, cells), cells, strict=True))
        least = min(distinct.values())
        above = {identity: float(entry - least) for identity, entry in distinct.items()}
        values = np.fromiter(map(above.__getitem__, map(id, cells)), np.float64, len(cells))
        return values.reshape(self.values.shape), float(least)


def distinct_labels(labels: Sequence[str] | None, count: int) -> list[str]:
    """Labels fit to be keys: an empty one is its position, and a repeat gets its position too."""
    taken: dict[str, None] = {}
    for position, given in enumerate(labels or [""] * count, 1):
        label = given or str(position)
        while label in taken:
            label = f"{label} ({position})"
        taken[label] = None
    return list(taken)
