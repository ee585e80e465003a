"""A game as a linear program for HiGHS: best on small or sparse games."""

import highspy
import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.games.bounds import Strategies


def solve_by_simplex(game: Floats) -> Strategies | None:
    """Minimise v subject to p M <= v and sum p = 1. None if HiGHS finds no answer."""
    rows, columns = game.shape
    constraints = np.block([[game, np.ones((rows, 1))], [-np.ones((1, columns)), 0.0]])
    variable, constraint = np.nonzero(constraints)

    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = rows + 1, columns + 1
    program.col_cost_ = np.append(np.zeros(rows), 1.0)
    program.col_lower_ = np.append(np.zeros(rows), -np.inf)
    program.col_upper_ = np.full(rows + 1, np.inf)
    program.row_lower_ = np.append(np.full(columns, -np.inf), 1.0)
    program.row_upper_ = np.append(np.zeros(columns), 1.0)
    program.a_matrix_.start_ = np.searchsorted(variable, np.arange(rows + 2))
    program.a_matrix_.index_ = constraint
    program.a_matrix_.value_ = constraints[variable, constraint]

    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("primal_feasibility_tolerance", 1e-10)
    highs.setOptionValue("dual_feasibility_tolerance", 1e-10)
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.passModel(program)
    highs.run()
    solution = highs.getSolution()
    if not (solution.value_valid and solution.dual_valid):
        return None
    row = np.maximum(solution.col_value[:rows], 0.0)
    column = np.maximum(np.negative(solution.row_dual[:columns]), 0.0)
    if not (row.sum() > 0 and column.sum() > 0):
        return None
    return Strategies(row / row.sum(), column / column.sum())
