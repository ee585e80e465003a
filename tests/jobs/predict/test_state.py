import itertools
import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gtml_cli.engines.forecasting.catalog import FORECAST_RULE_KEYS
from tests.support import ROOT, close, shares

NAMED = "--target", "y", "--index", "t"
STATE = *NAMED, "--state", "s.json"
HEADER, NAN = "t,y,a,b,c", math.nan
TOTALS = [
    "rounds",
    "total_loss",
    "best_loss",
    "regret",
    "regret_bound",
    "mistakes",
    "rmse",
    "mae",
    "mape",
]


def assert_same_run(found, expected):
    for name in [*TOTALS, "weights", "expert_losses"]:
        assert found[name] == (expected[name] and pytest.approx(expected[name], rel=1e-10)), name
    for ours, theirs in zip(found["forecasts"], expected["forecasts"], strict=True):
        assert ours["index"] == theirs["index"]
        assert ours["prediction"] == theirs["prediction"] or ours["prediction"] == close(
            theirs["prediction"], 1e-10
        )
    if expected["oracles"]:
        assert found["oracles"] == {
            "uniform": close(expected["oracles"]["uniform"]),
            "convex": None,
        }


def rule_flags(rule):
    return ["--rule", rule, *["--eta", 0.4] * ("eta" in FORECAST_RULE_KEYS[rule])]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        (rule, kind)
        for rule in FORECAST_RULE_KEYS
        for kind in (["probabilities"] if rule == "aggregating" else ["numbers", "labels"])
    ],
)
def test_pieces_run_in_turn_equal_one_run(gtml, table, rows_of, rule, kind, seed):
    rng, rows = np.random.default_rng(seed), rows_of(kind, 40, seed)
    flags = [*rule_flags(rule), *["--loss", "brier"] * (kind == "probabilities")]
    for place in [*rng.choice(40, seed), 39]:
        rows[place][1] = NAN
    whole = gtml.json("predict", table(HEADER, rows), *NAMED, *flags, "--predictions", "p.csv")
    expected, written = Path("p.csv").read_text().splitlines(), {}
    cuts = [0, *sorted(rng.choice(range(1, 40), 5, replace=False)), 40]
    for start, end in itertools.pairwise(cuts):
        piece = table(HEADER, rows[start:end])
        result = gtml.json("predict", piece, *STATE, *flags, "--predictions", "p.csv")
        written |= dict(line.split(",") for line in Path("p.csv").read_text().splitlines())
    assert_same_run(result, whole)
    for index, prediction in (line.split(",") for line in expected[1:]):
        assert written[index] == prediction or float(written[index]) == close(prediction, 1e-10)


def test_a_late_outcome_is_learned_in_its_place(gtml, table, rows_of):
    rows = rows_of("numbers", 12)
    whole = gtml.json("predict", table(HEADER, rows), *NAMED)
    early = [[t, NAN if t in (104, 107) else y, *rest] for t, y, *rest in rows]
    assert gtml.json("predict", table(HEADER, early, "early.csv"), *STATE)["rounds"] == 10
    gtml.json("predict", table(HEADER, [rows[7]]), *STATE)
    gtml.json("predict", "early.csv", *STATE)  # an old file must not take the outcome back
    outcome_alone = table("t,y", [rows[4][:2]])
    assert_same_run(gtml.json("predict", outcome_alone, *STATE), whole)
    assert json.loads(Path("s.json").read_text())["learner"]["pending"] == []


@pytest.mark.parametrize("last_outcome", [0.5, NAN])
@pytest.mark.parametrize("rule", ["adahedge", "hedge"])
def test_the_same_file_twice_changes_nothing(gtml, table, rows_of, rule, last_outcome):
    rows = rows_of("numbers", 9)
    rows[-1][1] = last_outcome
    command = "predict", table(HEADER, rows), *STATE, *rule_flags(rule)
    first, saved = gtml.json(*command), Path("s.json").read_bytes()
    again = gtml.json(*command)
    assert Path("s.json").read_bytes() == saved
    assert all(again[name] == first[name] for name in [*TOTALS, "weights", "forecasts"])
    assert again["notes"][0].startswith("Skipped")
    assert gtml(*command, "--plot", "p.png").code == 0


def test_an_absent_column_is_asleep_and_order_and_case_do_not_matter(gtml, table, rows_of):
    rows = rows_of("numbers", 20)
    whole = gtml.json(
        "predict", table(HEADER, rows[:10] + [[*row[:4], NAN] for row in rows[10:]]), *NAMED
    )
    gtml.json("predict", table(HEADER, rows[:10]), *STATE, "--experts", "a,b,c")
    later = table("B,t,y,A", [[b, t, y, a] for t, y, a, b, _ in rows[10:]])
    assert_same_run(gtml.json("predict", later, *STATE, "--experts", "a,b,c"), whole)


@pytest.mark.parametrize("rule", [rule for rule in FORECAST_RULE_KEYS if rule != "aggregating"])
def test_a_new_column_was_asleep(gtml, table, rows_of, rule):
    rows, flags = rows_of("numbers", 20), rule_flags(rule)
    rows = [[*row[:4], NAN] for row in rows[:10]] + rows[10:]
    whole = gtml.json("predict", table(HEADER, rows), *NAMED, *flags)
    gtml.json("predict", table("t,y,a,b", [row[:4] for row in rows[:10]]), *STATE, *flags)
    result = gtml.json("predict", table(HEADER, rows[10:]), *STATE)
    assert "New, and asleep until now: 'c'." in result["notes"]
    assert shares(result["weights"]) == close(shares(whole["weights"]), 0.05)
    if rule in ("hedge", "ml-poly", "boa"):
        assert_same_run(result, whole)
    else:
        assert result["regret_bound"] is None


def test_a_growing_table_of_outcomes_reaches_the_rows_held(gtml, table, rows_of):
    rows = rows_of("numbers", 5)
    for day, (t, _, *forecasts) in enumerate(rows):
        known = table("t,y", [[0, 0.5], *(row[:2] for row in rows[:day])], "o.csv")
        result = gtml.json(
            "predict", table("t,a,b,c", [[t, *forecasts]]), *STATE, "--outcomes", known
        )
    rows[-1][1] = NAN
    assert_same_run(result, gtml.json("predict", table(HEADER, rows), *NAMED))


@pytest.mark.parametrize(
    "rows",
    [
        [[1, "NA", "EU", "NA"], [2, "NA", "NA", "NA"], [3, "EU", "NA", "EU"], [4, NAN, "NA", "NA"]],
        [[1, "3+", "3+", "3+"], [2, "3+", 1, 2], [3, 1, 1, "3+"], [4, 2, "3+", 2]],
    ],
)
def test_labels_stay_text_on_days_when_they_do_not_look_it(gtml, table, rows):
    for row in rows:
        result = gtml.json("predict", table("t,y,a,b", [row]), *STATE)
    whole = gtml.json("predict", table("t,y,a,b", rows), *NAMED, "--rule", "adahedge")
    assert_same_run(result, whole)


def test_numbers_are_not_taken_as_labels_because_the_first_rows_were_zeros(gtml, table):
    gtml.json("predict", table("t,y,a", [[1, 0, 0]]), *STATE)
    assert "--loss" in gtml.error("predict", table("t,y,a", [[2, 4, 3.5]]), *STATE)


def test_day_and_month_are_never_guessed_and_their_order_is_remembered(gtml, table):
    first = table("t,y,a", [["02/01/2024", 2, 3]])
    assert "--dates dmy" in gtml.error("predict", first, *STATE)
    gtml.json("predict", first, *STATE, "--dates", "dmy")
    for day, rounds in ("01/02/2024", 2), ("Jan 20 2024", 2), ("2024-02-02T06:00Z", 3):
        assert gtml.json("predict", table("t,y,a", [[day, 2, 3]]), *STATE)["rounds"] == rounds


@pytest.mark.parametrize(
    ("rows", "flags", "words"),
    [
        ([[7, 2, 3]], ["--rule", "boa"], "rule is boa here, but s.json has adahedge"),
        ([[7, 2, 3]], ["--loss", "absolute"], "loss is absolute"),
        ([[7, 2, 3]], ["--no-gradient"], "gradient is False"),
        ([[7, 2, 3]], ["--set", "hypotheses.h=a"], "hypotheses is"),
        ([[7, 2, 3]], ["--passes", 2], "not used with a state"),
        ([[7, 2, 3], [7, 2, 3]], [], "line 3: in column 't', the index does not increase"),
        ([["2024-01-01", 2, 3]], [], "another kind"),
        ([["soon", 2, 3]], [], "not a number or a date"),
        ([[7, 2, 3], [NAN, 2, 3]], [], "index is missing"),
        ([[7, 2, 3]], ["--predictions", "nowhere/p.csv"], "cannot write"),
        ([[7, 2, 3]], ["--expect", "rgret < 1"], "unknown name"),
    ],
)
def test_a_failed_run_leaves_the_state(gtml, table, rows, flags, words):
    gtml.json("predict", table("t,y,a", [[1, 2, 3]]), *STATE)
    saved = Path("s.json").read_bytes()
    assert words in gtml.error("predict", table("t,y,a", rows), *STATE, *flags)
    assert Path("s.json").read_bytes() == saved


def test_a_state_needs_an_index_and_a_rate_that_ignores_the_future(gtml, table):
    data = table("t,y,a", [[1, 0, 1]])
    assert "needs index" in gtml.error("predict", data, "--target", "y", "--state", "s.json")
    assert "rows to come" in gtml.error("predict", data, *STATE, "--rule", "hedge")
    assert gtml.json("predict", data, *STATE)["rule"] == "adahedge"


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1]", "damaged"),
        (lambda text: text.replace('"rounds": 1.0', '"rounds": 2.0'), "damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "upgrade gtml"),
    ],
)
def test_a_damaged_or_newer_state_is_an_error_and_is_left_as_it_is(gtml, table, damage, words):
    data = table("t,y,a", [[1, 2, 3]])
    gtml.json("predict", data, *STATE)
    Path("s.json").write_text(text := damage(Path("s.json").read_text()))
    assert words in gtml.error("predict", data, *STATE)
    assert Path("s.json").read_text() == text


def test_a_state_of_format_1_opens_whole(gtml, table):
    shutil.copy(ROOT / "tests/fixtures/sales-state-format-1.json", "s.json")
    spec = gtml("examples", "sales").out
    late = table("day,sales", [["2024-03-11", 160]])
    result = gtml.json("predict", late, "--target", "sales", "--index", "day", "--state", "s.json")
    assert_same_run(result, gtml.json("predict", "-", "--set", "data.sales.10=160", stdin=spec))


# Runs gtml, and kills it on its way into the given call of os.replace.
KILLED = """
import os, signal, sys
from gtml_cli.cli.main import run
left, replace = int(sys.argv[1]), os.replace
def dying(*paths):
    global left
    if (left := left - 1) == 0:
        os.kill(os.getpid(), signal.SIGKILL)
    replace(*paths)
os.replace = dying
run(sys.argv[2:])
"""


@pytest.mark.parametrize("fatal_call", ["1", "2"])
def test_a_kill_leaves_the_old_state_and_no_lock(gtml, table, rows_of, fatal_call):
    rows = rows_of("numbers", 10)
    whole = gtml.json("predict", table(HEADER, rows), *NAMED)
    gtml.json("predict", table(HEADER, rows[:5]), *STATE)
    saved = Path("s.json").read_bytes()
    command = "predict", table(HEADER, rows[5:]), *STATE, "--predictions", "p.csv"
    assert subprocess.run([sys.executable, "-c", KILLED, fatal_call, *command]).returncode == -9
    assert Path("s.json").read_bytes() == saved
    assert_same_run(gtml.json(*command), whole)


def test_runs_at_once_all_count(gtml, table, rows_of):
    first, *rows = rows_of("numbers", 7)
    # An open first row lets the others arrive in any order.
    gtml.json("predict", table(HEADER, [[first[0], NAN, *first[2:]]]), *STATE)
    files = [table(HEADER, [row], f"{row[0]}.csv") for row in rows]
    command = [sys.executable, "-m", "gtml_cli", "predict", *STATE]
    children = [subprocess.Popen([*command, file], stdout=subprocess.DEVNULL) for file in files]
    assert [child.wait() for child in children] == [0] * 6
    assert gtml.json("predict", table(HEADER, [first]), *STATE)["rounds"] == 7
