"""Where plain floats would lose a difference between fitnesses, or a rare type."""

import math
from decimal import MIN_EMIN, Decimal, localcontext

import numpy as np
import pytest

from tests.support import flow, shares


@pytest.mark.parametrize(
    "game",
    [
        ["--payoffs", "[[-1, 4], [0, 2]]", "--background", "1e17"],
        ["--payoffs", "[[-1, 100000000000000004], [0, 100000000000000002]]"],
        ["--fitness", "4*x2 - x1,2*x2", "--background", "1e17"],
    ],
)
def test_what_all_types_get_alike_changes_neither_path_nor_verdicts(gtml, game):
    result = gtml.json("replicate", *game)
    assert shares(result["final"]) == pytest.approx([2 / 3, 1 / 3], abs=1e-9)
    verdicts = [(point["stability"], point["ess"]) for point in result["rest_points"]]
    assert verdicts == [("unstable", False), ("unstable", False), ("stable", True)]


@pytest.mark.parametrize(
    "game",
    [
        ["--payoffs", "[[3, 1, 6], [6, 3, 1], [1, 6, 3]]"],
        ["--fitness", "3*x1 + x2 + 6*x3,6*x1 + 3*x2 + x3,x1 + 6*x2 + 3*x3"],
    ],
)
def test_a_huge_background_makes_the_ess_stable_in_discrete_time(gtml, game):
    result = gtml.json("replicate", *game, "--background", "1e300", "--generations", "1")
    found = [point["stability"] for point in result["rest_points"]]
    assert found == ["saddle", "saddle", "saddle", "stable"]


def test_a_type_whose_fitness_underflows_can_still_return(gtml):
    payoffs, start = [[1, 0, 9], [9, 1, 0], [0, 9, 1]], [1, Decimal("1e-200"), Decimal("1e-250")]
    flags = "--start", ",".join(map(str, start)), "--generations", "400"
    result = gtml.json("replicate", "--payoffs", flow(payoffs), *flags)
    state = np.array(start, dtype=object)  # decimals go far below the least float
    state = state / sum(start)
    with localcontext(Emin=MIN_EMIN):
        for _ in range(400):
            births = state * (np.array(payoffs, dtype=object) @ state)
            state = births / births.sum()
        expected = -sum(float((3 * share).ln()) for share in state) / 3 / math.log(2)
    assert result["kl"] == pytest.approx(expected, rel=1e-9)


def test_eigenvalues_that_agree_to_300_digits(gtml):
    payoffs = "[[1e300, 1, 1], [1, 1e300, 1e-160], [1e-160, 1, 1e300]]"
    inner = gtml.json("replicate", "--payoffs", payoffs, "--generations", "1")["rest_points"][-1]
    assert inner["stability"] == "unstable"  # a generation squares the shares
    assert np.ravel(inner["eigenvalues"]) == pytest.approx([2, 0, 2, 0])


def test_kl_may_pass_the_largest_float(gtml):
    flags = "--start", "2,1", "--reference", "0,1", "--generations", "1024"  # KL is 2^1024 bits
    result = gtml.json("replicate", "--payoffs", "[[1, 0], [0, 1]]", *flags)
    assert float(result["kl"]) > 1e308


def test_a_mean_fitness_that_underflows_is_still_positive(gtml):
    pennies = "--payoffs", "[[1, 0], [0, 1]]", "--column-payoffs", "[[0, 1], [1, 0]]"
    start = "--start", "2,1", "--column-start", "1,1"
    result = gtml.json("replicate", *pennies, *start, "--generations", "32", "--starts", "3")
    # The log odds go from (u, v) to (u + v, v - u): 16 times as large every 8 generations.
    assert result["kl"] == pytest.approx(16**4 / 2 - 1)
    rescued = gtml.json("replicate", "--environment", "[[1, 1e-200], [1, 1e-200], [0, 1]]")
    assert shares(rescued["final"]) == [0, 1]


@pytest.mark.parametrize(
    ("fitness", "chance", "mutants"),
    [("0,1", "0.1", 0), ("1,2", "1e-60", 1e-60 * math.expm1(100))],
)
def test_mutants_come_only_from_births(gtml, fitness, chance, mutants):
    result = gtml.json("replicate", "--fitness", fitness, "--start", "1,0", "--mutation", chance)
    assert result["final"]["2"] == pytest.approx(mutants, rel=1e-6, abs=0)


def test_a_narrow_wedge_of_invaders_is_found_for_formulas(gtml):
    payoffs = np.array([[3, 5, 4], [0, 2, 6], [6, 3, 3]])
    move = np.array([-1, 1, 0])
    assert move @ payoffs @ move == 0  # so this invader does as well as the interior rest point
    formulas = ",".join("{}*x1 + {}*x2 + {}*x3".format(*row) for row in payoffs)
    inner = gtml.json("replicate", "--fitness", formulas, "--time", "1")["rest_points"][-1]
    assert shares(inner["state"]) == pytest.approx([0.28, 0.12, 0.6])
    assert (inner["nash"], inner["stability"], inner["ess"]) == (True, "stable", False)
