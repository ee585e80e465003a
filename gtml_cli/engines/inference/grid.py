"""Hypotheses as every combination of some parameters' values. The last changes fastest."""

import math
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats


class Summary(NamedTuple):
    mean: float
    mode: float
    interval: tuple[float, float]


def marginals(shares: Floats, shape: tuple[int, ...]) -> list[Floats]:
    """Each parameter's distribution, from a joint one or from a block with one a row."""
    leading, found = shares.shape[:-1], []
    for size in shape[:-1]:
        by_value = shares.reshape(*leading, size, -1)
        found.append(np.einsum("...ij->...i", by_value))
        shares = np.einsum("...ij->...j", by_value)
    return [*found, shares]


def summarise(values: Floats, marginal: Floats, credible: float) -> Summary:
    """The interval runs between the quantiles (1 - credible) / 2 and (1 + credible) / 2."""
    order = np.argsort(values)
    tail = (1 - credible) / 2
    below, above = np.cumsum(marginal[order]), np.cumsum(marginal[order[::-1]])
    low = order[np.searchsorted(below, tail * (1 - 1e-12))]
    high = order[::-1][np.searchsorted(above, tail * (1 + 1e-12), "right")]
    mean = math.fsum(values * marginal)
    return Summary(
        mean, float(values[marginal.argmax()]), (float(values[low]), float(values[high]))
    )
