"""The states at rest on each face of a matrix game, in exact rationals."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from gtml_cli import limits
from gtml_cli.engines.evolution.ess import Rationals, as_flint, from_flint
from gtml_cli.engines.evolution.stability import moves_within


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
    membership = np.array(
        [[fmpq(int(i in range(p.start, p.stop))) for i in range(count)] for p in parts]
    )
    for support in supports(parts):
        present = np.zeros(count, bool)
        present[list(support)] = True
        to, away = moves_within(present, parts)
        columns = payoffs[:, present]
        equations = np.vstack([columns[to] - columns[away], membership[:, present]])
        solutions = _solutions(equations, [0] * len(to) + [1] * len(parts))
        if solutions is None or (solutions.shape[1] == 1 and (solutions <= 0).any()):
            continue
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


def _solutions(equations: Rationals, sides: list[int]) -> Rationals | None:
    """Columns: one solution, then a basis of the differences between solutions."""
    width = equations.shape[1]
    reduced, rank = as_flint(np.column_stack([equations, np.array(sides, object)])).rref()
    rows = from_flint(reduced)[:rank]
    leading = (rows != 0).argmax(axis=1).tolist()
    if width in leading:
        return None
    free = [column for column in range(width) if column not in leading]
    solutions = np.full((width, 1 + len(free)), fmpq(0))
    solutions[leading] = np.column_stack([rows[:, width], -rows[:, free]])
    solutions[free, range(1, 1 + len(free))] = fmpq(1)
    return solutions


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
