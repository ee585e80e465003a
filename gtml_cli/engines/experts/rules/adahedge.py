"""AdaHedge: p ~ prior exp(-eta L) with eta = ln n / D.

D sums each round's mix gap: what the learner paid above -ln(p . exp(-eta l)) / eta.
De Rooij, van Erven, Grunwald and Koolen, "Follow the leader if you can, hedge if you must" (2014).
"""

import math
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, largest
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.experts.rule import Hindsight, Rule, Tuning, instant_regrets
from gtml_cli.engines.weights import Weights, reweight


class State(NamedTuple):
    weights: Weights
    regrets: Floats  # -L up to a constant, which keeps the leaders' figures small
    mix_gap: float


def init(tuning: Tuning) -> State:
    return State(tuning.prior, np.zeros_like(tuning.prior.shares), 0.0)


@compilable
def update(state: State, tuning: Tuning, losses: Floats, paid: float) -> State:
    instant = instant_regrets(losses, paid)
    log_actions = math.log(len(losses))
    if state.mix_gap > 0:
        eta = log_actions / state.mix_gap
        gap = reweight(state.weights.logs, eta * instant)[1] / eta
    else:  # the limit of the above as eta grows
        gap = largest(instant * (state.weights.shares > 0))
    regrets, gap = state.regrets + instant, state.mix_gap + max(gap, 0.0)
    if gap == 0:  # every action with a prior has lost the same, so all of them lead
        return State(state.weights, regrets, gap)
    return State(reweight(tuning.prior.logs, log_actions / gap * regrets)[0], regrets, gap)


@compilable
def mix_gap(state: State) -> float:
    return state.mix_gap


def regret_bound(tuning: Tuning, past: Hindsight) -> Floats:
    """D (1 + ln(1 / prior) / ln n): 2 D under a uniform prior."""
    factor = 1 + past.surprise / math.log(len(tuning.prior.shares))
    return np.where(np.isinf(factor), np.inf, past.mix_gap) * factor


RULE = Rule(init, update, regret_bound=regret_bound, mix_gap=mix_gap)
