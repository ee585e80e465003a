import csv
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from scipy.optimize import minimize

from gtml_cli.jobs.solve import ranking
from tests.support import close, failed_checks, shares

CYCLE = "a b a; b c b; c a c"
# a takes 3 of 4 from b, and b 2 of 3 from c: odds of 6 to 1 that a beats c.
CHAIN = "a b a; a b a; a b a; a b b; b c b; b c b; b c c"


@pytest.fixture
def log(write):
    def arguments(rows, header="left,right,winner"):
        text = "\n".join([header, *(row.strip().replace(" ", ",") for row in rows.split(";"))])
        return "solve", "--matches", write("log.csv", text)

    return arguments


def test_an_entry_is_wins_less_losses_over_the_pairs_matches(gtml, log):
    rows = "a b left; b a A; a b Tie; a b b; c b RIGHT; c a c; a c draw; d a a; d b b; d c tie"
    result = gtml.json(*log(rows))
    # In a cycle of three, each one's share goes with the margin between the other two.
    assert result["exact"]["row_strategy"] == {"a": "4/7", "b": "2/7", "c": "1/7", "d": "0"}
    assert shares(result["ratings"]) == [0, 0, 0, close("-6/7")]
    assert (result["ranking"], result["matches"], result["unmet_pairs"]) == ([*"abcd"], 10, 0)
    assert (result["value"], result["settings"]["select"]) == (0, "max-entropy")


@pytest.mark.parametrize(
    ("rows", "header", "flags", "best"),
    [
        ("x y; x y", "winner,loser", ["--players", "winner,loser"], "x"),
        ("1 x y y", "id,P,Q,Won", ["--players", "p,q", "--winner", "won"], "y"),
        ("7 8 8; 8 7 8", "left,right,winner", [], "8"),
        ("b a b; b c b; c a c", "a,b,winner", [], "b"),
        ("b a b; c a b; b c b", "a,b,winner", [], "a"),
    ],
)
def test_ways_to_name_the_winner(gtml, log, rows, header, flags, best):
    assert gtml.json(*log(rows, header), *flags)["row_strategy"][best] == 1


def test_odd_spaces_make_no_new_player_but_letter_case_does(gtml, write):
    file = write("log.csv", "x,y,winner\nbig al,Bo,Bo\nbig\u00a0al,bo,big  al\n")
    result = gtml.json("solve", "--matches", file, "--unmet", "tie")
    assert list(result["ratings"]) == ["big al", "Bo", "bo"]
    assert result["notes"][0] == "'Bo' and 'bo' were read as different players."


@pytest.mark.parametrize("mark", [",", "\t"])
def test_numbers_inside_names_do_not_hide_the_delimiter(gtml, write, mark):
    text = "x,y,winner\nGPT 4 mini,Llama 2 chat,x\nLlama 2 chat,GPT 4 mini,tie\n"
    result = gtml.json("solve", "--matches", write("log.csv", text.replace(",", mark)))
    assert result["ratings"] == {"GPT 4 mini": 0, "Llama 2 chat": -0.5}


def test_pairs_that_never_met_need_a_choice(gtml, log):
    message = gtml.error(*log(CHAIN))
    assert "1 of the 3 pairs of players never met, such as 'a' and 'c'" in message
    assert "--unmet tie, or --unmet elo" in message
    tied = gtml.json(*log(CHAIN), "--unmet", "tie")
    assert shares(tied["row_strategy"]) == close([0.5, 0, 0.5], 1e-9)
    filled = gtml.json(*log(CHAIN), "--unmet", "elo", "--plot", "p.svg")
    assert shares(filled["ratings"]) == close([0, "-1/2", "-5/7"])
    assert filled["elo"]["a"] - filled["elo"]["c"] == close(400 * np.log10(6))
    assert Path("p.svg").read_text().startswith("<?xml")


def test_an_unbeaten_player_leaves_the_fit_finite(gtml, log):
    result = gtml.json(*log(f"{CYCLE}; top a top; top b top; c last c"), "--unmet", "elo")
    assert (result["ranking"][0], result["row_strategy"]["top"]) == ("top", 1)
    assert -1 < result["ratings"]["last"] < result["ratings"]["c"] < 0
    assert "never dropped a point" in result["notes"][1]


def test_groups_that_never_met_are_named(gtml, log):
    arguments = log(f"{CYCLE}; d a d; x y x")
    groups = "('a', 'b', 'c' and 1 more), ('x', 'y')"
    assert groups in gtml.error(*arguments, "--unmet", "elo")
    assert groups in gtml.json(*arguments, "--unmet", "tie")["notes"][1]


@pytest.mark.parametrize(
    ("rows", "flags", "words"),
    [
        (f"{CYCLE}; a b nobody", [], "line 5: in column 'winner', 'nobody' names no winner"),
        (f"{CYCLE}; a b c", [], "line 5: in column 'winner', 'c' names no winner"),
        (f"a b ,; {CYCLE}", [], "line 2: in column 'winner', an empty cell names no winner"),
        (f"{CYCLE}; b b tie", [], "line 5: 'b' plays itself"),
        (f"{CYCLE}; a ? a", [], "line 5: in column 'right', a player's name is missing"),
        ("a b a; b a right; a left left", [], "line 4: in column 'winner', 'left' may be"),
        (CYCLE, ["--players", "left"], "name two columns"),
        (CYCLE, ["--players", "left,rigth"], "did you mean 'right'"),
        (CYCLE, ["--players", "left,LEFT"], "say which columns"),
        (CYCLE, ["--method", "mw"], "method is not used"),
        (CYCLE, ["--rows", "a,b,c"], "rows is not used"),
        (CYCLE, ["--payoffs", "[[1]]"], "both payoffs and matches"),
        (CHAIN, ["--unmet", "elo", "--exact"], "not in fractions"),
        (";".join(f"p{n} q{n} tie" for n in range(2501)), [], "more than 5,000 players"),
    ],
    ids=range(14),
)
def test_bad_input(gtml, log, rows, flags, words):
    assert words in gtml.error(*log(rows), *flags)


def test_a_fault_in_an_inline_log_names_its_line(gtml):
    spec = "matches:\n  - {x: a, y: b, winner: a}\n  - {x: a, y: a, winner: a}\n"
    assert "line 3: row 2 of matches: 'a' plays itself" in gtml.error("solve", "-", stdin=spec)


def test_the_keys_of_a_log_need_one(gtml):
    assert "unmet is not used" in gtml.error("solve", "--payoffs", "[[1]]", "--unmet", "tie")


def test_a_wrong_fit_fails_its_check(gtml, log, monkeypatch):
    def stretched(points, fit=ranking.fit_strengths):
        return fit(points)._replace(strengths=1.001 * fit(points).strengths)

    monkeypatch.setattr(ranking, "fit_strengths", stretched)
    assert failed_checks(gtml.json(*log(CHAIN), "--unmet", "elo", code=1)) == ["Elo fit error"]


@pytest.mark.parametrize("name", ["player-number-{}", "{}"])
def test_a_long_log(gtml, write, name):
    rng = np.random.default_rng(0)
    first = np.append(rng.integers(0, 20, 120_000), 20)
    second = (first + rng.integers(1, 20, len(first))) % 20
    second[-1] = 0
    rows = [f"{name},{name},{name}".format(a, b, max(a, b)) for a, b in np.c_[first, second] + 100]
    file = write("log.csv", "\n".join(["x,y,winner", *rows]))
    result = gtml.json("solve", "--matches", file, "--unmet", "tie")
    assert (result["matches"], result["unmet_pairs"]) == (120_001, 19)
    assert list(result["ratings"])[::20] == [name.format(first[0] + 100), name.format(120)]
    assert result["row_strategy"][name.format(119)] > 0 == result["row_strategy"][name.format(117)]


def test_a_category_that_no_row_has_is_no_player(gtml):
    names = pa.array(["ghost", "a", "b"])
    x, y = (pa.DictionaryArray.from_arrays(pa.array([n], pa.int32()), names) for n in (1, 2))
    parquet.write_table(pa.table({"x": x, "y": y, "winner": y}), "log.parquet")
    assert gtml.json("solve", "--matches", "log.parquet")["ranking"] == ["b", "a"]


def payoffs_from_votes(file, players, unmet):
    with file.open(encoding="utf-8") as lines:
        votes = list(csv.DictReader(lines))
    leads, meetings = np.zeros((2, len(players), len(players)))
    for vote in votes:
        pair = [players.index(vote[side]) for side in ("left", "right")]
        leads[pair, pair[::-1]] += {"left": [1, -1], "right": [-1, 1], "tie": 0}[vote["winner"]]
        meetings[pair, pair[::-1]] += 1

    def surprise(strengths):
        return np.sum((meetings + leads) * np.logaddexp(0, strengths - strengths[:, None]))

    strengths = np.zeros(len(players))
    if unmet == "elo":
        strengths = minimize(surprise, strengths, method="BFGS").x
    filled = 2 / (1 + np.exp(strengths - strengths[:, None])) - 1
    return np.where(meetings, leads / meetings.clip(1), filled)


@pytest.mark.parametrize(("unmet", "error"), [("tie", 1e-12), ("elo", 1e-5)])
def test_crowd_votes_on_language_models(gtml, public_data, unmet, error):
    file = public_data / "games/llmfao_crowd-comparisons.csv"
    arguments = "solve", "--matches", file, "--players", "left,right"
    assert "784 of the 1,711 pairs" in gtml.error(*arguments)
    result = gtml.json(*arguments, "--unmet", unmet)
    assert (result["value"], result["matches"], len(result["ratings"])) == (0, 8931, 59)
    payoffs = payoffs_from_votes(file, list(result["ratings"]), unmet)
    ratings, optimum = (np.array(shares(result[name])) for name in ("ratings", "row_strategy"))
    assert ratings == pytest.approx(payoffs @ optimum, abs=error)
    assert set(ratings[optimum > 0]) == {ratings.max()} == {0}
    lines = gtml(*arguments, "--unmet", unmet).out.splitlines()
    assert len(lines) <= 34
