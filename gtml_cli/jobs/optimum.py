"""A game's optimum by linear programming, with the bounds that its strategies prove."""

from typing import NamedTuple

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.games.bounds import Bounds, Strategies
from gtml_cli.engines.games.zero_sum import solve_zero_sum
from gtml_cli.errors import InputError
from gtml_cli.jobs.games import Game
from gtml_cli.specs.solve import EXACT_UNASKED
lazy from gtml_cli.engines.games.exact import ExactSolution, exact_bounds, solve_exactly

LP_TOLERANCE = 1e-9
_TINY_CELLS = 100

# NamedTuple evaluates its annotations, which would load FLINT; an alias waits.
type _Fractions = ExactSolution | None


class Optimum(NamedTuple):
    strategies: Strategies
    bounds: Bounds  # on the loss
    exact: _Fractions = None


def irrational_note(exact: bool | None) -> str:
    """Or an error, if fractions were asked for."""
    if exact:
        raise InputError("a cell of the matrix is irrational; leave out exact", key=("exact",))
    return "A cell of the matrix is irrational, so the answer is not in fractions."


def find_optimum(game: Game, tolerance: float = LP_TOLERANCE, exact: bool | None = None) -> Optimum:
    if optimum := exact_optimum(game, exact):
        return optimum
    strategies = solve_zero_sum(game.losses, tolerance)
    return Optimum(strategies, game.bounds(strategies))


def exact_optimum(game: Game, exact: bool | None) -> Optimum | None:
    """In fractions, if they are wanted and can be had."""
    if exact:
        limits.EXACT_CELLS.enforce(game.losses.size, key=("exact",))
    wants_exact = max(game.losses.shape) <= EXACT_UNASKED if exact is None else exact
    entries = game.exact_losses() if wants_exact else None
    game.exact_entries = None  # it holds on to the whole file
    if wants_exact and entries is None:
        game.notes.append(irrational_note(exact))
    if entries is None:
        return None

    # Exact pivots are slow, so all but tiny games get as good a start as floats can give.
    guess = solve_zero_sum(game.losses) if game.losses.size > _TINY_CELLS else None
    solution = solve_exactly(entries, guess)
    lower, upper = exact_bounds(entries, solution.row, solution.column)
    bounds = Bounds(float(lower), float(upper), float(upper - lower), float(np.ptp(game.losses)))
    strategies = Strategies(np.array(solution.row, float), np.array(solution.column, float))
    return Optimum(strategies, bounds, solution._replace(value=(lower + upper) / 2))
