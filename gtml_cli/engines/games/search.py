"""The best strategies that any method has offered so far, and whether they are good enough."""

import math

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.games.bounds import Strategies, exact_offset

# A few huge entries can make the range say little about the entries in play. The gap must then
# also be small beside those: within the tolerance of this many times their size.
_RANGE_OVER_STAKE = 100.0
# The share of the range below which float64 cannot be asked to go.
_FINEST_GAP = 1e-15


class Search:
    """Holds the game at unit size. The two bounds stand alone, so each keeps its own best."""

    def __init__(self, losses: Floats, tolerance: float) -> None:
        low, high = float(losses.min()), float(losses.max())
        self._span, exponent = math.frexp(high - low)
        self.game: Floats = np.subtract(losses, exact_offset(low, high), order="C")
        np.ldexp(self.game, -exponent, out=self.game)
        self.tolerance = tolerance
        self.lower, self.upper = -math.inf, math.inf
        rows, columns = losses.shape
        self.best = Strategies(np.full(rows, 1 / rows), np.full(columns, 1 / columns))
        self.offer(self.best)

    def offer(self, strategies: Strategies) -> tuple[Floats, Floats]:
        """Keep either strategy if it is the best yet. Returns each row's and column's loss."""
        row, column = strategies
        row_losses, column_losses = self.game @ column, row @ self.game
        if (upper := float(column_losses.max())) < self.upper:
            self.upper, self.best = upper, self.best._replace(row=row)
        if (lower := float(row_losses.min())) > self.lower:
            self.lower, self.best = lower, self.best._replace(column=column)
        return row_losses, column_losses

    def within_tolerance(self) -> bool:
        # The margin leaves room for the rounding of whoever checks the answer.
        return self.upper - self.lower <= 0.99 * self.tolerance * self._span

    def done(self) -> bool:
        if not self.within_tolerance():
            return False
        gap = self.upper - self.lower
        needed_stake = gap / (self.tolerance * _RANGE_OVER_STAKE)
        if gap <= _FINEST_GAP or abs(self.upper) >= needed_stake:
            return True
        row, column = self.best
        in_play = self.game[row > 0]
        return bool(row[row > 0] @ np.abs(in_play, out=in_play) @ column >= needed_stake)
