import itertools
from fractions import Fraction

import numpy as np
import pytest

from gtml_cli.engines.evolution.ess import is_ess, rationals
from gtml_cli.engines.evolution.exact import exact_rest_points
from gtml_cli.engines.evolution.landscape import Landscape, joined_payoffs
from gtml_cli.engines.evolution.numerical import numerical_rest_points
from tests.support import GOLDEN


def exact(numbers):
    return rationals(np.frompyfunc(Fraction, 1, 1)(np.array(numbers, object)))


def rest_points(payoffs, discrete=False):
    return exact_rest_points(exact(payoffs), [len(payoffs)], discrete)


def small_games(count, seed, sizes=(2, 3, 4), spread=2):
    rng = np.random.default_rng(seed)
    return [rng.integers(-spread, spread + 1, (n, n)).tolist() for n in rng.choice(sizes, count)]


def verdicts(points):
    return [(p.exact.tolist(), p.nash, p.ess, p.isolated, p.stability) for p in points]


@pytest.mark.parametrize("name", GOLDEN["ess_hard_cases"])
def test_degenerate_games_that_definiteness_gets_wrong(name):
    case = GOLDEN["ess_hard_cases"][name]
    assert is_ess(exact(case["matrix"]), exact(case["x"])) == case["ess"]
    found = [list(map(str, point.exact)) for point in rest_points(case["matrix"]) if point.ess]
    assert found == case["all_ess"]


def has_invader(payoffs, state, parts):
    """Maynard Smith's two conditions, against every mix in steps of 1 / parts."""
    cuts = np.array(list(itertools.combinations_with_replacement(range(parts + 1), len(state) - 1)))
    mixes = np.diff(cuts, prepend=0, append=parts) / parts
    moves = (mixes - state)[np.abs(mixes - state).max(axis=1) > 1e-9]
    first, second = moves @ payoffs @ state, np.vecdot(moves @ payoffs, moves + state)
    return bool(((first > 1e-12) | ((first > -1e-12) & (second > -1e-12))).any())


def test_the_ess_verdict_agrees_with_a_search_for_invaders():
    seen = set()
    for payoffs in small_games(150, seed=1, spread=1):
        for point in rest_points(payoffs):
            # An invader that only ties may lie along one line, which the steps must hit.
            invaded = any(has_invader(np.array(payoffs), point.state, n) for n in (24, 30, 42))
            assert point.ess == (not invaded), (payoffs, point.exact)
            seen.add((point.ess, point.nash))
    assert len(seen) == 3


def test_a_constant_in_a_column_changes_no_verdict():
    rng = np.random.default_rng(2)
    for payoffs in small_games(60, seed=3):
        shifted = (payoffs + rng.integers(-50, 50, len(payoffs))).tolist()
        assert verdicts(rest_points(shifted)) == verdicts(rest_points(payoffs))


def test_every_state_at_rest_is_listed_or_lies_in_a_listed_continuum():
    from scipy.optimize import nnls

    grid = np.array([(i, j, 12 - i - j) for i in range(13) for j in range(13 - i)])
    for payoffs in small_games(60, seed=4, sizes=[3], spread=1):
        fitness = grid @ np.transpose(payoffs)
        at_rest = (grid * (12 * fitness - np.vecdot(grid, fitness)[:, None]) == 0).all(axis=1)
        points = rest_points(payoffs)
        hulls = [[p.state] if p.corners is None else p.corners.astype(float) for p in points]
        for state, rests in zip(grid / 12, at_rest, strict=True):
            assert rests == any(nnls(np.transpose(hull), state)[1] < 1e-9 for hull in hulls)


def test_stable_implies_nash_and_ess_implies_stable():
    for payoffs in small_games(100, seed=5):
        for point in rest_points(payoffs):
            assert point.nash or point.stability in ("unstable", "saddle")
            assert not point.ess or (point.stability == "stable" and point.isolated)


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("sizes", [(4,), (2, 3)])
def test_eigenvalues_match_differences_of_the_dynamic(sizes, discrete):
    rng = np.random.default_rng(6)
    for _ in range(8):
        tables = rng.integers(1, 60, (2, sizes[0], sizes[-1]))
        payoffs = joined_payoffs(*tables) if len(sizes) > 1 else tables[0]
        parts = Landscape(sizes).parts

        def change(x, payoffs=payoffs, parts=parts):
            f = payoffs @ x
            mean = np.repeat([x[part] @ f[part] for part in parts], sizes)
            return x * f / mean if discrete else x * (f - mean)

        eye = np.eye(sum(sizes))
        basis = np.vstack([eye[part][1:] - eye[part][0] for part in parts])
        for point in exact_rest_points(rationals(payoffs.tolist()), sizes, discrete):
            x = point.state
            slopes = [(change(x + 1e-6 * way) - change(x - 1e-6 * way)) / 2e-6 for way in basis]
            jacobian = np.array(slopes) @ np.linalg.pinv(basis)
            assert np.poly(point.eigenvalues) == pytest.approx(np.poly(jacobian), 1e-5, 1e-5)


def test_a_sign_too_small_for_floats_is_still_decided():
    for nudge, stability in (1, "stable"), (0, "neutral"), (-1, "unstable"):
        win = 1 + Fraction(nudge, 10**40)
        centre = rest_points([[0, -1, win], [win, 0, -1], [-1, win, 0]])[-1]
        assert (centre.stability, centre.ess) == (stability, nudge > 0)


def test_formulas_that_are_a_matrix_game_get_its_verdicts():
    rng = np.random.default_rng(7)
    for size in 2, 3, 3, 4, 4, 5:
        payoffs = rng.normal(size=(size, size))
        landscape = Landscape((size,), formula=lambda shares, a=payoffs: shares @ a.T)
        pairs = zip(numerical_rest_points(landscape), rest_points(payoffs.tolist()), strict=True)
        for found, known in pairs:
            assert found.state == pytest.approx(known.state, abs=1e-9)
            assert found.eigenvalues == pytest.approx(known.eigenvalues, abs=1e-6)
            assert found[2:5] + found[6:7] == known[2:5] + known[6:7]


def test_every_root_of_a_wavy_landscape_is_found():
    landscape = Landscape((2,), formula=lambda x: np.sin(7 * np.pi * x[:, :1]) * [1, 0])
    inner = numerical_rest_points(landscape)[2:]
    assert [point.state[0] for point in inner] == pytest.approx(np.arange(6, 0, -1) / 7)
    assert [point.ess for point in inner] == [False, True] * 3
