import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.special import entr

from gtml_cli.engines.games.bounds import value_bounds
from gtml_cli.engines.games.max_entropy import entropy_shortfall, max_entropy


def tournament(margins):
    return np.triu(margins, 1) - np.triu(margins, 1).T


def degenerate_game(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(2, 9, 2)
    return [
        rng.integers(-1, 2, (height, width)),
        tournament(rng.integers(-1, 2, (height, height))),
        rng.integers(-2, 3, (height, 2)) @ rng.integers(-2, 3, (2, width)),
        np.column_stack([np.zeros(height), rng.normal(-0.3, 1, (height, width))]),
    ][seed % 4].astype(float)


def by_general_solver(losses):
    height, width = losses.shape
    costs = np.append(np.zeros(height), 1)
    program = linprog(
        *(costs, np.column_stack([losses.T, -np.ones(width)]), np.zeros(width), [1 - costs], [1]),
        bounds=[(0, None)] * height + [(None, None)],
    )
    optimal = {"type": "ineq", "fun": lambda p: program.fun + 1e-10 - p @ losses}
    result = minimize(
        lambda p: -entr(p).sum(),
        np.full(height, 1 / height),
        jac=lambda p: np.log(p) + 1,
        method="SLSQP",
        bounds=[(1e-14, 1)] * height,
        constraints=[optimal, {"type": "eq", "fun": lambda p: p.sum() - 1}],
        options={"ftol": 1e-13, "maxiter": 500},
    )
    return result.x


@pytest.mark.parametrize("seed", range(60))
def test_degenerate_games_agree_with_a_general_solver(seed):
    losses = degenerate_game(seed)
    strategies, multipliers = max_entropy(losses)
    assert value_bounds(losses, strategies).gap <= 1e-13 * np.ptp(losses)
    for game, strategy, proof in zip((losses, -losses.T), strategies, multipliers, strict=True):
        assert strategy == pytest.approx(by_general_solver(game), abs=1e-5)
        assert entropy_shortfall(game, strategy, proof) < 1e-8


@pytest.mark.parametrize("seed", range(10))
def test_no_multipliers_can_hide_a_shortfall(seed):
    losses = np.array([[1.0, 0], [0, 1], [0, 1]])
    multipliers = np.random.default_rng(seed).normal(size=2) * 3
    # The even split has 1.5 ln 2 nats, and this optimum ln 2.
    assert entropy_shortfall(losses, np.array([0.5, 0.5, 0]), multipliers) >= np.log(2) / 2


@pytest.mark.parametrize("size", [7, 30, 120])
def test_copies_split_a_share_and_order_does_not_matter(size):
    rng = np.random.default_rng(size)
    losses = tournament(rng.normal(size=(size, size)))
    originals = rng.permutation(np.append(np.arange(size), rng.integers(0, size, size)))
    alone = max_entropy(losses).strategies.row
    split = max_entropy(losses[np.ix_(originals, originals)]).strategies.row
    assert split == pytest.approx((alone / np.bincount(originals))[originals], abs=1e-12)


@pytest.mark.parametrize("noise", [1e-5, 1e-7, 1e-9, 1e-11, 1e-13])
@pytest.mark.parametrize("seed", range(4))
def test_near_copies_stay_optimal_and_claim_only_what_is_proved(noise, seed):
    rng = np.random.default_rng(seed)
    originals = rng.integers(0, 6, 12)
    losses = tournament(rng.normal(size=(6, 6)))[np.ix_(originals, originals)]
    losses += noise * tournament(rng.normal(size=(12, 12)))
    strategies, multipliers = max_entropy(losses)
    assert value_bounds(losses, strategies).gap <= 1e-9 * np.ptp(losses)
    if multipliers is not None:
        assert entropy_shortfall(losses, strategies.row, multipliers.row) <= 1e-6
