"""Optimal strategies in floating point. No one method wins on every game, so several take turns."""

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.engines.games.double_oracle import cheapest, grow_subgame
from gtml_cli.engines.games.halpern import descend
from gtml_cli.engines.games.interior import solve_by_interior_point
from gtml_cli.engines.games.polish import polished
from gtml_cli.engines.games.search import Search
from gtml_cli.engines.games.simplex import solve_by_simplex

_SMALL_CELLS = 2500
_SPARSE_SHARE = 0.02
_FIRST_SUBGAME = 16


def solve_zero_sum(losses: Floats, tolerance: float = 1e-9) -> Strategies:
    """Strategies whose duality gap is at most `tolerance` times the range of `losses`.

    If float64 cannot get that close, they are the best found: `value_bounds` tells.

    >>> solve_zero_sum(np.array([[4.0, 1.0], [1.0, 2.0]])).row.round(6)
    array([0.25, 0.75])
    """
    losses = np.asarray(losses, dtype=np.float64)
    if saddle := _saddle_point(losses):
        return saddle
    search = Search(losses, tolerance)
    suits_simplex = (
        losses.size <= _SMALL_CELLS or np.count_nonzero(losses) <= _SPARSE_SHARE * losses.size
    )
    first_methods = [_simplex] if suits_simplex else [_double_oracle, _guessed_supports]
    for method in [*first_methods, _interior_point]:
        if not search.done():
            method(search)
    if not (suits_simplex or search.within_tolerance()):
        _simplex(search)
    return polished(search)


def _saddle_point(losses: Floats) -> Strategies | None:
    worst, best = losses.max(axis=1), losses.min(axis=0)
    if worst.min() > best.max():
        return None
    pure = Strategies(np.zeros(len(worst)), np.zeros(len(best)))
    pure.row[worst.argmin()] = pure.column[best.argmax()] = 1
    return pure


def _simplex(search: Search) -> None:
    if strategies := solve_by_simplex(search.game):
        search.offer(strategies)


def _double_oracle(search: Search) -> None:
    game = search.game
    rows = cheapest(game.max(axis=1) + game.mean(axis=1), _FIRST_SUBGAME)
    columns = cheapest(-game.min(axis=0) - game.mean(axis=0), _FIRST_SUBGAME)
    grow_subgame(search, rows, columns, most_cells=(max(game.shape) / 4) ** 2)


def _guessed_supports(search: Search) -> None:
    rough = descend(search)
    if not search.done():
        row_losses, column_losses = search.offer(rough)
        rows, columns = _widened(rough.row, row_losses), _widened(rough.column, -column_losses)
        grow_subgame(search, rows, columns, most_cells=0.6 * search.game.size)


def _widened(strategy: Floats, costs: Floats) -> Indices:
    """The support, and a tenth as many again of the next best."""
    support = strategy > 0
    return cheapest(np.where(support, -np.inf, costs), int(1.1 * support.sum()) + _FIRST_SUBGAME)


def _interior_point(search: Search) -> None:
    search.offer(solve_by_interior_point(search.game, search.tolerance))
