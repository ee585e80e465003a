"""Solving a game by multiplicative weights against best responses (Arora, Hazan and Kale)."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.blocks import COMPILE_FROM_STEPS
from gtml_cli.engines.experts.learner import make_learner
from gtml_cli.engines.experts.ledger import Ledger
from gtml_cli.engines.experts.opponents import best_response
from gtml_cli.engines.experts.play import play
from gtml_cli.engines.experts.rules import linear
from gtml_cli.engines.games.bounds import Strategies


class Closing(NamedTuple):
    """The bounds on the value after each round of a block, and the strategies at its end."""

    number: Indices
    lower: Floats
    upper: Floats
    strategies: Strategies


def round_bound(rows: int, epsilon: float) -> int:
    """The rounds within which the gap is proven to reach epsilon: 4 ln n / epsilon^2."""
    return max(1, math.ceil(Fraction(4 * math.log(rows)) / Fraction(epsilon) ** 2))


def solve_by_learning(game: Floats, epsilon: float, stop_early: bool = True) -> Iterator[Closing]:
    """For losses in [0, 1].

    The row strategy is the one whose best response hurt least, and the column strategy is the
    frequencies of the responses.
    """
    most_rounds = round_bound(len(game), epsilon)
    learner = make_learner(linear.RULE, np.ones(len(game)), most_rounds, eta=epsilon / 2)
    ledger = Ledger(learner)
    # Most runs stop far short of their bound, so only a run that proves long is compiled.
    compile_after = 0 if most_rounds > 100 * COMPILE_FROM_STEPS else COMPILE_FROM_STEPS
    least_harm, row, counts = math.inf, learner.tuning.prior.shares, np.zeros(game.shape[1])
    for block in play(learner, best_response(game), most_rounds, compile_after):
        standings = ledger.add(block)
        lower = standings.best_loss / standings.number
        upper = np.minimum(np.minimum.accumulate(standings.loss), least_harm)
        # Short of epsilon by more than the rounding of whoever checks the answer.
        closed = (upper - lower <= epsilon - 1e-11) & stop_early
        end = int(closed.argmax()) + 1 if closed.any() else len(lower)
        if upper[end - 1] < least_harm:
            least_harm, row = upper[end - 1], block.weights[standings.loss[:end].argmin()].copy()
        counts += np.bincount(block.replies[:end], minlength=len(counts))
        strategies = Strategies(row, counts / counts.sum())
        yield Closing(standings.number[:end], lower[:end], upper[:end], strategies)
        if closed.any():
            return
