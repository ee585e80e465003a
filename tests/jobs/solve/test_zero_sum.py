from fractions import Fraction

import numpy as np
import pytest

from gtml_cli.engines.games.bounds import Strategies
from tests.support import GOLDEN, RPS, close, failed_checks, flow, shares


def solve(gtml, payoffs, *flags):
    return gtml.json("solve", "--payoffs", payoffs, *flags)


@pytest.mark.parametrize("name", ["rps", "game_2x3", "game_3x3"])
def test_reference_games_as_losses_and_as_payoffs(gtml, name):
    golden = GOLDEN["zero_sum"][name]
    result = gtml.json("solve", "--losses", flow(golden["matrix"]))
    assert (result["entries"], result["method"], result["unique"]) == ("losses", "lp", True)
    assert result["exact"]["value"] == golden["value"]
    assert result["lower"] == result["value"] == result["upper"] == close(golden["value"])
    for side in "row", "column":
        assert shares(result["exact"][f"{side}_strategy"]) == golden[side]
        assert shares(result[f"{side}_strategy"]) == close(golden[side])

    result, golden = solve(gtml, flow(golden["matrix"])), golden["if_row_maximises"]
    assert (result["entries"], result["exact"]["value"]) == ("payoffs", golden["value"])
    assert [shares(result["exact"]["row_strategy"])] == golden["row_extreme_optima"]
    assert [shares(result["exact"]["column_strategy"])] == golden["column_extreme_optima"]


def test_only_the_row_strategy_is_one_of_many(gtml):
    result = solve(gtml, "[[1,-2,-3],[-1,1,5],[7,1,-3]]")
    assert (result["value"], shares(result["column_strategy"])) == (1, [0, 1, 0])
    assert (result["unique"], result["row_unique"], result["column_unique"]) == (False, False, True)


def test_a_degenerate_tournament(gtml):
    result = solve(gtml, "[[0,1,0,-1],[-1,0,1,1],[0,-1,0,1],[1,-1,-1,0]]")
    assert (result["exact"]["value"], result["unique"]) == ("0", False)


def test_decimals_are_exact(gtml):
    result = solve(gtml, "[[-100,0,0,-100],[0,0,0,-100],[-100,0,0,0],[0,0,0,-33.3333333]]")
    assert result["exact"]["value"] == "-33333333300/1333333333"


@pytest.mark.parametrize("exact", ["--exact", "--no-exact"])
@pytest.mark.parametrize("change", ["* 1e-10", "* 1e15", "+ 1e9", "* 1e-300", "* 1e300"])
def test_scale_and_shift_leave_the_strategies(gtml, change, exact):
    result = solve(gtml, f"[[4 {change}, 1 {change}], [1 {change}, 2 {change}]]", exact)
    assert shares(result["row_strategy"]) == close([0.25, 0.75])
    assert shares(result["column_strategy"]) == close([0.25, 0.75])


def test_entries_that_only_fractions_tell_apart(gtml):
    result = solve(gtml, "[[4 + 1e30, 1 + 1e30], [1 + 1e30, 2 + 1e30]]")
    assert shares(result["exact"]["row_strategy"]) == ["1/4", "3/4"]


@pytest.mark.parametrize("flags", [[], ["--no-exact"], ["--method", "mw"]])
@pytest.mark.parametrize(
    ("payoffs", "value"), [("[[3, 0.1, 2]]", 0.1), ("[[0.7, 0.7], [0.7, 0.7]]", 0.7), ("[[5]]", 5)]
)
def test_trivial_games_have_no_gap(gtml, payoffs, value, flags):
    result = solve(gtml, payoffs, *flags)
    assert (result["value"], result["gap"]) == (value, 0)


def test_one_column(gtml):
    result = solve(gtml, "[[3], [9], [2]]")
    assert (result["value"], result["gap"], shares(result["row_strategy"])) == (9, 0, [0, 1, 0])


@pytest.mark.parametrize("seed", range(8))
def test_float_exact_and_learned_answers_agree_within_their_gaps(gtml, seed):
    rng = np.random.default_rng(seed)
    payoffs = rng.integers(-50, 50, rng.integers(2, 15, 2))
    value = Fraction(solve(gtml, flow(payoffs))["exact"]["value"])
    for flags, tolerance in (["--no-exact"], 1e-9), (["--method", "mw"], 0.05):
        result = solve(gtml, flow(payoffs), *flags, "--tolerance", tolerance)
        assert result["lower"] - 1e-12 <= value <= result["upper"] + 1e-12
        assert result["gap"] <= tolerance * np.ptp(payoffs)
        assert result["lower"] == close((shares(result["row_strategy"]) @ payoffs).min())
        assert result["upper"] == close((payoffs @ shares(result["column_strategy"])).max())


def test_learning_reports_its_rounds_and_closing_bounds(gtml):
    result = solve(gtml, flow(GOLDEN["zero_sum"]["game_3x3"]["matrix"]), "--method", "mw")
    rows = result["trajectory"]
    assert result["rounds"] <= result["round_bound"] == 43945
    assert (len(rows), rows[0]["round"], rows[-1]["round"]) == (100, 1, result["rounds"])
    assert all(row["lower"] <= 0.467 <= row["upper"] for row in rows)
    assert rows[-1]["gap"] == close(result["gap"])


def test_fractions_come_unasked_up_to_fifty_a_side(gtml):
    np.save("50.npy", np.eye(50))
    np.save("51.npy", np.eye(51))
    assert solve(gtml, "50.npy")["exact"]["value"] == "1/50"
    assert [solve(gtml, "51.npy")[field] for field in ("exact", "unique")] == [None, None]
    assert solve(gtml, "51.npy", "--exact")["exact"]["value"] == "1/51"


def test_an_irrational_cell_gives_no_fractions(gtml):
    result = solve(gtml, "[[sqrt(2), 0], [0, 1]]")
    assert (result["exact"], result["value"]) == (None, close(2 - 2**0.5))
    assert "irrational" in result["notes"][0]
    assert "irrational" in gtml.error("solve", "--payoffs", "[[pi]]", "--exact")


@pytest.mark.parametrize(
    ("name", "value"),
    {
        "2x2const": "2/3",
        "csg1": "0",
        "csg3": "2",
        "e07": "44/5",
        "mixdom2": "4",
        "zero": "0",
    }.items(),
)
def test_gambits_constant_sum_games(gtml, public_data, name, value):
    assert gtml.json("solve", public_data / f"games/nfg/{name}.nfg")["exact"]["value"] == value


def test_soccer_agents(gtml, public_data):
    result = gtml.json("solve", public_data / "games/soccer.txt")
    played = {agent: share for agent, share in result["row_strategy"].items() if share}
    assert result["value"] == close(0.5)
    assert played == pytest.approx({"2": 0.521784, "9": 0.330844, "10": 0.147372}, abs=1e-6)


@pytest.mark.parametrize(
    ("row", "column", "check"),
    [
        ([0.5, 0.25, 0.25], [1 / 3] * 3, "duality gap"),
        ([0.3] * 3, [0.3] * 3, "normalisation error"),
        ([np.nan] * 3, [1 / 3] * 3, "normalisation error"),
    ],
)
def test_wrong_strategies_fail_their_check(gtml, monkeypatch, row, column, check):
    wrong = Strategies(np.array(row), np.array(column))
    monkeypatch.setattr("gtml_cli.jobs.optimum.solve_zero_sum", lambda *_: wrong)
    assert check in failed_checks(gtml.json("solve", "--losses", RPS, "--no-exact", code=1))


def test_wrong_fractions_fail_the_gap_check(gtml, monkeypatch):
    from gtml_cli.engines.games import exact

    pure = [Fraction(1), Fraction(0), Fraction(0)]
    wrong = exact.ExactSolution(Fraction(1, 2), pure, pure, True, True)
    monkeypatch.setattr("gtml_cli.jobs.optimum.solve_exactly", lambda *_: wrong)
    outcome = gtml("solve", "--losses", RPS)
    assert outcome.code == 1
    assert "duality gap 1 > 1e-9" in outcome.out


def test_an_offset_beyond_floats_is_taken_off_exactly(gtml):
    payoffs = "[[4 + 1e20, 1 + 1e20], [1 + 1e20, 2 + 1e20]]"
    assert shares(solve(gtml, payoffs, "--no-exact")["row_strategy"]) == close([0.25, 0.75])
    learned = solve(gtml, payoffs, "--method", "mw")
    assert (learned["value"], shares(learned["row_strategy"])) == (1e20, close([0.25, 0.75], 0.02))
    played, plain = (gtml.json("mw", "--payoffs", game) for game in (payoffs, "[[4, 1], [1, 2]]"))
    assert (played["total_loss"], played["regret"]) == (-1e23, close(plain["regret"]))


def test_a_diagonal_over_sixteen_magnitudes(gtml):
    diagonal = np.logspace(-8, 8, 70)
    np.save("m.npy", np.diag(diagonal))
    assert solve(gtml, "m.npy")["value"] * (1 / diagonal).sum() == close(1, 1e-9)


def test_labels_cannot_silently_swap_the_files_own(gtml, write):
    game = write("m.csv", ",a,b\nx,4,1\ny,1,2\n")
    assert "another order" in gtml.error("solve", game, "--rows", "y,x")


@pytest.mark.parametrize("file", ["m.csv", "m.npy"])
def test_an_offset_costs_one_fraction_for_each_distinct_cell(gtml, monkeypatch, file):
    payoffs = np.tile([[4, 1], [1, 2]], (30, 30)) + 10**18
    np.save("m.npy", payoffs)
    np.savetxt("m.csv", payoffs, "%d", ",")
    made, make = [], Fraction.__new__
    monkeypatch.setattr(Fraction, "__new__", lambda *a, **k: made.append(a) or make(*a, **k))
    assert sum(shares(solve(gtml, file)["row_strategy"])[::2]) == close(0.25, 1e-8)
    assert 0 < len(made) < 100
