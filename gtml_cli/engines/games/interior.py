"""Mehrotra's predictor-corrector method on a dense game.

With p, q the strategies, it follows p z = q s = mu to 0, where z = M q - lower and
s = upper - p M are the slacks of the rows and the columns.
"""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.engines.games.search import Search

_MOST_STEPS = 80
_STALLED_STEPS = 6
_WARM_SPREAD = 0.01
# Damping keeps the equations solvable. It shrinks with the gap, or it would swamp the entries in
# play where those are far smaller than the range.
_DAMPING, _DAMPING_OVER_GAP = 1e-8, 0.01
_SUBSTITUTION_BLOCK = 64


class _Point(NamedTuple):
    p: Floats
    q: Floats
    z: Floats
    s: Floats
    lower: float
    upper: float


def solve_by_interior_point(
    losses: Floats, tolerance: float, near: Strategies | None = None
) -> Strategies:
    """The best strategies met on the way, whether or not they reach the tolerance."""
    if losses.shape[0] > losses.shape[1]:  # the normal equations have a row for each row
        mirrored = near and Strategies(near.column, near.row)
        column, row = solve_by_interior_point(-losses.T, tolerance, mirrored)
        return Strategies(row, column)

    search = Search(losses, tolerance)
    game, point = search.game, _first_point(search, near)
    stalled = 0
    for _ in range(_MOST_STEPS):
        if search.done() or stalled == _STALLED_STEPS:
            break
        gap = search.gap
        try:
            with np.errstate(all="raise", under="ignore"):
                point = _step(game, point, min(_DAMPING, _DAMPING_OVER_GAP * gap))
        except np.linalg.LinAlgError, FloatingPointError:
            break
        search.offer(Strategies(point.p / point.p.sum(), point.q / point.q.sum()))
        stalled = stalled + 1 if search.gap > 0.9 * gap else 0
    return search.best


def _first_point(search: Search, near: Strategies | None) -> _Point:
    """A start with room around it, in proportion to how far from optimal it is."""
    p, q = uniform = search.best
    if near is not None:
        p, q = (side + _WARM_SPREAD * even for side, even in zip(near, uniform, strict=True))
        p, q = p / p.sum(), q / q.sum()
    row_losses, column_losses = search.offer(Strategies(p, q))
    lower, upper = search.lower - search.gap, search.upper + search.gap
    return _Point(p, q, row_losses - lower, upper - column_losses, lower, upper)


def _step(game: Floats, at: _Point, damping: float) -> _Point:
    direction = _newton_solver(game, at, damping)
    pairs = len(at.p) + len(at.q)
    mu = (at.p @ at.z + at.q @ at.s) / pairs

    guess = direction(-at.p * at.z, -at.q * at.s)
    ahead = _advance(at, guess, 1.0)
    target = mu * ((ahead.p @ ahead.z + ahead.q @ ahead.s) / pairs / mu) ** 3
    move = direction(
        target - at.p * at.z - guess.p * guess.z, target - at.q * at.s - guess.q * guess.s
    )
    return _advance(at, move, 0.995)


def _advance(at: _Point, move: _Point, share: float) -> _Point:
    """Each player goes `share` of the way to the boundary, and at most a whole step."""
    row = share / max(share, -(move.p / at.p).min(), -(move.s / at.s).min())
    column = share / max(share, -(move.q / at.q).min(), -(move.z / at.z).min())
    return _Point(
        at.p + row * move.p,
        at.q + column * move.q,
        at.z + column * move.z,
        at.s + row * move.s,
        at.lower + column * move.lower,
        at.upper + row * move.upper,
    )


def _newton_solver(game: Floats, at: _Point, damping: float) -> Callable[[Floats, Floats], _Point]:
    """Factor the system once; the result maps wanted changes of p z and q s to a direction."""
    column_weights = 1 / (at.s / at.q + damping)
    solve = _normal_solver(game, column_weights, at.z / at.p + damping)

    # The two bounds border the normal equations, one for each simplex constraint.
    border = np.column_stack([game @ column_weights, np.ones(len(at.p))])
    solved_border = solve(border)
    corner = border.T @ solved_border
    corner[0, 0] -= column_weights.sum()
    row_residual = at.lower + at.z - game @ at.q
    column_residual = at.upper - at.s - at.p @ game

    def direction(row_change: Floats, column_change: Floats) -> _Point:
        column_side = column_weights * (column_residual - column_change / at.q)
        free = solve(row_residual + row_change / at.p + game @ column_side)
        sums = np.array([1 - at.q.sum() + column_side.sum(), 1 - at.p.sum()])
        upper, lower = bounds = np.linalg.solve(corner, sums - free @ border)
        p = free + solved_border @ bounds
        q = column_weights * (p @ game - upper) - column_side
        z, s = (row_change - at.z * p) / at.p, (column_change - at.s * q) / at.q
        return _Point(p, q, z, s, lower, upper)

    return direction


def _normal_solver(game: Floats, weights: Floats, diagonal: Floats) -> Callable[[Floats], Floats]:
    """Solves (M diag(weights) M' + diag(diagonal)) x = b."""
    scaled = game * np.sqrt(weights)
    normal = scaled @ scaled.T
    del scaled
    # The relative term covers the rounding of the product, which could make it indefinite.
    np.fill_diagonal(normal, normal.diagonal() * (1 + 1e-14) + diagonal)
    if len(normal) > _SUBSTITUTION_BLOCK:
        with contextlib.suppress(np.linalg.LinAlgError):
            return _substitution(np.linalg.cholesky(normal.T))
    return lambda side: np.linalg.solve(normal, side)


def _substitution(factor: Floats) -> Callable[[Floats], Floats]:
    """Solves L L' x = b, a block at a time.

    numpy has no triangular solve, and scipy's costs more to import than most games take to solve.
    """
    starts = range(0, len(factor), _SUBSTITUTION_BLOCK)
    blocks = [slice(start, start + _SUBSTITUTION_BLOCK) for start in starts]
    inverses = [np.linalg.inv(factor[block, block]) for block in blocks]

    def solve(side: Floats) -> Floats:
        x = side.copy()
        for block, inverse in zip(blocks, inverses, strict=True):
            x[block] = inverse @ (x[block] - factor[block, : block.start] @ x[: block.start])
        for block, inverse in zip(blocks[::-1], inverses[::-1], strict=True):
            x[block] = inverse.T @ (x[block] - factor[block.stop :, block].T @ x[block.stop :])
        return x

    return solve
