import numpy as np
import pytest

from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.jobs.solve import selection
from tests.support import RPS, close, failed_checks, flow, shares

SELECT = ("--select", "max-entropy")
TWO_TAILS = "[[1, 0], [0, 1], [0, 1], [0, 1/2]]"


@pytest.mark.parametrize(("key", "ratings"), [("payoffs", [0.5] * 3 + [0.25]), ("losses", None)])
def test_ratings_are_in_the_users_sign(gtml, key, ratings):
    result = gtml.json("solve", f"--{key}", TWO_TAILS, *SELECT)
    assert shares(result["ratings"]) == close(ratings or ["1/3", "2/3", "2/3", "1/3"])


def test_fractions_are_given_only_where_there_is_no_choice(gtml):
    result = gtml.json("solve", "--payoffs", TWO_TAILS, *SELECT)
    assert shares(result["row_strategy"]) == close(["1/2", "1/4", "1/4", 0])
    exact = {"value": "1/2", "row_strategy": None, "column_strategy": {"1": "1/2", "2": "1/2"}}
    assert (result["exact"], result["unique"]) == (exact, False)
    unique = gtml.json("solve", "--losses", RPS, *SELECT)
    assert shares(unique["exact"]["row_strategy"]) == ["1/3"] * 3


@pytest.mark.parametrize("change", ["* 1e-300", "* 1e300", "+ 1e9", "+ 1e20"])
@pytest.mark.parametrize("exact", ["--exact", "--no-exact"])
def test_scale_and_shift_leave_the_choice(gtml, change, exact):
    payoffs = [[f"{x} {change}" for x in row] for row in ([4, 1], [1, 2], [1, 2])]
    result = gtml.json("solve", "--payoffs", flow(payoffs), *SELECT, exact)
    assert shares(result["row_strategy"]) == close(["1/4", "3/8", "3/8"])


def test_equal_entries_give_the_uniform_strategies(gtml):
    result = gtml.json("solve", "--payoffs", "[[7, 7, 7], [7, 7, 7]]", *SELECT, "--plot", "p.svg")
    assert shares(result["column_strategy"]) == close(["1/3"] * 3)
    assert (result["gap"], shares(result["ratings"])) == (0, [7, 7])


def test_copying_a_soccer_agent_splits_its_share_and_moves_no_rating(gtml, public_data):
    file = public_data / "games/soccer.txt"
    alone = gtml.json("solve", file, *SELECT)
    played = {agent: share for agent, share in alone["row_strategy"].items() if share}
    assert played == pytest.approx({"2": 0.521784, "9": 0.330844, "10": 0.147372}, abs=1e-6)
    assert {alone["ratings"][agent] for agent in played} == {max(shares(alone["ratings"]))}

    agents = [*range(10), 1]
    np.save("copied.npy", np.loadtxt(file)[np.ix_(agents, agents)])
    copied = gtml.json("solve", "copied.npy", *SELECT)
    assert [copied["row_strategy"][agent] for agent in ("2", "11")] == close([played["2"] / 2] * 2)
    assert shares(copied["ratings"]) == close(np.array(shares(alone["ratings"]))[agents])


@pytest.mark.parametrize(
    ("row", "checks"),
    [
        ([0.5, 0.251, 0.249, 0], ["entropy shortfall"]),
        ([0.5, 0.5, 0, 0], ["entropy shortfall"]),
        ([0.25] * 4, ["duality gap", "entropy shortfall"]),
    ],
)
def test_another_strategy_fails_its_check(gtml, monkeypatch, row, checks):
    def corrupted(*arguments, solve=selection.max_entropy):
        return solve(*arguments)._replace(strategies=Strategies(np.array(row), np.full(2, 0.5)))

    monkeypatch.setattr(selection, "max_entropy", corrupted)
    assert failed_checks(gtml.json("solve", "--payoffs", TWO_TAILS, *SELECT, code=1)) == checks


def test_a_near_tie_is_owned_up_to(gtml):
    payoffs = "[[1, 0], [0, 1], [0, 1], [0, 1 - 1e-10]]"
    result = gtml.json("solve", "--payoffs", payoffs, *SELECT)
    assert "Near ties" in result["notes"][0]
    assert "entropy shortfall" not in [check["name"] for check in result["checks"]]


def test_bad_input(gtml):
    assert "select is not used" in gtml.error("solve", "--losses", RPS, *SELECT, "--method", "mw")
    np.save("tall.npy", np.zeros((5001, 1)))
    assert "more than 5,000" in gtml.error("solve", "tall.npy", *SELECT)
