"""Head-to-head results as a game, and Bradley and Terry's model for the pairs that never met.

`points[i, j]` is what i took from its matches with j: 1 for a win and 1/2 for a tie.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtml_cli.engines.arrays import Floats, Indices

type _Mask = NDArray[np.bool_]
_MOST_STEPS = 200
_SETTLED = 1e-13
_LONGEST_STEP = 2.0


class Fit(NamedTuple):
    """i beats j with odds exp(strengths[i] - strengths[j])."""

    strengths: Floats
    added_ties: int  # for each player, with an imagined one of strength 0

    def margins(self) -> Floats:
        """Expected wins less losses, a match."""
        margins: Floats = np.tanh(np.subtract.outer(self.strengths, self.strengths) / 2)
        return (margins - margins.T) / 2

    def surprises(self, points: Floats) -> Floats:
        """Each player's points less those expected. The likeliest strengths make them all 0."""
        actual, expected = points - points.T, (points + points.T) * self.margins()
        imagined = self.added_ties * np.tanh(self.strengths / 2)
        surprises: Floats = ((actual - expected).sum(axis=1) - imagined) / 2
        return surprises


def tally(first: Indices, second: Indices, outcomes: Indices, players: int) -> Floats:
    """The points. An outcome is the first player's: 0 for a loss, 1 for a tie and 2 for a win."""
    cells = (first.astype(np.intp) * players + second) * 3 + outcomes
    counts = np.bincount(cells, minlength=3 * players**2).reshape(players, players, 3)
    points: Floats = counts @ [0, 0.5, 1] + (counts @ [1, 0.5, 0]).T
    return points


def margins(points: Floats) -> Floats:
    """Wins less losses, a match; 0 for a pair that never met."""
    leads: Floats = (points - points.T) / (points + points.T).clip(1)
    return leads


def groups(points: Floats) -> list[Indices]:
    """The sets of players that chains of matches link."""
    met, left = points + points.T > 0, np.ones(len(points), bool)
    found = []
    while left.any():
        group = _reached(met, int(left.argmax()))
        found.append(np.flatnonzero(group))
        left &= ~group
    return found


def fit_strengths(points: Floats) -> Fit:
    """The likeliest strengths of one group of players, by Newton's method.

    They are infinite if some players never dropped a point to the rest, so then ties are added.

    >>> np.exp(np.diff(fit_strengths(np.array([[0.0, 1.0], [3.0, 0.0]])).strengths)).round(9)
    array([3.])
    """
    is_finite = _reached(points > 0, 0).all() and _reached(points.T > 0, 0).all()
    fit = Fit(np.zeros(len(points)), 0 if is_finite else 1)
    played = (points + points.T).sum(axis=1)
    for _ in range(_MOST_STEPS):
        surprises = fit.surprises(points)
        if np.abs(surprises / played).max() < _SETTLED:
            break
        step = np.linalg.solve(_curvature(fit, points), surprises)
        # The curvature holds only while the odds of each pair that met change little.
        change = np.abs(np.subtract.outer(step, step))[points > 0].max()
        fit = fit._replace(strengths=fit.strengths + step / max(1.0, change / _LONGEST_STEP))
    return fit


def _curvature(fit: Fit, points: Floats) -> Floats:
    variances = (points + points.T) * (1 - fit.margins() ** 2) / 4
    anchors = fit.added_ties * (1 - np.tanh(fit.strengths / 2) ** 2) / 4
    # With no imagined player only differences matter, and the constant keeps the mean at 0.
    curvature: Floats = np.diag(variances.sum(axis=1) + anchors) - variances
    return curvature if fit.added_ties else curvature + 1 / len(points)


def _reached(links: _Mask, start: int) -> _Mask:
    newest: _Mask = np.arange(len(links)) == start
    reached = newest
    while newest.any():
        newest = links[newest].any(axis=0) & ~reached
        reached = reached | newest
    return reached
