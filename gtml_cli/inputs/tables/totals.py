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
    scaled = values / (np.abs(values).max() or 1.0)  # so that the sum cannot overflow
    return bool((np.abs(scaled[:-1].sum(axis=0) / count - scaled[-1]) <= 0.005).all())
