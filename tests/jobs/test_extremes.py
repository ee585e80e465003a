"""Every command at the ends of the floats, and with nothing to choose between.

A numpy warning is an error in tests, and so would show as exit 70.
"""

import math

import numpy as np
import pytest

from gtml_cli.cli import execute
from gtml_cli.outputs.json_text import json_line
from tests.support import flow, shares

SCALES = [1e-300, 1e300]
RULES = ["hedge", "linear", "optimistic", "fixed-share", "adahedge", "ml-poly", "boa"]
GAME = np.array([[4.0, 1], [1, 2]])  # both play (1/4, 3/4), and the value is 7/4
FLAT = [[[5]], [[1, 2, 3]], [[0, 0], [0, 0]]]


@pytest.fixture
def answer(gtml, monkeypatch):
    """The JSON of a run whose checks hold, with no NaN, in it or in the terminal's report."""

    def without_nan(value):
        assert ": nan" not in repr(value)
        return json_line(value)

    def run(*arguments, plot=False):
        words = [word if isinstance(word, str) else flow(word) for word in arguments]
        shown = gtml(*words, *["--plot", "figure.svg"] * plot)
        assert (shown.code, shown.err) == (0, "")
        assert "nan" not in shown.out.split()
        return gtml.json(*words)

    monkeypatch.setattr(execute, "json_line", without_nan)
    return run


def near(expected, tolerance=1e-9):
    return pytest.approx(expected, rel=tolerance, abs=0)


def table(rows):
    return "a,b,y\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("scale", SCALES)
def test_solve_at_any_scale(answer, gtml, scale):
    assert answer("solve", "--payoffs", GAME * scale)["value"] == near(1.75 * scale)
    learned = answer("solve", "--payoffs", GAME * scale, "--method", "mw", "--tolerance", "0.1")
    assert learned["lower"] <= 1.75 * scale <= learned["upper"]
    both = answer("solve", "--payoffs", GAME * scale, "--column-payoffs", GAME * scale)
    found = sorted(each["row_payoff"] for each in both["equilibria"])
    assert found == near([1.75 * scale, 2 * scale, 4 * scale])

    ranked = "solve", "--payoffs", flow(np.array([[1.0], [2], [3]]) * scale), "--select"
    words = gtml(*ranked, "max-entropy", "--rows", "last,middle,first").out.split()[::-1]
    assert words.index("last") < words.index("middle") < words.index("first")


@pytest.mark.parametrize("payoffs", FLAT)
@pytest.mark.parametrize("flags", [[], ["--method", "mw"], ["--select", "max-entropy"]])
def test_solve_with_no_choice(answer, payoffs, flags):
    assert answer("solve", "--payoffs", payoffs, *flags)["value"] == payoffs[0][0]


@pytest.mark.parametrize("rule", RULES)
def test_mw_at_any_scale_and_with_no_choice(answer, gtml, rule):
    for scale in SCALES:  # an even mix loses 1, where the best action loses -1
        result = answer("mw", "--stream", [[-scale, 3 * scale]], "--rule", rule)
        assert result["regret"] == near(2 * scale)
    for losses in FLAT:
        assert answer("mw", "--losses", losses, "--rounds", "3", "--rule", rule)["regret"] == 0
    if rule != "ml-poly":
        result = answer("mw", "--stream", [[0, 1]], "--rule", rule, "--prior", "0,1")
        assert result["regret"] == 1


@pytest.mark.parametrize(
    ("loss", "power", "cost"),
    [("square", 2, 4), ("absolute", 1, 2), ("percentage", 0, 0.5), ("pinball", 1, 1)],
)
def test_predict_one_row_at_any_scale(answer, gtml, write, loss, power, cost):
    run = "predict", "rows.csv", "--target", "y", "--loss", loss
    for scale in 1e-140, 1e140, *SCALES:
        write("rows.csv", table([[scale, 3 * scale, 4 * scale]]))
        if power and scale in SCALES:
            assert gtml.error(*run).endswith("rescale the numbers")
        else:
            assert answer(*run)["total_loss"] == near(cost * scale**power)


@pytest.mark.parametrize(
    ("loss", "cost"), [("zero-one", 0.5), ("log", math.log(2)), ("brier", 0.25)]
)
def test_predict_experts_who_are_certain(answer, write, loss, cost):
    rows = write("rows.csv", table([[0 if loss == "zero-one" else 1e-300, 1, 1]]))
    run = "predict", rows, "--target", "y", "--loss", loss
    assert answer(*run)["total_loss"] == near(cost)
    assert answer(*run, "--prior", "0,1")["total_loss"] == 0


def test_predict_rows_of_very_different_sizes(answer, gtml, write):
    rows = [[1e-150, 3e-150, 2e-150], [1e150, 1e150, 2e150]]  # the even mix is right, then 50% off
    run = "predict", write("rows.csv", table(rows)), "--target", "y"
    assert answer(*run, "--loss", "percentage")["oracles"]["convex"] == near(0.5)
    too_fast = "--loss", "absolute", "--rule", "hedge", "--eta", "1e200", "--no-gradient"
    assert gtml.error(*run, *too_fast).endswith("lower eta")


@pytest.mark.parametrize("scale", SCALES)
def test_replicate_at_any_scale(answer, scale):
    run = "replicate", "--payoffs", np.array([[2.0, 2], [1, 1]]) * scale, "--start", "1/2,1/2"
    assert shares(answer(*run, "--generations", "2")["final"]) == near([0.8, 0.2])
    result = answer(*run, "--time", math.log(4) / scale, plot=scale > 1)
    assert shares(result["final"]) == near([0.8, 0.2])
    assert result["ess"] == [{"1": 1, "2": 0}]


@pytest.mark.parametrize("time", [1e-300, 1e307])
@pytest.mark.parametrize("size", [1, 2])
def test_replicate_with_no_choice(answer, size, time):
    run = "replicate", "--payoffs", np.zeros((size, size)), "--start", "uniform", "--starts", "3"
    result = answer(*run, "--time", time)
    assert (shares(result["final"]), result["unsettled"]) == ([1 / size] * size, 0)


@pytest.mark.parametrize(
    "rows",
    [
        ["--likelihoods", [[1e-300, 2e-300, 1], [1e300, 1e300, 0]]],
        ["--log-likelihoods", [[1e300, 1e300, 1e300], [0, math.log(2), 0]]],
        ["--log-likelihoods", [[0, math.log(2), 0], [-1e17, -1e17, 0]]],
    ],
)
def test_bayes_keeps_the_prior_and_the_evidence_beside_huge_numbers(answer, rows):
    assert shares(answer("bayes", *rows, "--prior", "1,2,0")["posterior"]) == near([0.2, 0.8, 0])


@pytest.mark.parametrize("scale", SCALES)
def test_boost_classify_and_entropy_at_any_scale(answer, write, scale):
    rows = write("rows.csv", table([[scale, 0, "p"], [3 * scale, 0, "q"]]))
    (step,) = answer("boost", rows, "--save", "model.json")["trajectory"]
    assert float(step["rule"].removeprefix("a <= ")) == near(2 * scale)
    predicted = answer("classify", "model.json", rows)["trajectory"]
    assert [row["prediction"] for row in predicted] == ["p", "q"]
    result = answer("entropy", f"{scale},0", f"{scale},{scale}")
    assert (result["entropy"], result["kl"]) == (0, 1)


def test_boost_with_ties_everywhere(answer, write):
    result = answer("boost", write("rows.csv", table([[1, 1, "p"], [1, 1, "q"]])))
    assert (result["stopped"], result["train_error"]) == ("no edge", 0.5)
