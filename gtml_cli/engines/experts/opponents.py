"""Who sets the losses. Each sees the learner's weights, and games hold losses in [0, 1]."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, at_least, dot, largest, mix
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.experts.learner import Learner
from gtml_cli.engines.experts.rule import Tuning

# Replies this close to the best are ties and go to the first, however the sums were rounded.
_TIE = 1e-12
MIXED = -1

# The opponent's next state, the learner's losses, and the column played or MIXED.
Reply = tuple[Any, Floats, int]


class Opponent(NamedTuple):
    """`respond(setup, state, weights, tally)` replies, and adds its strategy to `tally`."""

    respond: Callable[[Any, Any, Floats, Floats], Reply]
    setup: Any
    state: Any
    columns: int


def best_response(game: Floats) -> Opponent:
    """Plays the column that hurts the learner's weights most."""
    rows, columns = game.shape
    error = (rows + 3) * float(np.finfo(np.float32).eps)
    screen = _Screen(np.ascontiguousarray(game.T), game.astype(np.float32, order="C"), error)
    return Opponent(_best_reply, screen, 0, columns)


def sequence(game: Floats, strategies: Floats) -> Opponent:
    """Plays the rows of `strategies` in turn, and starts again after the last."""
    script = _Script(strategies @ game.T, np.ascontiguousarray(strategies, dtype=np.float64))
    return Opponent(_next_line, script, 0, game.shape[1])


def stream(losses: Floats) -> Opponent:
    """Deals the rows of `losses`, with no game behind them."""
    script = _Script(np.ascontiguousarray(losses), np.empty((len(losses), 0)))
    return Opponent(_next_line, script, 0, 0)


def rival(game: Floats, learner: Learner) -> Opponent:
    """A second learner over the columns, who loses what the first does not."""
    setup = _Rivalry(np.ascontiguousarray(game.T), np.ascontiguousarray(1 - game), learner.tuning)
    state = learner.rule.init(learner.tuning)
    return Opponent(_learning_reply(learner.rule.update), setup, state, game.shape[1])


class _Screen(NamedTuple):
    columns: Floats
    rough_game: Floats
    rough_error: float


class _Script(NamedTuple):
    losses: Floats
    strategies: Floats


class _Rivalry(NamedTuple):
    columns: Floats
    mirrored_game: Floats
    tuning: Tuning


@compilable
def _best_reply(screen: _Screen, state: int, weights: Floats, tally: Floats) -> Reply:
    # Single precision is half the memory to read, and rules out all but the closest columns.
    # The small term keeps the weights from turning subnormal, which is slow.
    rough = mix((weights + 1e-20).astype(np.float32), screen.rough_game)
    close = at_least(rough, largest(rough) - screen.rough_error)
    choice = close[0]
    if len(close) > 1:
        harm = mix(weights, screen.columns[close].T)
        choice = close[at_least(harm, largest(harm) - _TIE)[0]]
    tally[choice] += 1
    return state, screen.columns[choice], choice


@compilable
def _next_line(script: _Script, line: int, weights: Floats, tally: Floats) -> Reply:
    tally += script.strategies[line]
    return (line + 1) % len(script.losses), script.losses[line], MIXED


@functools.cache
def _learning_reply(update: Callable[..., Any]) -> Callable[..., Reply]:
    @compilable
    def respond(setup: _Rivalry, state: Any, weights: Floats, tally: Floats) -> Reply:
        strategy = state.weights.shares
        tally += strategy
        own_losses = mix(weights, setup.mirrored_game)
        learned = update(state, setup.tuning, own_losses, dot(strategy, own_losses))
        return learned, mix(strategy, setup.columns), MIXED

    return respond
