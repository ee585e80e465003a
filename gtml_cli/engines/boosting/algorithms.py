"""How a rule's leaves vote, and how far that moves the example weights."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats

_LEAST_EDGE = 1e-9


class Leaves(NamedTuple):
    """A row a leaf and a column a score. Weights are shares of the whole."""

    against: Floats
    in_favour: Floats
    signs: Floats  # 0 abstains, which counts as half wrong
    error: float
    smoothing: float  # half an example's first weight


class Algorithm(NamedTuple):
    # The votes, and the alpha that they are a multiple of, if there is one.
    ballot: Callable[[Leaves], tuple[Floats, float | None]]
    by_error: bool  # whether the weak learner minimises the error, and not Z
    most_error: float = 0.5 - _LEAST_EDGE  # a rule with more has no edge
    rate: float = 1.0  # a weight's factor is exp(-rate x margin)


def _real(leaves: Leaves) -> tuple[Floats, None]:
    """Schapire and Singer's confidence-rated votes, ln((W+ + s) / (W- + s)) / 2."""
    odds = (leaves.in_favour + leaves.smoothing) / (leaves.against + leaves.smoothing)
    return np.abs(leaves.signs) * np.log(odds) / 2, None


def _discrete(leaves: Leaves) -> tuple[Floats, float]:
    """Freund and Schapire's AdaBoost: alpha = ln((1 - e) / e) / 2."""
    alpha = math.log((1 - leaves.error) / (leaves.error or leaves.smoothing)) / 2
    return alpha * leaves.signs, alpha


REAL = Algorithm(_real, by_error=False)
DISCRETE = Algorithm(_discrete, by_error=True)


def majority(edge: float) -> Algorithm:
    """One vote a rule, and the linear rule at eta = edge, where being right is a loss of 1.

    Its factors 1 - eta and 1 are in the ratio of exp(-rate) to exp(rate).
    """
    most_error = 0.5 - edge * (1 - 1e-11)
    return Algorithm(lambda leaves: (leaves.signs, 1.0), True, most_error, -math.log1p(-edge) / 2)


def majority_rounds(edge: float, epsilon: float, classes: int = 2) -> float:
    """Enough for a training error of `epsilon`; infinite if that is past counting.

    >>> majority_rounds(1 / 6, 1 / 10)
    166
    """
    rounds = 2 * (math.log(classes / 2) - math.log(epsilon)) / edge / edge
    return math.ceil(rounds) if math.isfinite(rounds) else rounds
