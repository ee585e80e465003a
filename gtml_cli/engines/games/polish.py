"""Interior points leave a trace of weight on every strategy. This drops it where the gap allows."""

import contextlib
import copy
import math

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.engines.games.search import Search


def polished(search: Search) -> Strategies:
    row, column = search.best
    row_losses, column_losses = search.offer(search.best)
    # At the optimum either a strategy's weight or its slack is 0; the smaller is taken to be it.
    rows, columns = row > row_losses - search.lower, column > search.upper - column_losses
    clean = Strategies(row * rows, column * columns)
    unchanged = np.array_equal(clean.row, row) and np.array_equal(clean.column, column)
    if unchanged or not (rows.any() and columns.any()):
        return search.best

    trial = copy.copy(search)
    trial.lower, trial.upper = -math.inf, math.inf
    trial.offer(Strategies(clean.row / clean.row.sum(), clean.column / clean.column.sum()))
    if not trial.done() and rows.sum() == columns.sum():
        in_play = search.game[np.ix_(rows, columns)]
        with contextlib.suppress(np.linalg.LinAlgError):
            equalised = Strategies(np.zeros(len(row)), np.zeros(len(column)))
            equalised.row[rows] = _equaliser(in_play.T)
            equalised.column[columns] = _equaliser(in_play)
            trial.offer(equalised)
    return trial.best if trial.done() else search.best


def _equaliser(square: Floats) -> Floats:
    """The distribution over the columns that gives every row the same loss."""
    ones = np.ones((len(square), 1))
    bordered = np.block([[square, ones], [ones.T, 0.0]])
    shares: Floats = np.linalg.solve(bordered, np.append(np.zeros(len(square)), 1.0))[:-1]
    shares = np.nan_to_num(shares).clip(0, 1)
    if not shares.any():
        raise np.linalg.LinAlgError
    return shares / float(shares.sum())
