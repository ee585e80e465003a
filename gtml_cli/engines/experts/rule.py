"""What a rule is, and the parts that several rules share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, largest, smallest
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.weights import Weights

# A difference below this share of the losses' size is rounding error, and counts as a tie.
ROUNDING = 1e-13


class Tuning(NamedTuple):
    """What stays fixed through a run."""

    prior: Weights
    eta: float = 0.0
    alpha: float = 0.0


class Hindsight(NamedTuple):
    """What a regret bound depends on after each round, for losses in [0, 1]."""

    best_loss: Floats
    surprise: Floats  # ln(1 / prior) of the best action: ln n under a uniform prior
    mix_gap: Floats


@compilable
def no_mix_gap(state: Any) -> float:
    return 0.0


def scaled_rate(eta: float, low: float, span: float) -> float:
    return eta * span


def unscaled_rate(eta: float, low: float, span: float) -> float | None:
    return eta / span


class Rule(NamedTuple):
    """A way to weigh actions by their past losses.

    A state is a NamedTuple whose `weights` are those to play next. `update` takes the state,
    the tuning, the round's losses and what the learner paid.
    """

    init: Callable[[Tuning], Any]
    update: Callable[[Any, Tuning, Floats, float], Any]
    # eta for a number of actions and rounds; None if the rule takes no rate.
    tuned_rate: Callable[[int, int], float] | None = None
    # The bound on regret; it gives None where its theorem does not apply.
    regret_bound: Callable[[Tuning, Hindsight], Floats | None] | None = None
    mix_gap: Callable[[Any], float] = no_mix_gap
    # Refuses a rate that a user states for losses from `low` to `low + span`, if it must.
    check_rate: Callable[[float, float, float], None] = lambda eta, low, span: None
    # From a rate for losses l to the one that plays alike on (l - low) / span, and back.
    to_unit_rate: Callable[[float, float, float], float] = scaled_rate
    from_unit_rate: Callable[[float, float, float], float | None] = unscaled_rate


@compilable
def instant_regrets(losses: Floats, paid: float) -> Floats:
    """paid - losses, with ties exactly 0: rules that divide by these would amplify the noise."""
    noise = ROUNDING * max(largest(losses), -smallest(losses))
    regrets: Floats = (paid - losses) * (np.abs(paid - losses) > noise)
    return regrets
