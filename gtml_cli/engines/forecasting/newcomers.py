"""Experts who join a run that is under way, as if they had been asleep."""

import dataclasses
from typing import Any

import numpy as np

from gtml_cli.engines.experts.learner import Learner
from gtml_cli.engines.forecasting.scores import Totals
from gtml_cli.engines.weights import reweight


def admit(learner: Learner, state: Any, totals: Totals, count: int) -> tuple[Any, Totals]:
    """The rule's state and the totals with `count` more experts, whom `learner` already has."""
    rule, tuning = learner
    totals = dataclasses.replace(
        totals,
        expert_losses=np.append(totals.expert_losses, [totals.loss] * count),
        fed_losses=np.append(totals.fed_losses, [totals.own_fed_loss] * count),
        has_woken=np.append(totals.has_woken, [False] * count),
    )
    # A sleeper has no regrets, so its part of every sum is 0.
    grown = {
        name: np.append(part, np.zeros(count))
        for name, part in state._asdict().items()
        if isinstance(part, np.ndarray)
    }
    # It gets the share that hedge would have left it, and the others keep their proportions.
    with np.errstate(divide="ignore"):
        log_factors = -tuning.eta * totals.fed_losses
        as_hedge = reweight(tuning.prior.logs, log_factors)[0].logs
        old_share = np.logaddexp.reduce(as_hedge[:-count])
        logs = np.append(state.weights.logs + old_share, as_hedge[-count:])
        state = state._replace(weights=reweight(logs, np.zeros(len(logs)))[0], **grown)
        if rule.tuned_rate is None:
            # These rules work their weights out anew each round, and a tie changes nothing else.
            state = rule.update(state, tuning, np.zeros(len(logs)), 0.0)
    return state, totals
