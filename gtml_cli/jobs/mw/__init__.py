"""`gtml mw`: repeated play by multiplicative weights."""

from typing import Any

import numpy as np

from gtml_cli.engines.experts.ledger import Ledger
from gtml_cli.engines.experts.play import Rounds, play
from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.engines.information import NATS_PER_UNIT, kl_divergence
from gtml_cli.engines.weights import from_masses
from gtml_cli.jobs.checks import SimplexCheck, StepCheck, first_best, gap_check
from gtml_cli.jobs.mw import view
from gtml_cli.jobs.mw.contest import (
    Contest,
    game_contest,
    rates_in_user_units,
    stream_contest,
)
from gtml_cli.jobs.optimum import LP_TOLERANCE
from gtml_cli.jobs.recorder import Recorder
from gtml_cli.report import Check, Labelled, OnBlock, Report, Steps
from gtml_cli.specs.mw import MwSpec

# What sums may lose to rounding in a round, as a share of the losses' range.
_ROUNDING = 1e-11


def run(spec: MwSpec, on_block: OnBlock) -> Report:
    contest = game_contest(spec) if spec.stream is None else stream_contest(spec)
    recorder = Recorder(spec.points, contest.rounds, len(contest.actions) + 5, on_block)
    tally = _Tally(contest, spec.unit)
    for block in play(contest.learner, contest.opponent, contest.rounds):
        recorder.add(tally.add(block))

    rates = rates_in_user_units(spec, contest)
    fields = {"rule": spec.rule, "rounds": contest.rounds, **rates, **tally.fields()}
    chart = recorder.for_charts()
    return Report(
        title=contest.title,
        subject=contest.subject,
        fields=fields,
        checks=tally.checks(fields, spec.opponent == "best-response"),
        notes=contest.notes + _bound_notes(spec, contest, fields["regret_bound"]),
        sections=view.sections(spec, fields, recorder.for_terminal(), chart),
        panels=view.panels(spec, chart),
        trajectory=recorder.trajectory(),
        settings={"rounds": contest.rounds, **rates},
    )


class _Tally:
    """Folds each block of play into the totals and the checks, in the user's units."""

    def __init__(self, contest: Contest, unit: str) -> None:
        self._contest, self._unit = contest, unit
        self._ledger = Ledger(contest.learner)
        self._reference = from_masses(contest.reference)
        self._simplex, self._regret = SimplexCheck(), StepCheck("regret")
        self._weight_total = np.zeros(len(contest.actions))
        self._opponent_total = np.zeros(contest.opponent.columns)

    def add(self, block: Rounds) -> Steps:
        low, span = self._contest.scale
        standings = self._ledger.add(block)
        regret, bound = span * standings.regret, None
        if standings.regret_bound is not None:
            with np.errstate(over="ignore"):
                bound = span * standings.regret_bound
            self._regret.add(regret, bound, span * _ROUNDING * standings.number)
        self._simplex.add(block.weights)
        self._weight_total += np.einsum("ti->i", block.weights)
        self._opponent_total += block.opponent_total
        self._weights = block.next_weights
        self._final_regret = float(regret[-1])
        self._final_bound = None if bound is None else float(bound[-1])
        kl = kl_divergence(self._reference, block.log_weights)
        return Steps(
            {
                "round": standings.number,
                "weights": Labelled(self._contest.actions, block.weights),
                "loss": low + span * standings.loss,
                "regret": regret,
                "regret_bound": bound,
                "kl": kl / NATS_PER_UNIT[self._unit],
            },
            self._contest.rounds,
        )

    def fields(self) -> dict[str, Any]:
        contest, ledger = self._contest, self._ledger
        low, span = contest.scale
        average = self._weight_total / contest.rounds
        fields = {
            "total_loss": low * contest.rounds + span * ledger.total_loss,
            "best_action": contest.actions[first_best(ledger.action_losses)],
            "best_loss": low * contest.rounds + span * float(ledger.action_losses.min()),
            "regret": self._final_regret,
            "regret_bound": self._final_bound,
            "weights": Labelled(contest.actions, self._weights),
            "average_strategy": Labelled(contest.actions, average),
        }
        if contest.game is None or contest.optimum is None:
            return fields | dict.fromkeys(["value", "opponent_average", "gap"])
        averages = Strategies(average, self._opponent_total / contest.rounds)
        return fields | {
            "value": contest.game.sign * contest.optimum.bounds.middle + 0.0,
            "opponent_average": Labelled(contest.game.columns, averages.column),
            "gap": contest.game.bounds(averages).gap,
        }

    def checks(self, fields: dict[str, Any], against_best_response: bool) -> list[Check]:
        contest, checks = self._contest, []
        if self._final_bound is not None:
            checks.append(self._regret.result())
        if contest.optimum is not None:
            if against_best_response and self._final_bound is not None:
                # Freund and Schapire's proof of the minimax theorem.
                bound = self._final_bound / contest.rounds
                holds = fields["gap"] <= bound + contest.scale.span * _ROUNDING
                checks.append(Check("gap of the averages", fields["gap"], bound, holds))
            value_check = gap_check(contest.optimum.bounds, LP_TOLERANCE)
            checks.append(value_check._replace(name="duality gap of the value"))
        self._simplex.add(self._weights)
        return [*checks, self._simplex.result()]


def _bound_notes(spec: MwSpec, contest: Contest, bound: float | None) -> list[str]:
    notes = []
    if bound is None and contest.learner.rule.regret_bound is not None:
        notes.append("No regret bound is proved at this rate for losses of this range; lower eta.")
    if contest.optimum and contest.optimum.exact and not contest.optimum.exact.row_unique:
        notes.append("The minimax strategy is not unique, so KL is measured from one of many.")
    return notes
