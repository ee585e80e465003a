"""What a pair of strategies earns in a general-sum game, and how far it is from equilibrium."""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import NamedTuple

from flint import fmpz_mat

from gtml_cli.engines.games.equilibria import positive_integers, whole_numbers
from gtml_cli.engines.games.exact import Fractions


class Standing(NamedTuple):
    """One player's, with no rounding."""

    payoff: Fraction
    gain: Fraction  # from changing to a best response
    # If the best responses are just those played, and their square of payoffs is invertible, the
    # sign of its determinant; else 0.
    orientation: int


class Player:
    """`payoffs` has a row for each of this player's own strategies."""

    def __init__(self, payoffs: Sequence[Fractions]) -> None:
        cells, self._unit = whole_numbers([entry for row in payoffs for entry in row])
        self._payoffs = fmpz_mat(len(payoffs), len(payoffs[0]), cells)
        self._positive = positive_integers(payoffs)

    def standing(self, own: Fractions, other: Fractions) -> Standing:
        (weights, own_unit), (against, other_unit) = whole_numbers(own), whole_numbers(other)
        earnings = [*map(int, (self._payoffs * fmpz_mat(len(against), 1, against)).entries())]
        best, earned = max(earnings), sum(map(mul, weights, earnings, strict=True))
        unit = self._unit * own_unit * other_unit
        is_strict = [earning == best for earning in earnings] == [*map(bool, weights)]
        orientation = self._orientation(weights, against) if is_strict else 0
        return Standing(
            Fraction(earned, unit), Fraction(best * own_unit - earned, unit), orientation
        )

    def _orientation(self, own: list[int], other: list[int]) -> int:
        rows, columns = ([i for i, weight in enumerate(side) if weight] for side in (own, other))
        if len(rows) != len(columns):
            return 0
        determinant = fmpz_mat([[self._positive[i][j] for j in columns] for i in rows]).det()
        return int(determinant > 0) - int(determinant < 0)


def shapley_index(row: Standing, column: Standing, strategy: Fractions) -> int:
    """1 or -1 at a regular equilibrium, and else 0. If all of a game's are regular, they sum to 1.

    `strategy` is either player's.
    """
    return row.orientation * column.orientation * (1 if sum(map(bool, strategy)) % 2 else -1)
