"""Information measures, in nats."""

import numpy as np

from gtml_cli.engines.arrays import Floats

NATS_PER_UNIT = {"bits": float(np.log(2)), "nats": 1.0}


def kl_divergence(reference: Floats, log_weights: Floats) -> Floats:
    """KL(reference || weights), for one distribution or for a block with one a row.

    It takes logarithms, so that it is infinite only where a weight is truly 0.

    >>> float(kl_divergence(np.array([1.0, 0.0]), np.log([0.5, 0.5])) / np.log(2))
    1.0
    """
    support = reference > 0
    shares = reference[support]
    cross_entropy = -np.einsum("...i,i", log_weights[..., support], shares)
    divergence: Floats = np.maximum(cross_entropy + shares @ np.log(shares), 0.0)
    return divergence
