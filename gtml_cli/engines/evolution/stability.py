"""The dynamic, linearised at a rest point: its eigenvalues and what they settle."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.evolution.landscape import parts_of

# Exact rationals, or floats.
Numbers = NDArray[Any]


class RestPoint(NamedTuple):
    """A state at rest, or one that stands for a continuum of them with the same types present."""

    state: Floats
    exact: Numbers | None
    nash: bool
    ess: bool
    isolated: bool
    eigenvalues: list[complex] | None  # None where the discrete dynamic is not defined
    stability: str
    corners: Numbers | None = None  # of a continuum, a row each
    nash_corners: Numbers | None = None  # of the part of it that is Nash


class Linearised(NamedTuple):
    """Eigenvalues are rates. A generation multiplies by 1 + rate, which may round the rate away."""

    within: Numbers  # the Jacobian along the face of the types that are present
    outward: Numbers  # the eigenvalue of each type that is absent


def advantages(fitness: Numbers, state: Numbers, parts: list[slice]) -> Numbers:
    """Each type's fitness less its population's mean."""
    return np.concatenate([fitness[part] - state[part] @ fitness[part] for part in parts])


def moves_within(present: Numbers, parts: list[slice]) -> tuple[list[int], list[int]]:
    """A basis of a face's directions: to each present type, from the first of its population."""
    members = [np.flatnonzero(present[part]) + part.start for part in parts]
    return (
        [int(place) for each in members for place in each[1:]],
        [int(each[0]) for each in members for _ in each[1:]],
    )


def move_costs(payoffs: Numbers, to: Sequence[int], away: Sequence[int]) -> Numbers:
    """Twice the form -z A z, on the moves of weight from each type of `away` to that of `to`."""
    gains = payoffs[list(to)] - payoffs[list(away)]
    costs: Numbers = gains[:, list(away)] - gains[:, list(to)]
    return costs + costs.T


def linearise(
    payoffs: Numbers,
    state: Numbers,
    fitness: Numbers,
    parts: list[slice],
    discrete: bool,
    background: float = 0,
) -> Linearised | None:
    present, gains = state != 0, advantages(fitness, state, parts)
    face, shares = payoffs[present][:, present], state[present]
    face_parts = parts_of([int(present[part].sum()) for part in parts])
    to, away = moves_within(np.ones(len(shares)), face_parts)
    changes = advantages(face[:, to] - face[:, away], shares, face_parts)
    within, outward = shares[to, None] * changes[to], gains[~present]
    if not discrete:
        return Linearised(within, outward)
    means = fitness - gains + background
    if (fitness + background < 0).any() or (means <= 0).any():
        return None
    return Linearised(within / means[present][to, None], outward / means[~present])


def growth_of(real: Any, imaginary: Any, discrete: bool) -> Any:
    """Positive where a direction with this rate grows. In discrete time, (|1 + rate|^2 - 1) / 2."""
    return real + (real * real + imaginary * imaginary) / 2 if discrete else real


def stability_by_signs(signs: list[int]) -> str:
    """A sign is -1 for a direction that shrinks, 1 for one that grows, and 0 for neither."""
    if 1 in signs:
        return "saddle" if -1 in signs else "unstable"
    return "undetermined" if 0 in signs else "stable"


def in_order(eigenvalues: list[complex]) -> list[complex]:
    return sorted(eigenvalues, key=lambda value: (value.real, value.imag))
