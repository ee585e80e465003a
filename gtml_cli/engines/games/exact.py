"""Optimal strategies in fractions, and whether they are the only ones."""

import random
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.games.basis import Basis, Rational, Table, basis_within
from gtml_cli.engines.games.bounds import Strategies

Fractions = Sequence[Fraction]


class ExactSolution(NamedTuple):
    value: Fraction
    row: Fractions
    column: Fractions
    row_unique: bool
    column_unique: bool


def solve_exactly(losses: Sequence[Fractions], guess: Strategies | None = None) -> ExactSolution:
    """Solve a game in rationals. A good `guess` saves the pivots; a bad one costs only time.

    >>> solve_exactly([[Fraction(4), Fraction(1)], [Fraction(1), Fraction(2)]]).value
    Fraction(7, 4)
    """
    value, basis, values = _solve([_rationals(row) for row in losses], guess)
    weights = [weight if pair in basis.in_play else fmpq(0) for pair, weight in enumerate(values)]
    mass = sum(weights[: len(losses)])
    shares = [_fraction(weight / mass) for weight in weights]
    row, column = shares[: len(losses)], shares[len(losses) :]
    return ExactSolution(_fraction(value), row, column, *_uniqueness(basis, values))


def exact_bounds(
    losses: Sequence[Fractions], row: Fractions, column: Fractions
) -> tuple[Fraction, Fraction]:
    """min_i (M q)_i and max_j (p M)_j, with no rounding."""
    game = fmpq_mat([_rationals(entries) for entries in losses])
    lower = min((game * fmpq_mat([_rationals(column)]).transpose()).entries())
    upper = max((fmpq_mat([_rationals(row)]) * game).entries())
    return _fraction(lower), _fraction(upper)


def fraction_text(number: Fraction) -> str:
    """As `str` gives it, but with no limit on the digits."""
    return str(fmpq(number.numerator, number.denominator))


def _solve(losses: Table, guess: Strategies | None) -> tuple[Rational, Basis, list[Rational]]:
    """The game's value, an optimal basis, and its variables' values."""
    low, high = min(map(min, losses)), max(map(max, losses))
    # Any shift that makes the entries positive will do; this one adds no digits.
    shift = fmpq(0) if low > 0 else (high - low or 1) - low
    positive = [[entry + shift for entry in row] for row in losses] if shift else losses
    rows, columns = ([], []) if guess is None else map(_heaviest_first, guess)
    basis, values = _pivot_to_optimum(positive, basis_within(positive, rows, columns))
    mass = sum(values[pair] for pair in basis.in_play if pair < len(losses))
    return 1 / mass - shift, basis, values


def _pivot_to_optimum(losses: Table, basis: Basis) -> tuple[Basis, list[Rational]]:
    """The parametric self-dual simplex method, which starts from any basis.

    Each variable gets `level` times a positive push, so the basis is optimal at a high level. The
    level then falls to 0, with a pivot wherever a variable would turn negative. Pushes drawn at
    random leave no ties to cycle on.
    """
    values = basis.values()
    draw = random.Random(0)
    pushes = [fmpq(draw.getrandbits(48) + 2**48) for _ in values]
    while negative := [pair for pair, value in enumerate(values) if value < 0]:
        level, leaving = max((-values[pair] / pushes[pair], pair) for pair in negative)
        effects = basis.effects(leaving)
        _, blocking = min(
            ((values[pair] + level * pushes[pair]) / -effect, pair)
            for pair, effect in effects.items()
            if effect < 0
        )
        return_effects = basis.effects(blocking)
        for vector in (values, pushes):
            _exchange(vector, blocking, effects)
            _exchange(vector, leaving, return_effects)
            vector[leaving], vector[blocking] = vector[blocking], vector[leaving]
        basis = Basis(losses, basis.in_play ^ {leaving, blocking})
    return basis, values


def _exchange(vector: list[Rational], pair: int, effects: dict[int, Rational]) -> None:
    """Raise a variable with these effects until the pair's is 0, and put it in that place."""
    rise = -vector[pair] / effects[pair]
    for other, effect in effects.items():
        vector[other] += rise * effect
    vector[pair] = rise


def _uniqueness(basis: Basis, values: list[Rational]) -> tuple[bool, bool]:
    """Whether the row player's optimum, and the column player's, is the only one.

    A basic variable at 0 lets the other player move at no cost. Where both have some, each one's
    moves may push the other's zeros negative: that is a game, whose value says who is blocked.
    """
    zeros = [pair for pair, value in enumerate(values) if value == 0]
    column_moves = [pair for pair in zeros if basis.is_row_players(pair)]
    row_moves = [pair for pair in zeros if not basis.is_row_players(pair)]
    if not (row_moves and column_moves):
        return not row_moves, not column_moves
    effects = map(basis.effects, column_moves)
    value = _solve([[-effect[pair] for pair in row_moves] for effect in effects], None)[0]
    return value < 0, value > 0


def _heaviest_first(strategy: Floats) -> list[int]:
    order: list[int] = np.argsort(-strategy, kind="stable").tolist()
    return order[: np.count_nonzero(strategy)]


def _rationals(numbers: Fractions) -> list[Rational]:
    return [fmpq(number.numerator, number.denominator) for number in numbers]


def _fraction(number: Rational) -> Fraction:
    return Fraction(int(number.p), int(number.q))
