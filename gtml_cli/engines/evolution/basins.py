"""Where many starts end up."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.evolution.continuous import after_time, growth_rates
from gtml_cli.engines.evolution.discrete import after_generations
from gtml_cli.engines.evolution.landscape import Landscape
from gtml_cli.engines.evolution.stability import RestPoint

# Ends that differ by no more than this in any share are at one place.
RADIUS = 0.02
_BLOCK_STARTS, _BAND_CELLS = 2048, 2**22


class Basin(NamedTuple):
    state: Floats
    starts: int
    isolated: bool | None = None  # None if the place is not a known rest point


def settled_ends(
    landscape: Landscape, starts: Floats, duration: float, discrete: bool
) -> Iterator[Floats]:
    """The ends at which no type is still spreading, a block at a time.

    It is not enough that a population hardly moves: that is also so as it passes a saddle.
    """
    size = max(1, min(_BLOCK_STARTS, _BAND_CELLS // starts.shape[1] ** 2))
    pace = _pace(landscape, starts[:_BLOCK_STARTS], discrete)
    # Slow beside the first pace, and too slow to matter in another run as long; or else noise.
    allowed = max(min(1e-3 * pace, 0.05 / duration), 1e-7 * pace)
    for first in range(0, len(starts), size):
        block = starts[first : first + size]
        if discrete:
            ends, growth = after_generations(landscape, block, int(duration))
        else:
            ends, growth = after_time(landscape, block, duration)
        yield ends[growth.max(axis=1) <= allowed]


def basins(ends: Floats, rest_points: list[RestPoint]) -> list[Basin]:
    """The largest first. Ends beside a rest point that repels are left out: they will move on."""
    found = []
    if points := [point for point in rest_points if point.isolated]:
        nearest, least = np.zeros(len(ends), int), np.full(len(ends), np.inf)
        for number, point in enumerate(points):
            distances = np.abs(ends - point.state).max(axis=1)
            nearest[distances < least] = number
            least = np.minimum(least, distances)
        counts = np.bincount(nearest[least <= RADIUS], minlength=len(points)).tolist()
        found += [
            Basin(point.state, count, True)
            for point, count in zip(points, counts, strict=True)
            if count and point.stability not in ("unstable", "saddle")
        ]
        ends = ends[least > RADIUS]
    for point in reversed(rest_points):
        if point.nash and point.corners is not None and len(ends):
            directions = point.corners.astype(float) - point.state
            offsets = ends - point.state
            across = offsets - offsets @ np.linalg.pinv(directions, rtol=1e-9) @ directions
            is_on = np.abs(across).max(axis=1) <= RADIUS
            found += [Basin(point.state, int(is_on.sum()), False)] * bool(is_on.any())
            ends = ends[~is_on]
    while len(ends):
        is_near = np.abs(ends - ends[0]).max(axis=1) <= RADIUS
        found.append(Basin(ends[is_near].mean(axis=0), int(is_near.sum())))
        ends = ends[~is_near]
    return sorted(found, key=lambda basin: -basin.starts)


def _pace(landscape: Landscape, starts: Floats, discrete: bool) -> float:
    """How fast the quickest type of a typical start grows."""
    growth = (
        after_generations(landscape, starts, 1)[1] if discrete else growth_rates(landscape, starts)
    )
    return float(np.median(growth.max(axis=1)))
