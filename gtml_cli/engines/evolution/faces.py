"""The states at rest on each face of a matrix game, in exact rationals."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from gtml_cli import limits
from gtml_cli.engines.evolution.ess import Rationals, as_flint, from_flint
from gtml_cli.engines.evolution.screening import surely_negative

_SCREENED_AT_ONCE = 500


class RestSet(NamedTuple):
    """A convex set of states at rest, whose interior has the same types present."""

    dimension: int
    corners: Rationals
    nash_corners: Rationals
    state: Rationals  # in its interior, and Nash if any such state is


def supports(parts: list[slice]) -> list[tuple[int, ...]]:
    """Every choice of types with some from each population, the smallest first."""
    choices = [
        [
            members
            for size in range(1, part.stop - part.start + 1)
            for members in itertools.combinations(range(part.start, part.stop), size)
        ]
        for part in parts
    ]
    return sorted((sum(each, ()) for each in itertools.product(*choices)), key=len)


def rest_sets(payoffs: Rationals, parts: list[slice]) -> Iterator[RestSet]:
    count, tried = len(payoffs), 0
    # The unknowns are the shares, then each population's mean fitness; the last column is the
    # right side. Each type earns its population's mean, and each population sums to 1.
    system = np.full((count + len(parts), count + len(parts) + 1), fmpq(0))
    system[:count, :count] = payoffs
    means = list(range(count, len(system)))
    for mean, part in zip(means, parts, strict=True):
        system[part, mean], system[mean, part], system[mean, -1] = fmpq(-1), fmpq(1), fmpq(1)
    rows = system.tolist()
    for support in _open_supports(system, parts):
        unknowns = [*support, *means]
        if (solutions := _solutions(rows, unknowns, len(support))) is None:
            continue
        present = np.zeros(count, bool)
        present[list(support)] = True
        states = np.full((count, solutions.shape[1]), fmpq(0))
        states[present] = solutions
        dimension = solutions.shape[1] - 1
        if dimension == 0:
            yield RestSet(0, states.T, states.T[:0], states[:, 0])
            continue
        tried += math.comb(count, dimension)
        limits.CORNERS.enforce(tried, key=("analyse",))
        if continuum := _continuum(payoffs, parts, present, states):
            yield continuum


def _open_supports(system: Rationals, parts: list[slice]) -> Iterator[tuple[int, ...]]:
    """In order, less those whose only solution is proved to lie outside their face."""
    count, scaled = parts[-1].stop, system.copy()
    scaled[:count, :count] /= np.abs(system[:count, :count]).max() or 1  # the shares stay the same
    rounded = scaled.astype(float)
    for size, of_one_size in itertools.groupby(supports(parts), len):
        for block in itertools.batched(of_one_size, _SCREENED_AT_ONCE, strict=False):
            after = np.tile(np.arange(count, system.shape[1]), (len(block), 1))
            columns = np.hstack([block, after])
            systems = rounded[columns[:, :-1, None], columns[:, None, :]]
            yield from itertools.compress(block, ~surely_negative(systems, size))


def _continuum(
    payoffs: Rationals, parts: list[slice], present: Rationals, states: Rationals
) -> RestSet | None:
    corners = _corners(states, states[present])
    if not (len(corners) and (corners.sum(axis=0)[present] > 0).all()):
        return None
    fitness = payoffs @ states
    leads = np.vstack([fitness[part][present[part].argmax()] - fitness[part] for part in parts])
    nash_corners = _corners(states, np.vstack([states[present], leads[~present]]))
    is_inside = len(nash_corners) and (nash_corners.sum(axis=0)[present] > 0).all()
    around = nash_corners if is_inside else corners
    return RestSet(states.shape[1] - 1, corners, nash_corners, around.sum(axis=0) / len(around))


def _solutions(system: list[list[Any]], unknowns: list[int], shares: int) -> Rationals | None:
    """The first `shares` unknowns, from the equations of the same numbers.

    Columns: one solution, then a basis of the differences between solutions. None if there is no
    solution, or just one and it is outside the face.
    """
    width, columns = len(unknowns), [*unknowns, -1]
    entries = [system[i][j] for i in unknowns for j in columns]
    reduced, rank = fmpq_mat(width, width + 1, entries).rref()
    is_unique = reduced[width - 1, width - 1] != 0
    if is_unique and any(reduced[row, width] <= 0 for row in range(shares)):
        return None
    rows = from_flint(reduced)[:rank]
    leading = (rows != 0).argmax(axis=1).tolist()
    if width in leading:
        return None
    free = [column for column in range(width) if column not in leading]
    solutions = np.full((width, 1 + len(free)), fmpq(0))
    solutions[leading] = np.column_stack([rows[:, width], -rows[:, free]])
    solutions[free, range(1, 1 + len(free))] = fmpq(1)
    return solutions[:shares]


def _corners(states: Rationals, limiting: Rationals) -> Rationals:
    """The corners of the states (1, t) for which every limiting row is at least 0 on (1, t)."""
    dimension = states.shape[1] - 1
    found: set[tuple[Any, ...]] = set()
    walls = [row for row in limiting if (row[1:] != 0).any()]
    for tight in map(np.array, itertools.combinations(walls, dimension)):
        try:
            place = as_flint(tight[:, 1:]).solve(as_flint(-tight[:, :1])).entries()
        except ZeroDivisionError:
            continue
        point = np.array([fmpq(1), *place], dtype=object)
        if (limiting @ point >= 0).all():
            found.add(tuple(states @ point))
    corners: Rationals = np.array(sorted(found, reverse=True), dtype=object)
    return corners.reshape(len(found), len(states))
