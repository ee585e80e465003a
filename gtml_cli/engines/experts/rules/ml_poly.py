"""ML-Poly: p ~ max(R, 0) / (B + S), uniform while no regret is positive.

R sums each action's regrets r and S their squares. The paper has B = 1; here, as in the R package
opera, B is the largest r^2 so far. That frees the rule of the losses' scale, but the paper's
bound is not proved for it.
Gaillard, Stoltz and van Erven, "A second-order bound with excess losses" (2014).
"""

import math
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, largest
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.experts.rule import ROUNDING, Rule, Tuning, instant_regrets
from gtml_cli.engines.weights import Weights, proportional


class State(NamedTuple):
    weights: Weights
    regrets: Floats
    squares: Floats
    largest_square: float


def init(tuning: Tuning) -> State:
    zeros = np.zeros_like(tuning.prior.shares)
    return State(proportional(zeros + 1), zeros, zeros, 0.0)


@compilable
def update(state: State, tuning: Tuning, losses: Floats, paid: float) -> State:
    instant = instant_regrets(losses, paid)
    regrets, squares = state.regrets + instant, state.squares + instant * instant
    largest_square = max(state.largest_square, largest(instant * instant))
    noise = ROUNDING * math.sqrt(largest_square)
    if largest_square > 0 and largest(regrets) > noise:
        masses = regrets * (regrets > noise) / (largest_square + squares)
    else:
        masses = np.ones(len(losses))
    return State(proportional(np.abs(masses)), regrets, squares, largest_square)


RULE = Rule(init, update)
