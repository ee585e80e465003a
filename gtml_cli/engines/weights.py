"""The one update: multiply each weight by a factor, then normalise."""

from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, decay, largest, total
from gtml_cli.engines.compiled import compilable


class Weights(NamedTuple):
    """A distribution and its logarithm, which still tells weights apart once they underflow."""

    shares: Floats
    logs: Floats


@compilable
def reweight(log_weights: Floats, log_factors: Floats) -> tuple[Weights, float]:
    """The weights w f / Z, and ln Z.

    >>> weights, _ = reweight(np.log([0.5, 0.5]), np.log([3.0, 1.0]))
    >>> weights.shares
    array([0.75, 0.25])
    """
    logs = log_weights + log_factors
    top = largest(logs)
    shares = decay(logs, top)
    mass = total(shares)
    log_mass = np.log(mass)
    shares *= 1 / mass
    logs -= top
    logs -= log_mass
    return Weights(shares, logs), top + log_mass


@compilable
def proportional(masses: Floats) -> Weights:
    """The weights in proportion to `masses`, which are at least 0 and not all 0."""
    shares = masses / total(masses)
    return Weights(shares, np.log(shares))
