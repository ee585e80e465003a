"""A matrix of finite numbers, with whatever labels came with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

ExactEntries = list[list[Fraction]]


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


def distinct_labels(labels: Sequence[str] | None, count: int) -> list[str]:
    """Labels fit to be keys: an empty one is its position, and a repeat gets its position too."""
    taken: dict[str, None] = {}
    for position, given in enumerate(labels or [""] * count, 1):
        label = given or str(position)
        while label in taken:
            label = f"{label} ({position})"
        taken[label] = None
    return list(taken)
