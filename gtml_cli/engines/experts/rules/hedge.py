"""Hedge: w_i *= beta ^ l_i, with beta = exp(-eta).

Freund and Schapire, "A decision-theoretic generalization of on-line learning and an application
to boosting" (1997).
"""

import math
from typing import NamedTuple

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.experts.rule import Hindsight, Rule, Tuning
from gtml_cli.engines.weights import Weights, reweight


class State(NamedTuple):
    weights: Weights


def init(tuning: Tuning) -> State:
    return State(tuning.prior)


@compilable
def update(state: State, tuning: Tuning, losses: Floats, paid: float) -> State:
    return State(reweight(state.weights.logs, -tuning.eta * losses)[0])


def tuned_rate(actions: int, rounds: int) -> float:
    """The eta of beta = 1 / (1 + sqrt(2 ln n / T))."""
    return math.log1p(math.sqrt(2 * math.log(actions) / rounds))


def regret_bound(tuning: Tuning, past: Hindsight) -> Floats:
    """Total loss <= (eta L* + ln n) / (1 - beta)."""
    one_less_beta = -math.expm1(-tuning.eta)
    return (tuning.eta * past.best_loss + past.surprise) / one_less_beta - past.best_loss


RULE = Rule(init, update, tuned_rate, regret_bound)
