"""A game's optimum by linear programming, with the bounds that its strategies prove."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.games.bounds import Bounds, Strategies, value_bounds
from gtml_cli.engines.games.zero_sum import solve_zero_sum
from gtml_cli.errors import InputError
from gtml_cli.jobs.games import Game
from gtml_cli.specs.solve import EXACT_UNASKED

if TYPE_CHECKING:
    from gtml_cli.engines.games.exact import ExactSolution

LP_TOLERANCE = 1e-9


class Optimum(NamedTuple):
    strategies: Strategies
    bounds: Bounds  # on the loss
    exact: "ExactSolution | None" = None


def find_optimum(game: Game, tolerance: float = LP_TOLERANCE, exact: bool | None = None) -> Optimum:
    if exact:
        limits.EXACT_CELLS.enforce(game.losses.size, key=("exact",))
    wants_exact = max(game.losses.shape) <= EXACT_UNASKED if exact is None else exact
    entries = game.exact_losses() if wants_exact else None
    game.exact_entries = None  # it holds on to the whole file
    if wants_exact and entries is None:
        if exact:
            raise InputError("a cell of the matrix is irrational; leave out exact", key=("exact",))
        game.notes.append("A cell of the matrix is irrational, so the answer is not in fractions.")

    # Exact pivots are slow, so they get as good a start as floats can give.
    strategies = solve_zero_sum(game.losses, min(tolerance, LP_TOLERANCE) if entries else tolerance)
    if entries is None:
        return Optimum(strategies, value_bounds(game.losses, strategies))

    from gtml_cli.engines.games.exact import exact_bounds, solve_exactly

    solution = solve_exactly(entries, strategies)
    lower, upper = exact_bounds(entries, solution.row, solution.column)
    bounds = Bounds(float(lower), float(upper), float(upper - lower), float(np.ptp(game.losses)))
    strategies = Strategies(np.array(solution.row, float), np.array(solution.column, float))
    return Optimum(strategies, bounds, solution._replace(value=(lower + upper) / 2))
