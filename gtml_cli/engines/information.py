"""Information measures, in nats, of one distribution or of a block with one a row.

They take logarithms, so that a result is infinite only where a weight is truly 0.
"""

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.weights import Weights

NATS_PER_UNIT = {"bits": float(np.log(2)), "nats": 1.0}


def cross_entropy(shares: Floats, log_weights: Floats) -> Floats:
    """-sum x log y, where 0 log 0 = 0."""
    with np.errstate(invalid="ignore"):
        sums = np.vecdot(shares, log_weights)
        if np.isnan(sums).any():
            sums = np.vecdot(shares, np.where(shares > 0, log_weights, 0.0))
    result: Floats = 0.0 - sums
    return result


def entropy(weights: Weights) -> Floats:
    return cross_entropy(*weights)


def kl_divergence(
    reference: Weights, log_weights: Floats, known_entropy: Floats | None = None
) -> Floats:
    """KL(reference || weights). A caller that has the reference's entropy may pass it.

    >>> certain = Weights(np.array([1.0, 0.0]), np.array([0.0, -np.inf]))
    >>> float(kl_divergence(certain, np.log([0.5, 0.5])) / np.log(2))
    1.0
    """
    own = entropy(reference) if known_entropy is None else known_entropy
    divergence: Floats = np.maximum(cross_entropy(reference.shares, log_weights) - own, 0.0)
    return divergence
