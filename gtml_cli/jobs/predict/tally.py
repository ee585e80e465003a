"""Runs the engine over rows, and folds each block into the totals, the checks and the records."""

from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.forecasting.combine import among_awake, combine
from gtml_cli.engines.forecasting.scores import Scoreboard, Scores, Totals, draw_labels
from gtml_cli.jobs.checks import SimplexCheck, StepCheck
from gtml_cli.jobs.predict.series import Series
from gtml_cli.jobs.predict.setup import Setup
from gtml_cli.jobs.recorder import Recorder
from gtml_cli.report import Check, Labelled, OnBlock, Steps

# What sums may lose to rounding, as a share of the total loss and of the rounds.
_ROUNDING, _ROUNDING_A_ROUND = 1e-10, 1e-14


class Tally:
    def __init__(
        self,
        setup: Setup,
        series: Series,
        state: Any,
        totals: Totals,
        on_block: OnBlock,
        is_bounded: bool = True,
    ) -> None:
        self.state, self.totals = state, totals
        self.predictions = np.zeros(len(setup.outcomes))
        self._setup, self._series, self._is_bounded = setup, series, is_bounded
        self._board = Scoreboard(setup.forecaster, totals, setup.scale)
        self._simplex, self._regret = SimplexCheck(), StepCheck("regret")
        self._rows_before = totals.rounds
        self._rounds = int(np.count_nonzero(~np.isnan(setup.outcomes))) * setup.spec.passes
        width = len(setup.names)
        self.recorder = Recorder(setup.spec.points, self._rounds, 2 * width + 5, on_block)
        self.running = Recorder(None, self._rounds, width + 3, lambda steps: None)

    def learn(self, part: slice) -> None:
        setup = self._setup
        table = setup.forecasts[part], setup.outcomes[part]
        for rows, self.state in combine(setup.forecaster, *table, self.state, setup.spec.passes):  # noqa: B020
            places = rows.places + (part.start or 0)
            if not np.isfinite(rows.paid).all():
                cure = "correct it, or keep the forecasts off 0 and 1"
                row = int(places[np.isfinite(rows.paid).argmin()])
                raise self._series.error(
                    f"every expert in play ruled out this outcome; {cure}", row
                )
            self._simplex.add(rows.weights)
            if setup.kind == "labels":
                rows.predictions[:] = draw_labels(rows, self._chances(len(places)))
            self.predictions[places] = rows.predictions
            if scores := self._board.add(rows):
                self._record(scores)

    def final_weights(self, is_awake: Any) -> Floats:
        weights = (
            self.state.weights if is_awake.all() else among_awake(self.state.weights, is_awake)
        )
        self._simplex.add(weights.shares)
        shares: Floats = weights.shares
        return shares

    def final_bound(self) -> float | None:
        return self._board.bound_now(self.state) if self._is_bounded else None

    def checks(self) -> list[Check]:
        checks = [self._simplex.result()]
        if self.totals.rounds and (bound := self.final_bound()) is not None:
            # A state may have left no new rows, and its totals must still keep the bound.
            best = self.totals.expert_losses[self.totals.has_woken].min()
            self._check_regret(*np.array([[self.totals.loss - best], [bound], [self.totals.loss]]))
            checks.insert(0, self._regret.result())
        return checks

    def _check_regret(self, regret: Floats, bound: Floats, total_loss: Floats) -> None:
        rounds = self.totals.rounds * (self._setup.kind == "probabilities")
        self._regret.add(regret, bound, _ROUNDING * total_loss + _ROUNDING_A_ROUND * rounds)

    def _chances(self, count: int) -> Floats:
        """Each row has its own place in the seed's stream, however the rows are split into runs."""
        stream = np.random.PCG64(self._setup.spec.seed).advance(self._rows_before)
        self._rows_before += count
        return np.random.Generator(stream).random(count)

    def _record(self, scores: Scores) -> None:
        setup, rows = self._setup, scores.rows
        if scores.regret_bound is not None and self._is_bounded:
            self._check_regret(scores.regret, scores.regret_bound, scores.total_loss)
        columns = {
            "round": scores.number,
            "weights": Labelled(setup.names, rows.weights),
            "losses": Labelled(setup.names, scores.expert_losses),
            "prediction": setup.shown(rows.predictions),
            "outcome": setup.shown(rows.outcomes),
            "loss": scores.loss,
            "regret": scores.regret,
        }
        self.recorder.add(Steps(dict(columns), self._rounds))  # type: ignore[arg-type]
        self.running.add(
            Steps(
                {"round": scores.number, "own": scores.total_loss, "experts": scores.expert_totals}
            )
        )
