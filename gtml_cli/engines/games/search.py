"""The best strategies that any method has offered so far, and whether they are good enough."""

import functools
import math

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.games.bounds import Strategies, exact_offset

# A few huge entries can make the range say little about the entries in play. The gap must then
# also be small beside those: within the tolerance of this many times their size.
_RANGE_OVER_STAKE = 100.0
# The share of the range below which float64 cannot be asked to go.
_FINEST_GAP = 1e-15


class Search:
    """Works on the game at unit size. The two bounds stand alone, so each keeps its own best.

    `extremes` is any array with the game's least and greatest entries, if a short one is at hand.
    """

    def __init__(self, losses: Floats, tolerance: float, extremes: Floats | None = None) -> None:
        extremes = losses if extremes is None else extremes
        low, high = float(extremes.min()), float(extremes.max())
        offset = exact_offset(low, high)
        self._shifted = losses - offset if offset else losses
        self._span, self._exponent = math.frexp(high - low)
        self.tolerance = tolerance
        self.lower, self.upper = -math.inf, math.inf
        rows, columns = losses.shape
        self.best = Strategies(np.full(rows, 1 / rows), np.full(columns, 1 / columns))

    @functools.cached_property
    def game(self) -> Floats:
        return self._to_unit(self._shifted)

    @property
    def gap(self) -> float:
        return self.upper - self.lower

    def subgame(self, rows: Indices, columns: Indices) -> Floats:
        return self._to_unit(self._shifted[rows].take(columns, axis=1))

    def offer(
        self, strategies: Strategies, products: tuple[Floats, Floats] | None = None
    ) -> tuple[Floats, Floats]:
        """Keep either strategy if it is the best yet. Returns M q and p M at unit size.

        A caller with a quicker way to those two `products` may pass them.
        """
        row, column = strategies
        products = products or (self._shifted @ column, row @ self._shifted)
        row_losses, column_losses = map(self._to_unit, products)
        if (upper := float(column_losses.max())) < self.upper:
            self.upper, self.best = upper, self.best._replace(row=row)
        if (lower := float(row_losses.min())) > self.lower:
            self.lower, self.best = lower, self.best._replace(column=column)
        return row_losses, column_losses

    def within_tolerance(self) -> bool:
        # The margin leaves room for the rounding of whoever checks the answer.
        return self.gap <= 0.99 * self.tolerance * self._span

    def done(self) -> bool:
        if not self.within_tolerance():
            return False
        needed_stake = self.gap / (self.tolerance * _RANGE_OVER_STAKE)
        if self.gap <= _FINEST_GAP or abs(self.upper) >= needed_stake:
            return True
        return bool(self.best.row @ np.abs(self.game) @ self.best.column >= needed_stake)

    def _to_unit(self, numbers: Floats) -> Floats:
        """Scaling by a power of two rounds nothing."""
        if self._exponent < -1000:  # its inverse is beyond float64
            return np.asarray(np.ldexp(numbers, -self._exponent), order="C")
        scaled: Floats = np.multiply(numbers, 2.0**-self._exponent, order="C")
        return scaled
