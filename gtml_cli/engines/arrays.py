"""The array types, and the few primitives that inner loops are made of.

`simd.py` gives each primitive a compiled body, so a rule that uses them is fast in both modes.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Indices = NDArray[np.intp]
type Truths = NDArray[np.bool_]
LOG_OF_NEGLIGIBLE = -690.0


def largest(values: NDArray[Any]) -> Any:
    """A number; for a block, a column with one for each row."""
    return values[values.argmax()] if values.ndim == 1 else values.max(axis=1, keepdims=True)


def smallest(values: Floats) -> Any:
    return values[values.argmin()]


def total(values: NDArray[Any]) -> Any:
    """A number; for a block, a column with one for each row."""
    return np.add.reduce(values) if values.ndim == 1 else values.sum(axis=1, keepdims=True)


def dot(left: Floats, right: Floats) -> float:
    return float(left.dot(right))


def mix(weights: Floats, rows: Floats) -> Floats:
    """The weighted sum of the rows."""
    return weights @ rows


def decay(logs: Floats) -> Floats:
    """exp, of numbers that are at most 0. A result near the least float may come out as 0."""
    if logs.size < 256 or logs.min() > LOG_OF_NEGLIGIBLE:
        return np.exp(logs)
    # exp is several times slower where it underflows, as it does for most of a sharp posterior.
    powers: Floats = np.maximum(logs, LOG_OF_NEGLIGIBLE)
    np.exp(powers, out=powers)
    powers *= logs > LOG_OF_NEGLIGIBLE
    return powers


def log(values: Floats) -> Floats:
    """Of finite numbers that are at least 0."""
    return np.log(values)


def at_least(values: NDArray[Any], floor: float) -> Indices:
    """The places of the values that reach `floor`."""
    return (values >= floor).nonzero()[0]


def store(target: NDArray[Any], values: NDArray[Any]) -> None:
    target[:] = values


def running_sums(block: Floats, start: Floats | float = 0.0) -> Floats:
    """`start` plus the cumulative sums down a block's rows.

    The block is summed from 0, so that rounding error does not grow with `start`.
    """
    if block.shape[1] < 24:
        sums = np.cumsum(block, axis=0)
        sums += start
        return sums
    if len(block) < 32:
        sums = np.empty_like(block)
        for row, into in zip(block, sums, strict=True):
            start = np.add(start, row, out=into)
        return sums
    # cumsum walks a wide block one number at a time. Whole rows go three times faster:
    # first within each run of rows, then from run to run.
    run = math.isqrt(len(block))
    sums = np.empty_like(block)
    sums[::run] = block[::run]
    for offset in range(1, run):
        rows = block[offset::run]
        np.add(sums[offset - 1 :: run][: len(rows)], rows, out=sums[offset::run])
    carried = np.cumsum(sums[run - 1 :: run], axis=0) + start
    sums[:run] += start
    for first, carry in zip(range(run, len(block), run), carried, strict=False):
        sums[first : first + run] += carry
    return sums
