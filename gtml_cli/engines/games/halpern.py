"""Restarted Halpern primal-dual steps in float32: a rough answer fast, and a guess at supports.

Lu and Yang, "Restarted Halpern PDHG for linear programming" (2024).
"""

import math

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.engines.games.search import Search

# A guess at the supports takes fewer steps than an answer, and only a rough answer is in reach.
_STEPS_TO_GUESS, _STEPS_TO_ANSWER = 240, 400
_FINEST_TOLERANCE = 1e-5
_STEPS_BETWEEN_LOOKS = 20


def descend(search: Search) -> Strategies:
    """Offers its iterates to `search`, and returns the last."""
    # On the simplex, row and column means act as fixed gradients. Without them the matrix has
    # a far smaller norm, which allows far longer steps.
    row_means = search.game.mean(axis=1).astype(np.float32)
    column_means = search.game.mean(axis=0).astype(np.float32)
    row_means -= row_means.mean()
    centred = search.game.astype(np.float32)
    centred -= row_means[:, None]
    centred -= column_means
    column_means -= column_means.mean()
    step = 0.95 / max(_spectral_norm(centred), 1e-6)

    rows, columns = centred.shape
    point = np.concatenate([np.full(rows, 1 / rows), np.full(columns, 1 / columns)], dtype="f")
    anchor, since_restart, first_move = point, 0, math.inf
    most_steps = _STEPS_TO_GUESS if search.tolerance < _FINEST_TOLERANCE else _STEPS_TO_ANSWER
    for count in range(1, most_steps + 1):
        p, q = point[:rows], point[rows:]
        new_p = _onto_simplex(p - step * (centred @ q + row_means))
        new_q = _onto_simplex(q + step * ((2 * new_p - p) @ centred + column_means))
        if count % _STEPS_BETWEEN_LOOKS == 0:
            latest = Strategies(_in_float64(new_p), _in_float64(new_q))
            search.offer(latest)
            if search.done():
                break
        stepped = np.concatenate([new_p, new_q])
        move = float(np.linalg.norm(stepped - point))
        since_restart += 1
        if since_restart == 1:
            first_move = move
        if move < 0.2 * first_move or since_restart > 0.36 * count + 10:
            point, anchor, since_restart = stepped, stepped, 0
        else:
            point = (since_restart * (2 * stepped - point) + anchor) / (since_restart + 1)
    return latest


def _in_float64(shares: Floats) -> Floats:
    exact = shares.astype(np.float64)
    return exact / float(exact.sum())


def _spectral_norm(matrix: Floats) -> float:
    vector: Floats = np.sin(np.arange(1, matrix.shape[1] + 1) ** 2).astype(np.float32)
    square = 0.0
    for _ in range(12):
        vector = (matrix @ vector) @ matrix
        if (square := float(np.linalg.norm(vector))) == 0:
            break
        vector /= square
    return math.sqrt(square)


def _onto_simplex(point: Floats) -> Floats:
    point = point - point.max()
    counts = np.arange(1, len(point) + 1, dtype=point.dtype)
    level = ((np.cumsum(np.sort(point)[::-1]) - 1) / counts).max()
    projected: Floats = np.maximum(point - level, 0)
    return projected
