"""What any pair of strategies proves about a game's value."""

import math
from typing import NamedTuple

from gtml_cli.engines.arrays import Floats


class Strategies(NamedTuple):
    row: Floats
    column: Floats


class Bounds(NamedTuple):
    """lower <= the game's value <= upper, and neither player can gain more than `gap`."""

    lower: float
    upper: float
    gap: float
    span: float  # the range of the entries, which a tolerance is a share of

    @property
    def middle(self) -> float:
        return self.lower + (self.upper - self.lower) / 2

    def telling_digits(self) -> int:
        """Six significant digits, and more for a value that is large beside the entries' range."""
        extra = math.log10(max(abs(self.middle) / self.span, 1)) if self.span else 9
        return 6 + int(min(extra, 9))


def exact_offset(low: float, high: float) -> float:
    """What to subtract from entries in [low, high] so that sums keep their differences.

    Entries far from 0 lose their least, which leaves no rounding error; others are left alone.
    """
    return low if min(abs(low), abs(high)) > high - low else 0.0


def value_bounds(losses: Floats, strategies: Strategies) -> Bounds:
    """min_i (M q)_i and max_j (p M)_j.

    >>> import numpy as np
    >>> pennies = np.array([[1.0, 0.0], [0.0, 1.0]])
    >>> value_bounds(pennies, Strategies(np.array([0.75, 0.25]), np.array([0.5, 0.5])))
    Bounds(lower=0.5, upper=0.75, gap=0.25, span=1.0)
    """
    low, high = float(losses.min()), float(losses.max())
    offset = exact_offset(low, high) if high > low else low
    shifted = losses - offset if offset else losses
    lower = float((shifted @ strategies.column).min())
    upper = float((strategies.row @ shifted).max())
    lower, upper = min(lower, upper), max(lower, upper)  # rounding can cross equal bounds
    return Bounds(lower + offset, upper + offset, upper - lower, high - low)
