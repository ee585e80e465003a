"""The loop of repeated play, as a generator of blocks of rounds."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices, dot, store
from gtml_cli.engines.blocks import Loop, in_blocks
from gtml_cli.engines.experts.learner import Learner
from gtml_cli.engines.experts.opponents import Opponent
from gtml_cli.engines.experts.rule import Tuning


class Rounds(NamedTuple):
    """A block of play, one row a round."""

    weights: Floats  # as played in that round
    log_weights: Floats
    losses: Floats
    replies: Indices  # the opponent's column, where it plays a single one
    mix_gaps: Floats
    # These two are one row for the whole block.
    opponent_total: Floats  # the sum of the opponent's strategies
    next_weights: Floats  # after the last update


def play(
    learner: Learner, opponent: Opponent, rounds: int, compile_after: int | None = None
) -> Iterator[Rounds]:
    rule, tuning = learner
    states = rule.init(tuning), opponent.state
    actions = len(tuning.prior.shares)

    def advance(fill: Loop, steps: range) -> Rounds:
        nonlocal states
        block = _empty_block(len(steps), actions, opponent.columns)
        states = fill(states[0], tuning, opponent.setup, states[1], block)
        return block

    loop = _loop(rule.update, rule.mix_gap, opponent.respond)
    return in_blocks(loop, advance, rounds, actions, compile_after)


def _empty_block(size: int, actions: int, columns: int) -> Rounds:
    weights, log_weights, losses = np.empty((3, size, actions))
    by_round = np.empty(size, np.intp), np.empty(size)
    return Rounds(weights, log_weights, losses, *by_round, np.zeros(columns), np.empty(actions))


@functools.cache
def _loop(
    update: Callable[..., Any], mix_gap: Callable[..., float], respond: Callable[..., Any]
) -> Callable[..., tuple[Any, Any]]:
    def fill(state: Any, tuning: Tuning, setup: Any, their_state: Any, block: Rounds) -> Any:
        for t in range(len(block.mix_gaps)):
            weights = state.weights.shares
            their_state, losses, reply = respond(setup, their_state, weights, block.opponent_total)
            block.replies[t] = reply
            store(block.weights[t], weights)
            store(block.log_weights[t], state.weights.logs)
            store(block.losses[t], losses)
            state = update(state, tuning, losses, dot(weights, losses))
            block.mix_gaps[t] = mix_gap(state)
        store(block.next_weights, state.weights.shares)
        return state, their_state

    return fill
