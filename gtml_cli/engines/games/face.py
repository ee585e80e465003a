"""The distribution of greatest entropy among those that meet linear constraints."""

from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats

_MOST_STEPS = 100
# A limit that is met but costs nothing is neared only as the root of the barrier.
_FINAL_BARRIER = 1e-26
_SETTLED = 1e-13
# Keeps the equations solvable as slacks vanish, and does not move their solution.
_DAMPING = 1e-11
_LEAST_START = 1e-6


class Summit(NamedTuple):
    shares: Floats
    prices: Floats  # the Lagrange multiplier of each limit
    logs: Floats  # of the shares, as the multipliers imply them where a share is all but 0


def climb(start: Floats, moves: Floats, limits: Floats) -> Summit:
    """Maximise the entropy of p = start + moves z subject to p limits <= 0.

    It is a primal-dual interior point method. The slacks are p and -p limits, and each has a price.
    """
    count = len(start)
    if moves.shape[1] == 0:
        return Summit(start, np.zeros(limits.shape[1]), np.log(start.clip(_FINAL_BARRIER)))
    effects = np.vstack([moves, -limits.T @ moves])
    true_slacks = np.append(start, -start @ limits)
    slacks = true_slacks.clip(_LEAST_START)
    prices = 1 / (len(slacks) * slacks)
    for _ in range(_MOST_STEPS):
        move, slack_move, price_move = _newton_step(effects, true_slacks, slacks, prices, count)
        length = _step_length(slacks, slack_move, prices, price_move)
        true_slacks = true_slacks + length * (effects @ move)
        slacks, prices = slacks + length * slack_move, prices + length * price_move
        if slacks @ prices < _FINAL_BARRIER * len(slacks) and np.abs(move).max() < _SETTLED:
            break
    return Summit(true_slacks[:count], prices[count:], np.log(slacks[:count]) - prices[:count])


def _newton_step(
    effects: Floats, true_slacks: Floats, slacks: Floats, prices: Floats, count: int
) -> tuple[Floats, Floats, Floats]:
    """Mehrotra's predictor and corrector: the changes of z, the slacks and the prices."""
    gradient, curvature = np.zeros((2, len(slacks)))
    gradient[:count] = np.log(slacks[:count])
    curvature[:count] = 1 / (slacks[:count] + _DAMPING)
    weights = 1 / (slacks / prices + _DAMPING)
    normal = effects.T @ (effects * (weights + curvature)[:, None])
    drift = true_slacks - slacks

    def direction(change: Floats) -> tuple[Floats, Floats, Floats]:
        pull = weights * (change / prices - drift)
        move = np.linalg.solve(normal, effects.T @ (prices + pull - gradient - curvature * drift))
        price_move = pull - weights * (effects @ move)
        return move, (change - slacks * price_move) / prices, price_move

    barrier = slacks @ prices / len(slacks)
    _, slack_guess, price_guess = direction(-slacks * prices)
    length = _step_length(slacks, slack_guess, prices, price_guess)
    ahead = (slacks + length * slack_guess) @ (prices + length * price_guess) / len(slacks)
    target = max(barrier * (ahead / barrier) ** 3, _FINAL_BARRIER / 10)
    return direction(target - slacks * prices - length * slack_guess * price_guess)


def _step_length(slacks: Floats, slack_move: Floats, prices: Floats, price_move: Floats) -> float:
    """Most of the way to the boundary, and at most a whole step."""
    return float(0.99 / max(0.99, -(slack_move / slacks).min(), -(price_move / prices).min()))
