from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.engines.games.exact import fraction_text, solve_exactly
from gtml_cli.engines.games.zero_sum import solve_zero_sum


def assert_optimal(losses, solution):
    row, column = np.array(solution.row), np.array(solution.column)
    assert row.sum() == column.sum() == 1
    assert min(*row, *column) >= 0
    assert (row @ losses).max() == (losses @ column).min() == solution.value


def is_one_point(losses, value, rng):
    """Whether the optimal face has no width along a random direction."""
    direction, (height, width) = rng.normal(size=len(losses)), losses.shape
    face = {"A_ub": losses.T, "b_ub": [value] * width, "A_eq": np.ones((1, height)), "b_eq": [1]}
    return abs(linprog(direction, **face).fun + linprog(-direction, **face).fun) < 1e-7


def fractions(losses):
    return [[Fraction(entry) for entry in row] for row in losses.tolist()]


@pytest.mark.parametrize("seed", range(80))
def test_degenerate_games_from_any_start(seed):
    rng = np.random.default_rng(seed)
    losses = rng.integers(-1, 2, rng.integers(1, 7, 2))
    misleading = Strategies(*(rng.integers(0, 2, side).astype(float) for side in losses.shape))
    for guess in None, solve_zero_sum(losses), misleading:
        solution = solve_exactly(fractions(losses), guess)
        assert_optimal(losses, solution)
        assert solution.row_unique == is_one_point(losses, float(solution.value), rng)
        assert solution.column_unique == is_one_point(-losses.T, -float(solution.value), rng)


def test_sixty_a_side():
    losses = np.random.default_rng(0).integers(1000, size=(60, 60))
    assert_optimal(losses, solve_exactly(fractions(losses), solve_zero_sum(losses)))


def test_fractions_longer_than_python_prints():
    assert fraction_text(Fraction(1, 10**5000)) == "1/1" + "0" * 5000
