"""A rule fitted to a run. Rules play on losses mapped onto [0, 1], where their bounds hold."""

from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.experts.rule import Rule, Tuning
from gtml_cli.engines.weights import proportional

# Rates past these play as the limit does, and would turn sums of logs into NaN.
_SLOWEST_RATE, _FASTEST_RATE = 1e-300, 1e290


class Scale(NamedTuple):
    """The map from a user's losses onto [0, 1]."""

    low: float
    span: float

    def to_unit(self, losses: Floats) -> Floats:
        unit = losses - self.low
        unit /= self.span
        return unit


class Learner(NamedTuple):
    rule: Rule
    tuning: Tuning


def loss_scale(losses: Floats, rule: Rule | None = None) -> Scale:
    """The losses' least and their range. A rule with a rate takes losses in [0, 1] as they are."""
    low, high = float(losses.min()), float(losses.max())
    if rule is not None and rule.tuned_rate is not None and low >= 0 and high <= 1:
        return Scale(0.0, 1.0)
    return Scale(low, high - low) if high > low else Scale(low, 1.0)


def make_learner(
    rule: Rule, prior: Floats, rounds: int, eta: float | None = None, alpha: float = 0.0
) -> Learner:
    """`eta` is the rate for losses in [0, 1]; by default it is tuned to the rounds."""
    if eta is not None:
        eta = min(max(eta, _SLOWEST_RATE), _FASTEST_RATE)
    elif rule.tuned_rate is not None:
        eta = rule.tuned_rate(len(prior), rounds)
    with np.errstate(divide="ignore"):
        return Learner(rule, Tuning(proportional(prior), float(eta or 0), float(alpha)))
