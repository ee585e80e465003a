"""Totals, regret and its bound after every row, from the forecasts made and the outcomes."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtml_cli.engines.arrays import Floats, Indices, running_sums
from gtml_cli.engines.experts.learner import Scale
from gtml_cli.engines.experts.rule import Hindsight
from gtml_cli.engines.forecasting.combine import Forecaster, Rows
from gtml_cli.engines.forecasting.losses import LOG, ZERO_ONE

# Past this log loss, a forecast is too near 0 or 1 to tell its own loss.
_NEAR_CERTAIN = 8.0


@dataclass
class Totals:
    """Over the rows learned from. An asleep expert is charged the learner's loss."""

    expert_losses: Floats
    fed_losses: Floats
    has_woken: NDArray[np.bool_]
    rounds: int = 0
    loss: float = 0.0
    own_fed_loss: float = 0.0
    mistakes: int = 0  # of the labels as drawn
    # Of forecasts that are numbers.
    error_norm: float = 0.0  # the root of the sum of squares, which would overflow first
    absolute_error: float = 0.0
    relative_error: float = 0.0
    uniform_loss: float = 0.0

    @staticmethod
    def zero(experts: int) -> Totals:
        return Totals(np.zeros(experts), np.zeros(experts), np.zeros(experts, bool))


class Scores(NamedTuple):
    """The rows of a block that have an outcome."""

    rows: Rows
    number: Indices
    loss: Floats
    expert_losses: Floats
    total_loss: Floats
    expert_totals: Floats
    regret: Floats
    regret_bound: Floats | None


class Scoreboard:
    """`scale` holds every loss fed so far, for a rule whose bound is for losses in [0, 1]."""

    def __init__(self, forecaster: Forecaster, totals: Totals, scale: Scale | None = None) -> None:
        self.totals = totals
        self._forecaster, self._scale = forecaster, scale

    def add(self, rows: Rows) -> Scores | None:
        if np.isnan(rows.outcomes).any():
            known = ~np.isnan(rows.outcomes)
            rows = Rows._make(column[known] for column in rows)
        if len(rows.outcomes) == 0:
            return None
        totals = self.totals
        with np.errstate(divide="ignore", invalid="ignore"):
            loss, expert_losses, awake = self._losses(rows)
            total_loss = np.cumsum(loss) + totals.loss
            expert_totals = running_sums(expert_losses, totals.expert_losses)
            regret = total_loss - self._best(expert_totals, awake)
        number = np.arange(totals.rounds + 1, totals.rounds + len(loss) + 1)
        bound = self._add_fed(rows, number)
        with np.errstate(all="ignore"):
            self._add_errors(rows, awake)
        totals.rounds, totals.loss = int(number[-1]), float(total_loss[-1])
        totals.expert_losses = expert_totals[-1].copy()
        return Scores(rows, number, loss, expert_losses, total_loss, expert_totals, regret, bound)

    def bound_now(self, state: Any) -> float | None:
        """The bound on regret after the rows so far, given the rule's state."""
        mix_gap = np.array([self._forecaster.learner.rule.mix_gap(state)])
        bound = self._bound(self.totals.fed_losses[None], np.array([self.totals.rounds]), mix_gap)
        return None if bound is None else float(bound[0])

    def _losses(self, rows: Rows) -> tuple[Floats, Floats, NDArray[np.bool_]]:
        _, loss, gradient, _, quantile, _ = self._forecaster
        experts = loss.value(rows.forecasts, rows.outcomes[:, None], quantile)
        if loss is ZERO_ONE:
            own = np.einsum("ti,ti->t", rows.weights, experts)
        else:
            own = loss.value(rows.predictions, rows.outcomes, quantile)
        if loss is LOG and not gradient:
            own = np.where(rows.paid <= _NEAR_CERTAIN, own, rows.paid)
        asleep = np.isnan(rows.forecasts)
        if asleep.any():
            np.copyto(experts, own[:, None], where=asleep)
        return own, experts, ~asleep

    def _best(self, expert_totals: Floats, awake: NDArray[np.bool_]) -> Floats:
        """One who has yet to wake has the learner's own total, and is no rival."""
        if not self.totals.has_woken.all():
            has_woken = np.logical_or.accumulate(awake) | self.totals.has_woken
            self.totals.has_woken = has_woken[-1].copy()
            expert_totals = np.where(has_woken, expert_totals, np.inf)
        best: Floats = expert_totals[np.arange(len(awake)), expert_totals.argmin(axis=1)]
        return best

    def _add_errors(self, rows: Rows, awake: NDArray[np.bool_]) -> None:
        totals, (_, loss, _, _, quantile, _) = self.totals, self._forecaster
        errors = np.abs(rows.predictions - rows.outcomes)
        if loss is ZERO_ONE:
            totals.mistakes += int(np.count_nonzero(errors))
            return
        if (most := float(errors.max())) > 0:
            norm = most * math.sqrt(np.square(errors / most).sum())
            totals.error_norm = math.hypot(totals.error_norm, norm)
        totals.absolute_error += float(errors.sum())
        totals.relative_error += float(
            np.where(rows.outcomes, errors / abs(rows.outcomes), np.inf).sum()
        )
        means = np.einsum("ti->t", rows.forecasts) / awake.shape[1]
        if not awake.all():
            means = np.nanmean(rows.forecasts, axis=1)
        totals.uniform_loss += float(loss.value(means, rows.outcomes, quantile).sum())

    def _add_fed(self, rows: Rows, number: Indices) -> Floats | None:
        totals, before = self.totals, self.totals.fed_losses
        totals.own_fed_loss += float(rows.paid.sum())
        totals.fed_losses = before + np.einsum("ti->i", rows.fed)
        if self._forecaster.learner.rule.regret_bound is None:
            return None
        return self._bound(running_sums(rows.fed, before), number, rows.mix_gaps)

    def _bound(self, fed_totals: Floats, number: Indices, mix_gaps: Floats) -> Floats | None:
        learner, unit = self._forecaster.learner, self._forecaster.unit
        best = fed_totals.argmin(axis=1)
        best_loss = fed_totals[np.arange(len(best)), best]
        if self._scale is not None:
            low, unit = self._scale
            best_loss = (best_loss - low * number) / unit
            learner = learner.at_rate(learner.rule.to_unit_rate(learner.tuning.eta, low, unit))
        bound = learner.regret_bound(
            Hindsight(best_loss, -learner.tuning.prior.logs[best], mix_gaps)
        )
        with np.errstate(over="ignore"):
            return None if bound is None else unit * bound


def draw_labels(rows: Rows, chances: Floats) -> Floats:
    """Each row's label from an expert drawn by weight, given a uniform number a row."""
    cumulative = np.cumsum(rows.weights, axis=1)
    drawn = (cumulative > chances[:, None] * cumulative[:, -1:]).argmax(axis=1)
    labels: Floats = rows.forecasts[np.arange(len(drawn)), drawn]
    return labels
