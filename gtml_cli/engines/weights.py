"""The one update: multiply each weight by a factor, then normalise."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gtml_cli.engines.arrays import Floats, decay, largest, log, total
from gtml_cli.engines.compiled import compilable


class Weights(NamedTuple):
    """A distribution and its logarithm, which still tells weights apart once they underflow."""

    shares: Floats
    logs: Floats


@compilable
def reweight(log_weights: Floats, log_factors: Floats) -> tuple[Weights, Any]:
    """The weights w f / Z, and ln Z. Outside compiled code, `log_factors` may be a block of rows.

    >>> weights, _ = reweight(np.log([0.5, 0.5]), np.log([3.0, 1.0]))
    >>> weights.shares
    array([0.75, 0.25])
    """
    logs = log_weights + log_factors
    top = largest(logs)
    logs -= top
    shares = decay(logs)
    mass = total(shares)
    log_mass = np.log(mass)
    shares *= 1 / mass
    logs -= log_mass
    return Weights(shares, logs), top + log_mass


@compilable
def proportional(masses: Floats) -> Weights:
    """The weights in proportion to `masses`, which are at least 0 and not all 0."""
    shares = masses / total(masses)
    return Weights(shares, log(shares))


def from_masses(masses: ArrayLike) -> Weights:
    """`proportional`, for use outside a loop: a mass of 0 is no cause for a warning."""
    with np.errstate(divide="ignore"):
        return proportional(np.asarray(masses, dtype=np.float64))
