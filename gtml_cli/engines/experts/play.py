"""The loop of repeated play, as a generator of blocks of rounds."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices, dot, store
from gtml_cli.engines.compiled import ahead_of_time, compile_loop
from gtml_cli.engines.experts.learner import Learner
from gtml_cli.engines.experts.opponents import Opponent
from gtml_cli.engines.experts.rule import Tuning

# A block's arrays stay in cache, yet it is long enough to hide the cost of handing it over.
_BLOCK_CELLS = 2**17
_BLOCK_ROUNDS = 2**13
# Loading compiled code takes as long as about this many rounds of plain Python.
COMPILE_FROM_ROUNDS = 40_000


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
    """Play `rounds` rounds, in compiled code once `compile_after` of them are done.

    By default a long run is compiled from its start and a short one never.
    """
    if compile_after is None:
        compile_after = 0 if rounds >= COMPILE_FROM_ROUNDS else rounds
    blocks = _blocks(learner, opponent, rounds, compile_after)
    return blocks if compile_after >= rounds else ahead_of_time(blocks)


def _blocks(
    learner: Learner, opponent: Opponent, rounds: int, compile_after: int
) -> Iterator[Rounds]:
    rule, tuning = learner
    plain_loop = _loop(rule.update, rule.mix_gap, opponent.respond)
    actions = len(tuning.prior.shares)
    longest = min(_BLOCK_ROUNDS, max(1, _BLOCK_CELLS // actions))
    with np.errstate(divide="ignore"):
        state, their_state = rule.init(tuning), opponent.state

    done = 0
    while done < rounds:
        compiled = done >= compile_after
        # Plain blocks start short, since the caller may stop early.
        size = min(longest if compiled else 64 + done // 4, longest, rounds - done)
        block = _empty_block(size, actions, opponent.columns)
        loop = compile_loop(plain_loop) if compiled else plain_loop
        with np.errstate(divide="ignore", over="ignore"):
            state, their_state = loop(state, tuning, opponent.setup, their_state, block)
        done += size
        yield block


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
