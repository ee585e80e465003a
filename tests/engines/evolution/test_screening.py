from fractions import Fraction

import numpy as np
import pytest

from gtml_cli.engines.evolution.ess import rationals
from gtml_cli.engines.evolution.exact import exact_rest_points
from gtml_cli.engines.evolution.screening import surely_negative


def systems_solved_by(solution, matrices):
    """Worked out exactly, scaled to entries of at most 1, and only then rounded."""
    whole = np.concatenate([matrices, (matrices @ solution)[..., None]], axis=2)
    return (whole / np.abs(whole).max()).astype(float)


def fractions(integers):
    return np.frompyfunc(Fraction, 1, 1)(integers.astype(object))


@pytest.mark.parametrize("digits", [0, 6, 11, 15, 18, 320])
def test_a_tiny_positive_share_is_never_called_negative_however_near_singular(digits):
    rng = np.random.default_rng(digits)
    matrices = fractions(rng.integers(-99, 100, (200, 4, 4)))
    matrices[:, 0] = matrices[:, 1] + matrices[:, 0] / 10**digits
    solution = np.array([Fraction(1, 10**30), Fraction(1, 3), Fraction(2, 3), -1])
    assert not surely_negative(systems_solved_by(solution, matrices), 3).any()


def test_rounding_the_entries_proves_nothing_even_where_the_inverse_is_exact():
    matrices = fractions(np.array([[[1, 1, 1], [0, 1, 0], [0, 0, 1]]]))
    for k in range(1, 50):
        solution = np.array([Fraction(1, 10**30), Fraction(k, 101), Fraction(1, 7)])
        assert not surely_negative(systems_solved_by(solution, matrices), 3).any()


def test_a_clearly_negative_share_is_proved_beside_a_singular_system():
    matrices = fractions(np.random.default_rng(1).integers(-99, 100, (200, 4, 4)))
    matrices[0] *= 0
    systems = systems_solved_by(np.array([Fraction(-1, 1000), 1, 1, 1]), matrices)
    assert surely_negative(systems, 3).tolist() == [False] + [True] * 199


@pytest.mark.parametrize("scale", [Fraction(1, 10**400), 1, 10**300])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_rest_point_closer_to_an_edge_than_floats_can_tell(sign, scale):
    tiny = Fraction(sign, 10**40)
    state = np.array([tiny, Fraction(1, 3), Fraction(2, 3) - tiny])
    for payoffs in fractions(np.random.default_rng(2).integers(-99, 100, (20, 3, 3))):
        payoffs -= (payoffs @ state)[:, None]  # every type then earns 0 at the state
        points = exact_rest_points(rationals(payoffs * scale), [3])
        inside = [point.exact.tolist() for point in points if (point.exact != 0).all()]
        assert inside == ([rationals(state).tolist()] if sign > 0 else [])
