"""Double oracle: solve a subgame, add both players' best replies to it, and repeat."""

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.engines.games.interior import solve_by_interior_point
from gtml_cli.engines.games.search import Search

_FEWEST_ADDED = 16


def grow_subgame(search: Search, rows: Indices, columns: Indices, most_cells: float) -> None:
    """Stops when the search is done, nothing is left to add, or the work would pass its limit."""
    game = search.game
    # Many solves just under the size limit would cost more than the methods that come next.
    budget = 4 * most_cells
    while (cells := len(rows) * len(columns)) <= most_cells and budget > 0:
        budget -= cells
        part = solve_by_interior_point(game[np.ix_(rows, columns)], search.tolerance / 2)
        whole = Strategies(np.zeros(game.shape[0]), np.zeros(game.shape[1]))
        whole.row[rows], whole.column[columns] = part
        row_losses, column_losses = search.offer(whole)
        if search.done():
            return
        rows, columns = _with_replies(rows, row_losses), _with_replies(columns, -column_losses)
        if len(rows) * len(columns) == cells:
            return


def cheapest(costs: Floats, count: int) -> Indices:
    return np.argsort(costs, kind="stable")[:count]


def _with_replies(chosen: Indices, costs: Floats) -> Indices:
    """`chosen`, and up to half as many again of the strategies that beat them all."""
    better = np.flatnonzero(costs < costs[chosen].min())
    added = better[cheapest(costs[better], max(_FEWEST_ADDED, len(chosen) // 2))]
    return np.concatenate([chosen, added])
