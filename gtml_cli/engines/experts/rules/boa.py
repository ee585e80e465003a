"""Bernstein online aggregation, as the R package opera has it: p ~ prior eta exp(eta Q).

With each action's regret r: S += r^2, eta = 1 / sqrt(2.2 S), Q += r - eta r^2. An action with
S = 0 has no rate yet, and keeps its prior share.
Wintenberger, "Optimal learning with Bernstein online aggregation" (2017).
"""

from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, log, smallest, total
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.experts.rule import Rule, Tuning, instant_regrets
from gtml_cli.engines.weights import Weights, reweight


class State(NamedTuple):
    weights: Weights
    squares: Floats
    scores: Floats


def init(tuning: Tuning) -> State:
    zeros = np.zeros_like(tuning.prior.shares)
    return State(tuning.prior, zeros, zeros)


@compilable
def update(state: State, tuning: Tuning, losses: Floats, paid: float) -> State:
    instant = instant_regrets(losses, paid)
    squares = state.squares + instant * instant
    all_rated = smallest(squares) > 0
    rates = 1 / np.sqrt(2.2 * squares)
    if not all_rated:
        rates = np.where(squares > 0, rates, 0.0)
    scores = state.scores + instant - rates * instant * instant
    rated_share = 1.0 if all_rated else total(tuning.prior.shares * (squares > 0))
    if rated_share == 0:
        return State(tuning.prior, squares, scores)
    among_rated = reweight(tuning.prior.logs, log(rates) + rates * scores)[0]
    if all_rated:
        return State(among_rated, squares, scores)
    rated = squares > 0
    shares = np.where(rated, rated_share * among_rated.shares, tuning.prior.shares)
    logs = np.where(rated, np.log(rated_share) + among_rated.logs, tuning.prior.logs)
    return State(Weights(shares, logs), squares, scores)


RULE = Rule(init, update)
