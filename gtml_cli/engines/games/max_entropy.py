"""Each player's optimal strategy of greatest entropy, with multipliers that prove it.

An interior point ends inside the set of optima, so it tells which strategies any optimum plays.
Against those of the other player an optimum earns just the value, and against the rest no worse.
Entropy is then maximised under these equations and limits.
"""

import contextlib
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.games.bounds import Strategies, value_bounds
from gtml_cli.engines.games.face import climb
from gtml_cli.engines.games.interior import solve_by_interior_point
from gtml_cli.engines.games.zero_sum import solve_zero_sum
from gtml_cli.engines.information import entropy
from gtml_cli.engines.weights import from_masses, reweight

type _Mask = NDArray[np.bool_]
ENTROPY_TOLERANCE = 1e-6  # in nats
# These four are shares of the matrix's range.
_ROUNDING = 2e-16
_CENTRE_GAP = 1e-13
_CLEAN_GAP = 1e-14
_TIED = 1e-12
# A strategy is in play if its weight is above its slack. Near a tie, other odds may do better.
_ODDS = (1.0, 1e2, 1e-2, 1e4, 1e-4, 1e6, 1e-6, 1e9, 1e-9)
# The proof leaves each strategy that is out of play at most this much weight, as a log.
_LOG_OF_NONE = -25.0


class Selection(NamedTuple):
    strategies: Strategies
    # For `entropy_shortfall`: the row player's has one for each column, and the reverse.
    multipliers: Strategies | None


class _Face(NamedTuple):
    """One player's optima: those of `start + moves z` that hold the other's unplayed in check."""

    played: _Mask
    start: Floats
    moves: Floats
    inverse: Floats  # from the logs of the shares to the multipliers of the equations

    def spread(self, shares: Floats) -> Floats:
        strategy = np.zeros(len(self.played))
        strategy[self.played] = shares.clip(0)
        return strategy / float(strategy.sum())


def max_entropy(losses: Floats, tolerance: float = 1e-9) -> Selection:
    """The optimal strategies of greatest entropy. In a fair tournament the two are the same.

    Where near ties blur the set of optima, they are still optimal but come without multipliers.

    >>> max_entropy(np.array([[1.0, 0.0], [0.0, 1.0], [0.0, 1.0]])).strategies.row.round(9)
    array([0.5 , 0.25, 0.25])
    """
    game, is_fair = _on_unit_range(losses), is_skew(losses)
    centre = solve_by_interior_point(game, _CENTRE_GAP)
    if is_fair:
        centre = Strategies(*[(centre.row + centre.column) / 2] * 2)
    with contextlib.suppress(np.linalg.LinAlgError, FloatingPointError):
        with np.errstate(all="raise", under="ignore"):
            strategies, multipliers = _on_faces(game, centre, is_fair)
        if (gap := value_bounds(game, strategies).gap) <= max(tolerance, _CLEAN_GAP):
            blur = max(gap, _ROUNDING) * max(side.sum() for side in multipliers)
            return Selection(strategies, multipliers if blur < ENTROPY_TOLERANCE / 2 else None)
    return Selection(_any_optimum(game, centre, is_fair, tolerance), None)


def is_skew(losses: Floats) -> bool:
    return np.array_equal(losses, -losses.T)


def entropy_shortfall(losses: Floats, row: Floats, multipliers: Floats) -> float:
    """In nats, at most how much more entropy than `row` any strategy as good as it can have.

    With u = max (row M), each p with p M <= u has H(p) <= ln sum_i exp(-((M - u) y)_i) for any
    y >= 0, by Gibbs' inequality. Here M is the game on a range of 1, and y the `multipliers`.
    """
    game = _on_unit_range(losses)
    excess = (game - (row @ game).max()) @ multipliers.clip(0)
    _, ceiling = reweight(np.zeros(len(row)), -excess)
    return float(np.maximum(ceiling - entropy(from_masses(row.clip(0))), 0.0))


def _on_unit_range(losses: Floats) -> Floats:
    low, high = float(losses.min()), float(losses.max())
    return (losses - (low + (high - low) / 2)) / (high - low or 1.0)


def _on_faces(game: Floats, centre: Strategies, is_fair: bool) -> tuple[Strategies, Strategies]:
    value, rows, columns = _faces(game, centre, is_fair)
    row, row_proof = _summit(game - value, rows, columns)
    column, column_proof = (row, row_proof) if is_fair else _summit(value - game.T, columns, rows)
    return Strategies(row, column), Strategies(row_proof, column_proof)


def _any_optimum(game: Floats, centre: Strategies, is_fair: bool, tolerance: float) -> Strategies:
    """The centre if it will do, since it treats copies alike."""
    for rows, columns in _supports(game, centre):
        row, column = centre.row * rows, centre.column * columns
        strategies = Strategies(row / row.sum(), column / column.sum())
        if value_bounds(game, strategies).gap < tolerance / 2:
            return strategies
    row, column = solve_zero_sum(game, tolerance / 2)
    return Strategies(row, row if is_fair else column)


def _faces(game: Floats, centre: Strategies, is_fair: bool) -> tuple[float, _Face, _Face]:
    """The value and both faces, from the choice of strategies in play that leaves the least gap."""
    found = []
    for rows, columns in _supports(game, centre):
        in_play = game[np.ix_(rows, columns)]
        p, q = (side / side.sum() for side in (centre.row[rows], centre.column[columns]))
        value = float(p @ in_play @ q)  # its error is the product of theirs
        row = _face(in_play - value, rows, p)
        column = row if is_fair else _face(value - in_play.T, columns, q)
        gap = value_bounds(game, Strategies(row.spread(row.start), column.spread(column.start))).gap
        found.append((gap, (value, row, column)))
        if gap <= _CLEAN_GAP:
            break
    return min(found, key=lambda candidate: candidate[0])[1]


def _supports(game: Floats, centre: Strategies) -> Iterator[tuple[_Mask, _Mask]]:
    row_losses, column_losses = game @ centre.column, centre.row @ game
    slacks = np.append(row_losses - row_losses.min(), column_losses.max() - column_losses)
    tried = set()
    for odds in _ODDS:
        played = np.concatenate(centre) > odds * slacks
        if played.tobytes() not in tried:
            tried.add(played.tobytes())
            yield played[: len(game)], played[len(game) :]


def _face(excess: Floats, played: _Mask, near: Floats) -> _Face:
    """The solutions of p excess = 0 and sum p = 1, starting from the one closest to `near`."""
    even = 1 / math.sqrt(len(near))
    equations = np.column_stack([excess, np.full(len(near), even)])
    left, sizes, right = np.linalg.svd(equations)
    rank = np.count_nonzero(sizes > _TIED * sizes[0])
    inverse = (right[:rank].T / sizes[:rank]) @ left[:, :rank].T
    start = near - (near @ excess) @ inverse[:-1]
    return _Face(played, start, left[:, rank:], inverse[:-1])


def _summit(excess: Floats, own: _Face, other: _Face) -> tuple[Floats, Floats]:
    """The strategy and its multipliers. `excess` is this player's losses less the value."""
    limits = excess[np.ix_(own.played, ~other.played)]
    summit = climb(own.start, own.moves, limits)
    multipliers = np.zeros(len(other.played))
    multipliers[~other.played] = summit.prices
    multipliers[other.played] = -own.inverse @ (summit.logs + limits @ summit.prices)

    # Adding an optimum of the other player's changes nothing for the strategies in play. Enough of
    # it makes every multiplier positive, and prices the other strategies out.
    reply, logs = other.spread(other.start), -excess @ multipliers
    surplus = logs[~own.played] - logs[own.played].max() - _LOG_OF_NONE
    needs, rates = np.append(-multipliers, surplus), np.append(reply, excess[~own.played] @ reply)
    amount = (needs / rates.clip(_CLEAN_GAP)).max(initial=0.0)
    return own.spread(summit.shares), multipliers + amount * reply
