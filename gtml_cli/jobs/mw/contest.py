"""The two sides of `gtml mw`, set up from its spec."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.experts import opponents
from gtml_cli.engines.experts.catalog import RULE_KEYS
from gtml_cli.engines.experts.learner import Learner, Scale, loss_scale, make_learner
from gtml_cli.engines.experts.rules import rule_named
from gtml_cli.errors import InputError, counted, under
from gtml_cli.inputs.source import origin
from gtml_cli.jobs.checks import first_best
from gtml_cli.jobs.distributions import Outcomes
from gtml_cli.jobs.games import Game, labels_for, load_entries, load_game
from gtml_cli.jobs.optimum import Optimum, find_optimum
from gtml_cli.specs.mw import DEFAULT_ROUNDS, OPPONENTS, Moves, MwSpec


@dataclass
class Contest:
    title: str
    subject: str
    notes: list[str]
    actions: list[str]
    rounds: int
    scale: Scale
    learner: Learner
    opponent: opponents.Opponent
    reference: Floats  # what KL is measured from
    game: Game | None = None
    optimum: Optimum | None = None


def game_contest(spec: MwSpec) -> Contest:
    game = load_game(spec)
    moves = spec.opponent.sequence if isinstance(spec.opponent, Moves) else []
    rounds = spec.rounds or len(moves) or DEFAULT_ROUNDS
    unit_game, scale = _on_unit_scale(spec, game.losses, game.offset, rounds)
    learner = _learner(
        spec, scale, Outcomes(game.rows, "action", game.notes).prior(spec.prior), rounds
    )
    with under("opponent"):
        script = _script(spec, game)
    optimum = find_optimum(game)

    if script is not None:
        opponent = opponents.sequence(unit_game, script)
    elif spec.opponent == "minimax":
        opponent = opponents.sequence(unit_game, optimum.strategies.column[None])
    elif spec.opponent == "self":
        # The rival loses what the learner gains.
        mirrored = Scale(-scale.low - scale.span, scale.span)
        rival = _learner(spec, mirrored, np.ones(len(game.columns)), rounds)
        opponent = opponents.rival(unit_game, rival)
    else:
        opponent = opponents.best_response(unit_game)
    return Contest(
        *(game.title, game.subject, game.notes, game.rows, rounds, scale, learner, opponent),
        *(optimum.strategies.row, game, optimum),
    )


def stream_contest(spec: MwSpec) -> Contest:
    matrix = load_entries(spec, "stream")
    length, width = matrix.values.shape
    rounds = spec.rounds or length
    if rounds > length:
        message = f"the stream has only {counted(length, 'row')}; ask for no more rounds than that"
        raise InputError(message, key=("rounds",))
    losses, offset = matrix.without_offset()
    actions = labels_for("columns", spec.columns, matrix.columns, width)
    unit_losses, scale = _on_unit_scale(spec, losses[:rounds], offset, rounds)
    learner = _learner(
        spec, scale, Outcomes(actions, "action", matrix.notes).prior(spec.prior), rounds
    )
    best = np.zeros(width)
    best[first_best(unit_losses.sum(axis=0))] = 1
    subject = f"a stream of {length:,} x {width:,} losses{origin(spec.matrix)}"
    opponent = opponents.stream(unit_losses)
    return Contest(
        spec.title or "", subject, matrix.notes, actions, rounds, scale, learner, opponent, best
    )


def rates_in_user_units(spec: MwSpec, contest: Contest) -> dict[str, Any]:
    rule, tuning = contest.learner
    eta = spec.stated_rate or rule.from_unit_rate(tuning.eta, *contest.scale)
    return spec.rates(eta, RULE_KEYS[spec.rule])


def _on_unit_scale(
    spec: MwSpec, losses: Floats, offset: float, rounds: int
) -> tuple[Floats, Scale]:
    """The losses in [0, 1], and the scale that takes them back to the user's."""
    scale = loss_scale(losses, None if offset else rule_named(spec.rule))
    if (abs(scale.low + offset) + scale.span) * rounds > limits.LARGEST_NUMBER:
        message = f"the total loss could pass {limits.LARGEST_NUMBER:g}; rescale the numbers"
        raise InputError(message, key=(spec.matrix_key,))
    return scale.to_unit(losses), Scale(scale.low + offset, scale.span)


def _learner(spec: MwSpec, scale: Scale, prior: Floats, rounds: int) -> Learner:
    rule, eta = rule_named(spec.rule), spec.stated_rate
    if eta is not None:
        rule.check_rate(eta, *scale)
        eta = rule.to_unit_rate(eta, *scale)
    return make_learner(rule, prior, rounds, eta, spec.alpha)


def _script(spec: MwSpec, game: Game) -> Floats | None:
    """The opponent's strategies, a row a round, if the spec fixes them."""
    columns = Outcomes(game.columns, "column", game.notes)
    if spec.opponent in ("best-response", "minimax", "self"):
        return None
    if not isinstance(spec.opponent, Moves):
        return columns.distribution(spec.opponent, "the opponent", OPPONENTS)[None]
    limits.MATRIX_CELLS.enforce(len(spec.opponent.sequence) * max(game.losses.shape))
    strategies = []
    for place, move in enumerate(spec.opponent.sequence):
        with under("sequence", place):
            strategies.append(columns.distribution(move, "a move in the sequence"))
    return np.array(strategies)
