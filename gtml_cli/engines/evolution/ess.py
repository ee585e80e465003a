"""The exact test for an evolutionarily stable state of a matrix game, after Bomze."""

import itertools
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from gtml_cli.engines.evolution.stability import move_costs

# FLINT's fmpq, in arrays of objects.
type Rationals = NDArray[Any]


def rationals(numbers: Any) -> Rationals:
    """From Fractions, integers or floats, however nested."""
    exact: Rationals = np.frompyfunc(lambda x: fmpq(*x.as_integer_ratio()), 1, 1)(
        np.array(numbers, dtype=object)
    )
    return exact


def as_flint(matrix: Rationals) -> Any:
    return fmpq_mat(*matrix.shape, matrix.ravel().tolist())


def from_flint(matrix: Any) -> Rationals:
    return np.array(matrix.entries(), dtype=object).reshape(matrix.nrows(), matrix.ncols())


def is_ess(payoffs: Rationals, state: Rationals) -> bool:
    """Whether `state` earns more than x does against x, for every other x near it.

    Only best replies can threaten it. Among them a move z must have -z A z > 0, where z may have
    any sign on the support, and must be at least 0 outside it.
    """
    fitness = payoffs @ state
    value = state @ fitness
    if (fitness > value).any():
        return False
    base, *inside = np.flatnonzero(state != 0).tolist()
    outside = np.flatnonzero((state == 0) & (fitness == value)).tolist()
    form = move_costs(payoffs, inside + outside, [base] * (len(inside) + len(outside)))
    # Eliminating the free moves leaves the Schur complement, and shows if their block is definite.
    for _ in inside:
        if form[0, 0] <= 0:
            return False
        form = form[1:, 1:] - np.outer(form[1:, 0], form[0, 1:]) / form[0, 0]
    return _is_strictly_copositive(form)


def _is_strictly_copositive(form: Rationals) -> bool:
    """The least y S y over the simplex is at a point that is stationary within its own face."""
    for size in range(1, len(form) + 1):
        for face in itertools.combinations(range(len(form)), size):
            system = np.full((size + 1, size + 1), fmpq(0))
            system[:size, :size] = form[np.ix_(face, face)]
            system[:size, size], system[size, :size] = -1, 1
            try:
                solution = as_flint(system).solve(fmpq_mat(size + 1, 1, [0] * size + [1]))
            except ZeroDivisionError:
                continue
            *mix, value = solution.entries()
            if value <= 0 and min(mix) > 0:
                return False
    return True
