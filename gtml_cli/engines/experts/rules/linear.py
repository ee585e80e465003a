"""The linear rule: w_i *= 1 - eta l_i.

Arora, Hazan and Kale, "The multiplicative weights update method" (2012).
"""

import math

from gtml_cli.engines.arrays import Floats, log
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.experts.rule import ROUNDING, Hindsight, Rule, Tuning
from gtml_cli.engines.experts.rules.hedge import State, init
from gtml_cli.engines.weights import reweight
from gtml_cli.errors import InputError

LARGEST_RATE = 0.5


@compilable
def update(state: State, tuning: Tuning, losses: Floats, paid: float) -> State:
    return State(reweight(state.weights.logs, log(1 - tuning.eta * losses))[0])


def tuned_rate(actions: int, rounds: int) -> float:
    return min(LARGEST_RATE, math.sqrt(math.log(actions) / rounds))


def regret_bound(tuning: Tuning, past: Hindsight) -> Floats | None:
    """Total loss <= (1 + eta) L* + ln n / eta, for eta <= 1/2."""
    if tuning.eta > LARGEST_RATE * (1 + ROUNDING):
        return None
    return tuning.eta * past.best_loss + past.surprise / tuning.eta


def check_rate(eta: float, low: float, span: float) -> None:
    if eta > LARGEST_RATE:
        raise InputError(f"the linear rule needs eta of at most 1/2, not {eta:g}", key=("eta",))
    if eta * (low + span) >= 1:
        raise InputError(
            f"the factor 1 - eta * loss is not positive at the loss {low + span:g}; "
            f"choose eta below {1 / (low + span):.6g}, or leave it out",
            key=("eta",),
        )


def to_unit_rate(eta: float, low: float, span: float) -> float:
    """1 - eta l = (1 - eta low) (1 - eta' u), and normalising drops the first factor."""
    return eta * span / (1 - eta * low)


def from_unit_rate(eta: float, low: float, span: float) -> float | None:
    divisor = span + eta * low
    return eta / divisor if divisor > 0 else None


RULE = Rule(
    init,
    update,
    tuned_rate,
    regret_bound,
    check_rate=check_rate,
    to_unit_rate=to_unit_rate,
    from_unit_rate=from_unit_rate,
)
