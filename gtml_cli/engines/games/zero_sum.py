"""Optimal strategies in floating point. No one method wins on every game, so several take turns."""

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.engines.games.double_oracle import cheapest, grow_subgame, swap_strategies
from gtml_cli.engines.games.halpern import descend
from gtml_cli.engines.games.highs import Nonzeros, solve_by_highs
from gtml_cli.engines.games.interior import solve_by_interior_point
from gtml_cli.engines.games.polish import polished
from gtml_cli.engines.games.search import Search

_SMALL_CELLS = 2500
_SPARSE_SHARE = 0.02
_SPARE_STRATEGIES = 16


def solve_zero_sum(losses: Floats, tolerance: float = 1e-9) -> Strategies:
    """Strategies whose duality gap is at most `tolerance` times the range of `losses`.

    If float64 cannot get that close, they are the best found: `value_bounds` tells.

    >>> solve_zero_sum(np.array([[4.0, 1.0], [1.0, 2.0]])).row.round(6)
    array([0.25, 0.75])
    """
    losses = np.asarray(losses, dtype=np.float64)
    if strategies := _if_sparse(losses, tolerance):
        return strategies
    worst, best = losses.max(axis=1), losses.min(axis=0)
    if worst.min() <= best.max():
        return _saddle_point(worst, best)
    search = Search(losses, tolerance, extremes=np.array([best.min(), worst.max()]))
    is_small = losses.size <= _SMALL_CELLS
    first_methods = [_simplex] if is_small else [_double_oracle, _guessed_supports]
    for method in [*first_methods, _interior_point, _interior_point_about_value]:
        if not search.done():
            method(search)
    if not (is_small or search.within_tolerance()):
        _simplex(search)
    return polished(search)


def _if_sparse(losses: Floats, tolerance: float) -> Strategies | None:
    # A few rows tell most dense games at a glance.
    sample = losses[:: len(losses) // 8 + 1]
    if losses.size <= _SMALL_CELLS or np.count_nonzero(sample != 0) > sample.size / 4:
        return None
    nonzeros = Nonzeros.of(losses)
    if len(nonzeros.values) > _SPARSE_SHARE * losses.size:
        return None
    if strategies := _if_diagonal(nonzeros):
        return strategies
    search = Search(losses, tolerance, extremes=np.append(nonzeros.values, 0.0))
    if strategies := solve_by_highs(nonzeros, "ipx"):
        search.offer(strategies, nonzeros.losses_against(strategies))
    return strategies if search.done() else None


def _if_diagonal(game: Nonzeros) -> Strategies | None:
    """Hide and seek: one entry a row and a column, all of a sign. Weights are their inverses."""
    sizes = game.values * np.sign(game.values[:1])
    if not len(sizes) == game.shape[0] == game.shape[1] or sizes.min() <= 0:
        return None
    if np.bincount(game.rows).max() > 1 or np.bincount(game.columns).max() > 1:
        return None
    masses = sizes.min() / sizes
    shares = masses / masses.sum()
    return Strategies(shares, np.bincount(game.columns, shares).astype(float))


def _saddle_point(worst: Floats, best: Floats) -> Strategies:
    pure = Strategies(np.zeros(len(worst)), np.zeros(len(best)))
    pure.row[worst.argmin()] = pure.column[best.argmax()] = 1
    return pure


def _simplex(search: Search) -> None:
    if strategies := solve_by_highs(Nonzeros.of(search.game), "simplex"):
        search.offer(strategies)


def _double_oracle(search: Search) -> None:
    rows, columns = swap_strategies(search)
    grow_subgame(search, rows, columns, most_cells=(max(map(len, search.best)) / 6) ** 2)


def _guessed_supports(search: Search) -> None:
    rough = descend(search)
    if not search.done():
        row_losses, column_losses = search.offer(rough)
        rows, columns = _widened(rough.row, row_losses), _widened(rough.column, -column_losses)
        grow_subgame(search, rows, columns, most_cells=0.6 * search.game.size, start=rough)


def _widened(strategy: Floats, costs: Floats) -> Indices:
    """The support, and a tenth as many again of the next best."""
    support = strategy > 0
    return cheapest(np.where(support, -np.inf, costs), int(1.1 * support.sum()) + _SPARE_STRATEGIES)


def _interior_point(search: Search) -> None:
    search.offer(solve_by_interior_point(search.game, search.tolerance))


def _interior_point_about_value(search: Search) -> None:
    """Entries that crowd around a value far from 0 are told apart better without it."""
    search.offer(solve_by_interior_point(search.game - search.lower, search.tolerance))
