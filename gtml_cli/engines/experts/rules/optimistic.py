"""Optimistic hedge: p ~ prior exp(-eta (L + the last loss)), so the last loss counts twice.

Rakhlin and Sridharan, "Optimization, learning, and games with predictable sequences" (2013).
"""

from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.experts.rule import Rule, Tuning
from gtml_cli.engines.weights import Weights, reweight


class State(NamedTuple):
    weights: Weights
    last_losses: Floats


def init(tuning: Tuning) -> State:
    return State(tuning.prior, np.zeros_like(tuning.prior.shares))


@compilable
def update(state: State, tuning: Tuning, losses: Floats, paid: float) -> State:
    log_factors = -tuning.eta * (2 * losses - state.last_losses)
    return State(reweight(state.weights.logs, log_factors)[0], losses.copy())


def tuned_rate(actions: int, rounds: int) -> float:
    return 0.25


RULE = Rule(init, update, tuned_rate)
