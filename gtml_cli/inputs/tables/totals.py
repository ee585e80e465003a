"""A spreadsheet's summary row, known by its name and by its numbers."""

import re

import numpy as np
from numpy.typing import NDArray

TOTAL_NAME = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)


def is_mean(name: str) -> bool:
    return name.lower() in ("mean", "average")


def sums_up(name: str, values: NDArray[np.float64]) -> bool:
    """Whether the last row is the total, or the mean, of the others, to within rounding."""
    count = len(values) - 1 if is_mean(name) else 1
    rounding = 0.005 * np.abs(values).max()
    return bool((np.abs((values[:-1] / count).sum(axis=0) - values[-1]) <= rounding).all())
