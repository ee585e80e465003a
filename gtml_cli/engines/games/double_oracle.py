"""Double oracle: solve a subgame, add both players' best replies to it, and repeat."""

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.engines.games.highs import Nonzeros, solve_by_highs
from gtml_cli.engines.games.interior import solve_by_interior_point
from gtml_cli.engines.games.search import Search

_REPLIES = 16
_PATIENCE = 3  # swaps in which the gap must halve
_SMALL_SUPPORT = 20
# While replies still gain much, a subgame is solved only to this share of what they gain.
_ROUGHNESS = 0.01


def swap_strategies(search: Search) -> tuple[Indices, Indices]:
    """For games with few strategies in play: the subgame drops the others, and so stays tiny.

    Returns the last subgame's rows and columns.
    """
    row_losses, column_losses = search.offer(search.best)
    rows, columns = _regional_bests(row_losses), _regional_bests(-column_losses)
    gaps = [np.inf] * _PATIENCE
    while not search.done() and search.gap < gaps[-_PATIENCE] / 2:
        gaps.append(search.gap)
        subgame = search.subgame(rows, columns)
        part = solve_by_highs(Nonzeros.of(subgame - subgame.min() + np.ptp(subgame)), "simplex")
        if part is None:
            break
        row_losses, column_losses = search.offer(_placed(search, part, rows, columns))
        if np.count_nonzero(part.row) > _SMALL_SUPPORT:
            break
        rows = _swapped(rows, part.row, row_losses)
        columns = _swapped(columns, part.column, -column_losses)
    return rows, columns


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
    while (cells := len(rows) * len(columns)) <= most_cells and budget > 0 and not search.done():
        budget -= cells
        near = start and Strategies(start.row[rows], start.column[columns])
        part = solve_by_interior_point(search.subgame(rows, columns), max(tolerance, finest), near)
        whole = _placed(search, part, rows, columns)
        row_losses, column_losses = search.offer(whole)
        rows, columns = _grown(rows, row_losses), _grown(columns, -column_losses)
        is_closed = len(rows) * len(columns) == cells
        if is_closed and tolerance <= finest:
            return
        tolerance = min(tolerance, finest if is_closed else _ROUGHNESS * search.gap)
        start = start and whole


def cheapest(costs: Floats, count: int) -> Indices:
    """The places of the `count` least costs, in no order."""
    return np.argpartition(costs, count)[:count] if count < len(costs) else np.arange(len(costs))


def _placed(search: Search, part: Strategies, rows: Indices, columns: Indices) -> Strategies:
    whole = Strategies(*map(np.zeros_like, search.best))
    whole.row[rows], whole.column[columns] = part
    return whole


def _regional_bests(costs: Floats) -> Indices:
    """The best of each stretch of strategies: in a smooth game, the very best are all alike."""
    stretch = -(-len(costs) // _REPLIES)
    padded = np.concatenate([costs, np.full(-len(costs) % stretch, np.inf)])
    places: Indices = padded.reshape(-1, stretch).argmin(axis=1)
    return places + np.arange(0, len(costs), stretch)


def _swapped(chosen: Indices, weights: Floats, costs: Floats) -> Indices:
    """Those in play, the closest of the others, and new replies."""
    in_play = weights > 0
    kept = cheapest(np.where(in_play, -np.inf, costs[chosen]), int(in_play.sum()) + _REPLIES // 2)
    return np.array(sorted({*chosen[kept], *_regional_bests(costs)}))


def _grown(chosen: Indices, costs: Floats) -> Indices:
    """`chosen`, and up to half as many again of the strategies that beat them all."""
    better = np.flatnonzero(costs < costs[chosen].min())
    added = better[cheapest(costs[better], max(_REPLIES, len(chosen) // 2))]
    return np.concatenate([chosen, added])
