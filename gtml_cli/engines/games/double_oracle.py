"""Double oracle: solve a subgame, add both players' best replies to it, and repeat."""

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.engines.games.interior import solve_by_interior_point
from gtml_cli.engines.games.search import Search

_FEWEST_ADDED = 16
# While replies still gain much, a subgame is solved only to this share of what they gain.
_ROUGHNESS = 0.01


def grow_subgame(
    search: Search,
    rows: Indices,
    columns: Indices,
    most_cells: float,
    start: Strategies | None = None,
) -> None:
    """Stops when the search is done, nothing is left to add, or the work would pass its limit.

    `start` is a near answer, which says that the subgame is close to complete.
    """
    finest = search.tolerance / 2
    tolerance = finest if start else _ROUGHNESS * search.gap
    # Many solves just under the size limit would cost more than the methods that come next.
    budget = 4 * most_cells
    while (cells := len(rows) * len(columns)) <= most_cells and budget > 0:
        budget -= cells
        near = start and Strategies(start.row[rows], start.column[columns])
        subgame = search.game.take(rows, axis=0).take(columns, axis=1)
        part = solve_by_interior_point(subgame, max(tolerance, finest), near)
        whole = Strategies(*map(np.zeros_like, search.best))
        whole.row[rows], whole.column[columns] = part
        row_losses, column_losses = search.offer(whole)
        if search.done():
            return
        rows, columns = _with_replies(rows, row_losses), _with_replies(columns, -column_losses)
        is_closed = len(rows) * len(columns) == cells
        if is_closed and tolerance <= finest:
            return
        tolerance = min(tolerance, finest if is_closed else _ROUGHNESS * search.gap)
        start = start and whole


def cheapest(costs: Floats, count: int) -> Indices:
    """The places of the `count` least costs, in no order."""
    return np.argpartition(costs, count)[:count] if count < len(costs) else np.arange(len(costs))


def _with_replies(chosen: Indices, costs: Floats) -> Indices:
    """`chosen`, and up to half as many again of the strategies that beat them all."""
    better = np.flatnonzero(costs < costs[chosen].min())
    added = better[cheapest(costs[better], max(_FEWEST_ADDED, len(chosen) // 2))]
    return np.concatenate([chosen, added])
