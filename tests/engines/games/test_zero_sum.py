import numpy as np
import pytest
from scipy.optimize import linprog

from benchmarks.games import FAMILIES, game
from gtml_cli.engines.games import zero_sum
from gtml_cli.engines.games.bounds import value_bounds
from gtml_cli.engines.games.zero_sum import solve_zero_sum


def gap(losses, strategies):
    for side in strategies:
        assert side.min() >= 0
        assert side.sum() == pytest.approx(1, abs=1e-12)
    return (strategies.row @ losses).max() - (losses @ strategies.column).min()


@pytest.mark.parametrize("size", [40, 200])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_closes_its_gap(family, sign, size):
    losses = sign * game(family, size, seed=5)
    assert gap(losses, solve_zero_sum(losses)) <= 1e-9 * np.ptp(losses)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-4, 1e-12])
def test_the_tolerance_is_kept(tolerance):
    losses = game("uniform", 150, seed=1)
    assert gap(losses, solve_zero_sum(losses, tolerance)) <= tolerance


def test_the_value_is_scipys():
    losses = game("uniform", 80, seed=2)
    program = linprog(-np.ones(80), A_ub=losses.T, b_ub=np.ones(80))
    assert value_bounds(losses, solve_zero_sum(losses)).middle == pytest.approx(-1 / program.fun)


def test_a_sparse_game_of_both_signs():
    rng = np.random.default_rng(3)
    losses = np.diag(rng.random(300) + 0.5) - 0.2 * np.roll(np.eye(300), 1, axis=0)
    assert gap(losses, solve_zero_sum(losses)) <= 1e-9


@pytest.mark.parametrize("size", [6, 70])
@pytest.mark.parametrize("seed", range(4))
def test_the_answer_survives_shifting_scaling_permuting_and_transposing(size, seed):
    rng = np.random.default_rng(seed)
    losses = rng.integers(2**20, size=(size, size + 3)) / 2**20
    row, column = solve_zero_sum(losses)
    rows, columns = rng.permutation(size), rng.permutation(size + 3)
    for changed, expected in [
        (losses + 1e9, (row, column)),
        (losses * 1e-300, (row, column)),
        (losses * 1e300, (row, column)),
        (losses[np.ix_(rows, columns)], (row[rows], column[columns])),
        (-losses.T, (column, row)),
    ]:
        for found, wanted in zip(solve_zero_sum(changed), expected, strict=True):
            np.testing.assert_allclose(found, wanted, atol=1e-6)


@pytest.mark.parametrize("flipped", [0, 1, 80])
def test_a_shuffled_diagonal_of_either_sign_or_both(flipped):
    rng = np.random.default_rng(0)
    diagonal = rng.uniform(1, 9, 80) * np.where(np.arange(80) < flipped, -1, 1)
    losses = np.diag(diagonal)[:, rng.permutation(80)]
    assert gap(losses, solve_zero_sum(losses)) <= 1e-9


def test_a_sparse_game_over_sixteen_magnitudes_closes_relative_to_its_value():
    losses = np.kron(np.diag(np.logspace(-8, 8, 60)), [[2, 1], [1, 2]])
    value = 1.5 / (1 / np.logspace(-8, 8, 60)).sum()
    assert gap(losses, solve_zero_sum(losses)) <= 1e-6 * value


def test_a_diagonal_over_many_magnitudes_has_its_closed_form_value():
    diagonal = np.logspace(0, 9, 120)
    for base in 0, 1:  # sparse, and dense
        losses = np.diag(diagonal) + base
        value = value_bounds(losses, solve_zero_sum(losses)).middle
        assert value == pytest.approx(base + 1 / (1 / diagonal).sum(), rel=1e-5)


@pytest.mark.parametrize("size", [30, 60, 150])
def test_huge_penalties_do_not_blur_the_entries_in_play(size):
    rng = np.random.default_rng(size)
    losses = np.where(rng.random((size, size)) < 1 / size, 1e9, rng.random((size, size)))
    assert gap(losses, solve_zero_sum(losses)) <= 1e-5


def test_strategies_out_of_play_get_exactly_zero():
    losses = game("uniform", 120, seed=4)
    row, column = solve_zero_sum(losses)
    assert np.count_nonzero(row) == np.count_nonzero(column) < 90


def test_highs_is_the_last_resort(monkeypatch):
    for method in ("_double_oracle", "_guessed_supports", "_interior_point"):
        monkeypatch.setattr(zero_sum, method, lambda search: None)
    monkeypatch.setattr(zero_sum, "_interior_point_about_value", lambda search: None)
    losses = game("uniform", 60, seed=6)
    assert gap(losses, solve_zero_sum(losses)) <= 1e-9
