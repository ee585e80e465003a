"""A game as a linear program for HiGHS, which is best on small games and on sparse ones."""

from typing import Any, NamedTuple

import numpy as np
lazy import highspy

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.games.bounds import Strategies

_OPTIONS = {
    "output_flag": False,
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}
_BY_COLUMN = _MINIMISE = 1


class Nonzeros(NamedTuple):
    """A matrix's entries that are not 0, row after row."""

    shape: tuple[int, ...]
    rows: Indices
    columns: Indices
    values: Floats

    @staticmethod
    def of(matrix: Floats) -> Nonzeros:
        places = np.flatnonzero(matrix != 0)
        rows, columns = np.divmod(places, matrix.shape[1])
        return Nonzeros(matrix.shape, rows, columns, matrix[rows, columns])

    def losses_against(self, strategies: Strategies) -> tuple[Floats, Floats]:
        """M q and p M."""
        row, column = strategies
        return (
            np.bincount(self.rows, self.values * column[self.columns], len(row)).astype(float),
            np.bincount(self.columns, self.values * row[self.rows], len(column)).astype(float),
        )

    def mirrored(self) -> Nonzeros:
        """The same game as the column player sees it."""
        order = np.argsort(self.columns, kind="stable")
        return Nonzeros(
            self.shape[::-1], self.columns[order], self.rows[order], -self.values[order]
        )


def solve_by_highs(game: Nonzeros, solver: str) -> Strategies | None:
    """`solver` is "simplex" or "ipx". None if HiGHS finds no answer."""
    if len(game.values) == 0:
        return None
    low, high = game.values.min(), game.values.max()
    if high < 0:
        mirrored = solve_by_highs(game.mirrored(), solver)
        return mirrored and Strategies(mirrored.column, mirrored.row)
    # HiGHS drops tiny entries. A packing has no others to compare them with, so centre them on 1.
    size = np.sqrt(max(low, 1e-20 * high)) * np.sqrt(high) if low > 0 else max(high, -low)
    game = game._replace(values=game.values / size)
    highs = highspy.Highs()
    presolve = "off" if len(game.values) > game.shape[0] * game.shape[1] / 2 else "on"
    for option, setting in {**_OPTIONS, "solver": solver, "presolve": presolve}.items():
        highs.setOptionValue(option, setting)
    (_pass_packing if low > 0 else _pass_minimax)(highs, game)
    highs.run()

    solution = highs.getSolution()
    row = np.maximum(solution.col_value[: game.shape[0]], 0.0)
    column = np.maximum(np.negative(solution.row_dual[: game.shape[1]]), 0.0)
    if not (solution.dual_valid and 0 < row.sum() < np.inf and 0 < column.sum() < np.inf):
        return None
    return Strategies(row / row.sum(), column / column.sum())


def _pass_packing(highs: Any, game: Nonzeros) -> None:
    """Maximise sum x subject to x M <= 1. It needs a positive value, and adds no dense row."""
    height, width = game.shape
    _pass(highs, game, -np.ones(height), np.zeros(height), np.full(width, -np.inf), np.ones(width))


def _pass_minimax(highs: Any, game: Nonzeros) -> None:
    """Minimise v subject to p M - v <= 0 and sum p = 1."""
    height, width = game.shape
    rows = np.concatenate([game.rows, np.arange(height), np.full(width, height)])
    columns = np.concatenate([game.columns, np.full(height, width), np.arange(width)])
    values = np.concatenate([game.values, np.ones(height), -np.ones(width)])
    order = np.argsort(rows, kind="stable")
    _pass(
        highs,
        Nonzeros((height + 1, width + 1), rows[order], columns[order], values[order]),
        costs=np.append(np.zeros(height), 1.0),
        floors=np.append(np.zeros(height), -np.inf),
        lower=np.append(np.full(width, -np.inf), 1.0),
        upper=np.append(np.zeros(width), 1.0),
    )


def _pass(
    highs: Any,
    matrix: Nonzeros,
    costs: Floats,
    floors: Floats,
    lower: Floats,
    upper: Floats,
) -> None:
    """Minimise costs . x subject to x >= floors and lower <= x matrix <= upper."""
    variables = len(costs)
    starts = np.searchsorted(matrix.rows, np.arange(variables)).astype(np.int32)
    highs.passModel(
        *(*matrix.shape, len(matrix.values), _BY_COLUMN, _MINIMISE, 0.0),
        *(costs, floors, np.full(variables, np.inf), lower, upper),
        *(starts, matrix.columns.astype(np.int32), matrix.values, np.zeros(variables, np.int32)),
    )
