from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from gtml_cli import jobs, limits
from gtml_cli.engines.games.equilibria import Equilibrium
from gtml_cli.jobs.solve import general_sum
from gtml_cli.specs.solve import SolveSpec
from tests.support import failed_checks, flow, shares

NFG = 'NFG 1 R "" { "a" "b" } { 2 2 } 3 3 5 0 0 5 1 1'


def game(ours, theirs):
    return "solve", "--payoffs", flow(ours), "--column-payoffs", flow(theirs)


SEXES = game([[3, 0], [0, 2]], [[2, 0], [0, 3]])


def fractions(result):
    return [
        (shares(one["exact"]["row_strategy"]), shares(one["exact"]["column_strategy"]))
        for one in result["equilibria"]
    ]


def test_two_pure_equilibria_and_a_mixed_one(gtml):
    result = gtml.json(*SEXES, "--rows", "opera,match")
    assert fractions(result)[:2] == [(["1", "0"], ["1", "0"]), (["0", "1"], ["0", "1"])]
    assert result["equilibria"][2] == {
        "row_strategy": {"opera": 0.6, "match": 0.4},
        "column_strategy": {"1": 0.4, "2": 0.6},
        "row_payoff": 1.2,
        "column_payoff": 1.2,
        "exact": {
            "row_strategy": {"opera": "3/5", "match": "2/5"},
            "column_strategy": {"1": "2/5", "2": "3/5"},
            "row_payoff": "6/5",
            "column_payoff": "6/5",
        },
        "component": 3,
    }
    assert (result["components"], result["unique"]) == (3, False)


def test_a_segment_of_equilibria_is_one_component(gtml):
    result = gtml.json(*game([[-3, 3], [-3, 5]], [[2, 7], [4, 2]]))
    assert fractions(result) == [(["0", "1"], ["1", "0"]), (["2/7", "5/7"], ["1", "0"])]
    assert [one["component"] for one in result["equilibria"]] == [1, 1]
    assert "index sum error" not in [check["name"] for check in result["checks"]]


COUNTS = {"pd": 1, "coord3": 7, "deg1": 6, "sh3": 3, "cent2": 1, "winkels": 12, "perfect1": 9}


@pytest.mark.parametrize(("name", "count"), [*COUNTS.items(), ("vonstengel", 75)])
def test_gambits_general_sum_games(gtml, public_data, name, count):
    (file,) = public_data.glob(f"games/nfg/{name}*.nfg")
    assert len(gtml.json("solve", file)["equilibria"]) == count


def test_three_players_are_refused(gtml, public_data):
    assert "has 3 players" in gtml.error("solve", public_data / "games/nfg/2x2x2.nfg")


def test_an_nfg_is_solved_but_not_played(gtml, write):
    assert fractions(gtml.json("solve", write("g.nfg", NFG))) == [(["0", "1"], ["0", "1"])]
    assert "not constant-sum" in gtml.error("mw", "g.nfg")
    assert "select is not used" in gtml.error("solve", "g.nfg", "--select", "max-entropy")


def test_a_constant_sum_nfg_can_list_its_extreme_optima(gtml, write):
    file = write("g.nfg", 'NFG 1 R "" { "a" "b" } { 3 2 } 1 0 0 1 0 1 0 1 1 0 1 0')
    result = gtml.json("solve", file, "--column-payoffs", file)
    assert [row for row, _ in fractions(result)] == [["1/2", "1/2", "0"], ["1/2", "0", "1/2"]]
    assert result["notes"] == []


def test_labels_come_from_either_file_and_must_agree(gtml, write):
    theirs = write("b.csv", ",l,r\nu,1,0\nd,0,0\n")
    result = gtml.json("solve", write("a.csv", "1,1\n0,0\n"), "--column-payoffs", theirs)
    assert result["equilibria"][0]["column_strategy"] == {"l": 1, "r": 0}
    swapped = write("c.csv", ",l,r\nd,1,1\nu,0,0\n")
    assert "their rows differently" in gtml.error("solve", swapped, "--column-payoffs", theirs)


def test_a_parameter_may_serve_either_matrix(gtml):
    spec = "parameters: {a: 1, b: 2, c: 3}\npayoffs: [[a]]\ncolumn_payoffs: [[b]]\n"
    assert gtml.json("solve", "-", stdin=spec)["notes"] == ["Nothing uses the parameter 'c'."]


def test_irrational_payoffs_give_no_fractions(gtml):
    arguments = game([["sqrt(2)", 0], [0, 1]], [[1, 0], [0, 1]])
    mixed = gtml.json(*arguments)["equilibria"][2]
    assert (mixed["exact"], mixed["column_strategy"]["1"]) == (None, pytest.approx(2**0.5 - 1))
    assert "irrational" in gtml.error(*arguments, "--exact")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (game([[1, 2]], [[1], [2]]), "column_payoffs is 2 x 1, but payoffs is 1 x 2"),
        (("solve", "--losses", "[[1]]", "--column-payoffs", "[[1]]"), "goes with payoffs"),
        ((*SEXES, "--method", "mw"), "method is not used"),
        ((*SEXES, "--tolerance", "0.1"), "tolerance is not used"),
        ((*SEXES, "--trace", "t.csv"), "trace is not used"),
        (game(np.eye(17), np.eye(17)), "more than 256 cells"),
    ],
)
def test_bad_input(gtml, arguments, words):
    assert words in gtml.error(*arguments)


def test_too_many_equilibria_are_refused(gtml, monkeypatch):
    monkeypatch.setattr(limits, "EQUILIBRIA", limits.EQUILIBRIA._replace(most=2))
    assert "more than 2 extreme equilibria" in gtml.error(*SEXES)


def mixed(row, column):
    return Equilibrium([*map(Fraction, row.split())], [*map(Fraction, column.split())], 3)


@pytest.mark.parametrize(
    ("damage", "check"),
    [
        (lambda found: [*found[:2], mixed("3/5 2/5", "1/2 1/2")], "gain from deviating"),
        (lambda found: [*found[:2], mixed("1/2 1/2", "2/5 3/5")], "gain from deviating"),
        (lambda found: [*found[:2], mixed("6/5 4/5", "2/5 3/5")], "normalisation error"),
        (lambda found: found[:2], "index sum error"),
        (lambda found: found[2:], "index sum error"),
        (lambda found: [], "index sum error"),
    ],
)
def test_a_wrong_or_missing_equilibrium_fails_its_check(gtml, monkeypatch, damage, check):
    solve = general_sum.extreme_equilibria
    monkeypatch.setattr(general_sum, "extreme_equilibria", lambda *a: damage(solve(*a)))
    assert check in failed_checks(gtml.json(*SEXES, code=1))


@pytest.mark.parametrize("seed", range(10))
def test_the_indices_of_a_generic_game_sum_to_one(gtml, seed):
    rng = np.random.default_rng(seed)
    result = gtml.json(*game(*rng.integers(-(10**6), 10**6, (2, *rng.integers(2, 8, 2)))))
    assert {"name": "index sum error", "value": 0, "bound": 0, "holds": True} in result["checks"]
    assert len(result["equilibria"]) % 2 == 1


def test_a_large_game_reports_its_progress(monkeypatch):
    monkeypatch.setattr("gtml_cli.engines.games.polytope._SUBTREES", 10)
    identity, blocks = np.eye(7, dtype=int).tolist(), []
    jobs.run(SolveSpec(payoffs=identity, column_payoffs=identity), blocks.append)
    assert len(blocks) >= 20
    assert {block.expected for block in blocks} == {sum(map(len, blocks))}


def test_many_equilibria_fit_a_screen_and_a_figure(gtml):
    labels = ",".join(f"{'a very long name ' * 9}{number}" for number in range(5))
    payoffs = np.diag(np.arange(5) * 1e7 + 0.123456789)
    arguments = (*game(payoffs, payoffs), "--rows", labels, "--columns", labels)
    lines = gtml(*arguments, "--plot", "p.svg").out.splitlines()
    assert len(lines) <= 30
    assert max(map(len, lines)) <= 80
    assert Path("p.svg").read_text().startswith("<?xml")
    assert "\n  31  " in gtml(*arguments, "--points", "all").out
