"""A rule fitted to a run. Rules play on losses mapped onto [0, 1], where their bounds hold."""

from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.experts.rule import Hindsight, Rule, Tuning
from gtml_cli.engines.weights import from_masses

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

    def at_rate(self, eta: float) -> Learner:
        eta = min(max(eta, _SLOWEST_RATE), _FASTEST_RATE)
        return self._replace(tuning=self.tuning._replace(eta=eta))

    def regret_bound(self, past: Hindsight) -> Floats | None:
        if self.rule.regret_bound is None:
            return None
        if len(self.tuning.prior.shares) == 1:
            return np.zeros_like(past.best_loss)
        with np.errstate(over="ignore"):
            return self.rule.regret_bound(self.tuning, past)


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
    if eta is None:
        eta = rule.tuned_rate(len(prior), rounds) if rule.tuned_rate else 0.0
    return Learner(rule, Tuning(from_masses(prior), alpha=float(alpha))).at_rate(float(eta))
