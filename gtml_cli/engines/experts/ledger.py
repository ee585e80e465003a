"""Regret and its bound after every round, from the weights played and the losses dealt."""

from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices, running_sums
from gtml_cli.engines.experts.learner import Learner
from gtml_cli.engines.experts.play import Rounds
from gtml_cli.engines.experts.rule import Hindsight


class Standings(NamedTuple):
    """One entry for each round of a block."""

    number: Indices
    loss: Floats  # paid in that round alone
    best_loss: Floats
    regret: Floats
    regret_bound: Floats | None


class Ledger:
    """Running totals of a run, for losses in [0, 1]."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self.rounds = 0
        self.total_loss = 0.0
        self.action_losses = np.zeros_like(learner.tuning.prior.shares)

    def add(self, block: Rounds) -> Standings:
        paid = np.einsum("ti,ti->t", block.weights, block.losses)
        total_loss = np.cumsum(paid) + self.total_loss
        action_losses = running_sums(block.losses, self.action_losses)
        best = action_losses.argmin(axis=1)
        best_loss = action_losses[np.arange(len(paid)), best]
        numbers = np.arange(self.rounds + 1, self.rounds + len(paid) + 1)

        self.rounds += len(paid)
        self.total_loss, self.action_losses = float(total_loss[-1]), action_losses[-1].copy()
        past = Hindsight(best_loss, -self._learner.tuning.prior.logs[best], block.mix_gaps)
        bound = self._learner.regret_bound(past)
        return Standings(numbers, paid, best_loss, total_loss - best_loss, bound)
