import pytest

from gtml_cli.engines.games.by_learning import round_bound, solve_by_learning
from tests.support import GOLDEN, close, floats


@pytest.mark.parametrize("case", GOLDEN["parameters"]["mw_solver_T"])
def test_round_bound(case):
    assert round_bound(case["n"], float(floats(case["epsilon"]))) == case["T"]


@pytest.mark.parametrize("name", ["rps", "game_2x3", "game_3x3"])
def test_a_full_run_matches_the_reference(name):
    golden = GOLDEN["zero_sum"][name]
    run = golden["mw_solver"]
    *_, last = solve_by_learning(floats(golden["matrix"]), 0.1, stop_early=False)
    assert last.number[-1] == run["T"]
    assert last.strategies.row == close(run["best_p"])
    assert last.strategies.column == close(run["q_star"])
    assert [last.lower[-1], last.upper[-1]] == close([run["lower"], run["upper"]])


def test_it_stops_at_the_first_round_within_epsilon():
    blocks = list(solve_by_learning(floats(GOLDEN["zero_sum"]["game_3x3"]["matrix"]), 0.01))
    *earlier, last = [gap for block in blocks for gap in block.upper - block.lower]
    assert last <= 0.01 < min(earlier)
