"""The phase portrait: a triangle for three types, or a square for two populations of two."""

import contextlib
import math

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.evolution.continuous import flow, growth_rates
from gtml_cli.engines.evolution.discrete import generations
from gtml_cli.engines.evolution.integration import StalledError
from gtml_cli.engines.evolution.landscape import UnfitError
from gtml_cli.engines.evolution.stability import RestPoint
from gtml_cli.jobs.replicate.course import Course
from gtml_cli.report import Portrait

_TRIANGLE = np.array([[0, 0], [1, 0], [0.5, math.sqrt(3) / 2]])
_SQUARE = np.array([[0.0, 0], [1, 0], [0, 0], [0, 1]])
_SHADING_STEPS, _ARROW_STEPS = 60, 15
_ORBIT_ROWS, _RUN_ROWS = 1500, 20_000
# The other orbits last as long as it takes to cross the figure this often at a typical speed.
_CROSSINGS = 4
# Spread out, and each at its own distance from the middle, so that closed orbits do not coincide.
_SEEDS: dict[tuple[int, ...], list[tuple[float, ...]]] = {
    (3,): [
        (9, 7, 6),
        (4, 10, 7),
        (5, 3, 9),
        (12, 2, 5),
        (7, 12, 1.5),
        (1, 5, 12),
        (14, 5, 1),
        (1, 14, 3),
        (4, 1, 16),
    ],
    (2, 2): [
        (5, 4, 4, 5),
        (1, 2, 2, 1),
        (3, 1, 3, 1),
        (1, 5, 1, 3),
        (7, 1, 1, 5),
        (1, 9, 7, 1),
        (14, 1, 9, 1),
    ],
}


def portrait(course: Course, points: list[RestPoint]) -> list[Portrait]:
    world, sizes = course.world, course.world.landscape.sizes
    if sizes not in _SEEDS or world.table is not None:
        return []
    if sizes == (3,):
        plane, outline, names = _TRIANGLE, _TRIANGLE, world.labels[0]
    else:
        plane, outline = _SQUARE, np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
        names = [f"{world.labels[0][int(x)]} | {world.labels[1][int(y)]}" for x, y in outline]
    fine, coarse = (_lattice(sizes, steps) for steps in (_SHADING_STEPS, _ARROW_STEPS))
    coarse = coarse[coarse.min(axis=1) > 1e-3]
    speeds = np.linalg.norm(_velocities(course, fine) @ plane, axis=1)
    typical = np.median(speeds[speeds > 0]) if (speeds > 0).any() else np.inf
    duration = _CROSSINGS / typical
    others = (_orbit_through(course, np.array(seed), duration) for seed in _SEEDS[sizes])
    return [
        Portrait(
            corners=list(zip(names, outline, strict=True)),
            speeds=np.column_stack([fine @ plane, speeds]),
            arrows=np.hstack([coarse @ plane, _velocities(course, coarse) @ plane]),
            orbits=[orbit @ plane for orbit in others] if duration else [],
            run=_orbit(course, course.start, course.duration, _RUN_ROWS) @ plane,
            marks=[(p.stability, p.state @ plane, p.ess) for p in points if p.corners is None],
            continua=[
                (is_nash, corners.astype(float) @ plane)
                for point in points
                for is_nash, corners in ((False, point.corners), (True, point.nash_corners))
                if corners is not None and len(corners) > 1
            ],
        )
    ]


def _lattice(sizes: tuple[int, ...], steps: int) -> Floats:
    x, y = np.mgrid[: steps + 1, : steps + 1].reshape(2, -1)
    if sizes == (3,):
        counts = np.column_stack([x, y, steps - x - y])[x + y <= steps]
    else:
        counts = np.column_stack([x, steps - x, y, steps - y])
    # Just inside the boundary, where every formula and logarithm has a value.
    states: Floats = (counts + 1e-6) / (steps + 1e-6 * sizes[0])
    return states


def _velocities(course: Course, states: Floats) -> Floats:
    """0 where the dynamic is not defined."""
    landscape = course.world.landscape
    with np.errstate(all="ignore"):
        velocities = states * growth_rates(landscape, states)
        if course.spec.discrete:
            fitness = landscape.fitness(states)
            means = np.column_stack(landscape.mean_fitness(states, fitness))
            velocities /= np.repeat(means, landscape.sizes, axis=1)
            velocities[(fitness < 0).any(axis=1)] = 0
    velocities[~np.isfinite(velocities).all(axis=1)] = 0
    return velocities


def _orbit_through(course: Course, masses: Floats, duration: float) -> Floats:
    landscape = course.world.landscape
    state = np.concatenate([masses[part] / masses[part].sum() for part in landscape.parts])
    onward = _orbit(course, state, duration, _ORBIT_ROWS)
    if course.spec.discrete or landscape.mutation is not None:  # these cannot be run backward
        return onward
    return np.vstack([_orbit(course, state, -duration, _ORBIT_ROWS)[::-1], onward])


def _orbit(course: Course, start: Floats, duration: float, rows: int) -> Floats:
    """As much of it as is defined."""
    landscape, states = course.world.landscape, [start[None]]
    if course.spec.discrete:
        blocks = generations(landscape, start, min(math.ceil(duration), rows))
    else:
        blocks = flow(landscape, start, duration, rows, tolerance=1e-9)
    with contextlib.suppress(UnfitError, StalledError):
        states.extend(block.shares for block in blocks)
    return np.vstack(states)
