import math
from pathlib import Path

import numpy as np
import pytest

from gtml_cli.engines.forecasting.catalog import FORECAST_RULE_KEYS, LOSS_KINDS
from gtml_cli.jobs.predict import tally
from tests.support import GOLDEN, close, failed_checks, floats, shares

NAMED = "--target", "y", "--index", "t"
NAN = math.nan


def column(result, name):
    return [row[name] for row in result["trajectory"]]


@pytest.mark.parametrize("version", ["corrected", "as_printed"])
def test_the_spam_example(gtml, version):
    golden, spec = GOLDEN["spam"][version], gtml("examples", "spam").out
    flags = ["--set", "hypotheses.a4=a1 and (a2 or a3)"] * (version == "as_printed")
    result = gtml.json("predict", "-", *flags, stdin=spec)
    for row, expected in zip(result["trajectory"], golden["rounds"], strict=True):
        assert shares(row["weights"]) == close(expected["P"])
        assert shares(row["losses"]) == close(expected["losses"])
        assert row["loss"] == close(expected["expected_loss"])
    assert shares(result["weights"]) == close(golden["final_P"])
    assert shares(result["expert_losses"]) == close(golden["hypothesis_mistakes"])
    assert [result["total_loss"], result["regret"]] == close([golden["total"], golden["regret"]])
    assert result["regret_bound"] + result["best_loss"] == close(golden["hedge_bound"])
    passes = gtml.json("predict", "-", *flags, "--passes", 50, stdin=spec)
    np.testing.assert_allclose(shares(passes["weights"]), golden["P_after_50_passes"], rtol=1e-11)


def test_drawn_mistakes_may_pass_the_bound_on_expected_ones(gtml, write):
    golden = GOLDEN["counterexamples"]["mistake_bound_only_in_expectation"]
    spec = "predict", write("s.yaml", gtml("examples", "spam").out)
    perfect = "--set", "hypotheses.a4=a1 and (a2 or a3)"
    runs = [gtml.json(*spec, *perfect, "--seed", seed) for seed in range(150)]
    for run in runs:
        wrong = np.not_equal(column(run, "prediction"), column(run, "outcome"))
        assert run["mistakes"] == wrong.sum()
    share = np.mean([run["mistakes"] > golden["bound"] for run in runs])
    assert share == pytest.approx(floats(golden["probability_of_3_or_more_mistakes"]), abs=0.07)


@pytest.mark.parametrize(
    ("rule", "rmse", "digits"),
    [("ml-poly", 1457.48, 2), ("adahedge", 1460.5, 1), ("boa", 1500.6, 1)],
)
def test_the_french_load(gtml, public_data, rule, rmse, digits):
    experts, targets = (
        public_data / f"experts/opera_{part}.csv" for part in ("experts", "targets")
    )
    result = gtml.json("predict", experts, "--outcomes", targets, "--rule", rule)
    assert round(result["rmse"], digits) == rmse
    totals = np.array([result["best_loss"], *shares(result["oracles"])])
    assert np.sqrt(totals / result["rounds"]).round(2).tolist() == [1479.80, 1560.17, 1442.43]
    if rule == "ml-poly":
        assert np.round(shares(result["weights"]), 4).tolist() == [0.5771, 0.4229, 0]


def test_the_polls(gtml, public_data):
    polls = (
        "predict",
        public_data / "experts/trump_approval.csv.gz",
        "--target",
        "five_thirty_eight",
    )
    assert "counter" in gtml.error(*polls)
    polls += "--index", "ordinal_date"
    assert round(gtml.json(*polls)["mae"], 3) == 0.491
    assert round(gtml.json(*polls, "--rule", "ml-poly")["mae"], 3) == 0.496
    result = gtml.json(*polls, "--loss", "absolute")
    totals = np.array([result["best_loss"], result["oracles"]["uniform"]])
    assert (totals / result["rounds"]).round(4).tolist() == [1.1106, 0.6619]


def test_hedge_on_raw_square_losses(gtml, table):
    data = table("y,a,b", [[150, 100, 110]] * 3)
    result = gtml.json(
        "predict", data, "--target", "y", "--rule", "hedge", "--eta", 1, "--no-gradient"
    )
    assert column(result, "prediction") == [105, 110, 110]


@pytest.mark.parametrize("rule", [rule for rule in FORECAST_RULE_KEYS if rule != "aggregating"])
@pytest.mark.parametrize("copies", [1, 3])
def test_one_expert_or_identical_ones_give_its_forecasts(gtml, table, rule, copies):
    data = table(
        "y" + ",a,b,c"[: 2 * copies],
        [[y, *[x] * copies] for y, x in [(2, 0.1), (5, 7.3), (1, 0.7)]],
    )
    result = gtml.json("predict", data, "--target", "y", "--rule", rule)
    assert (column(result, "prediction"), result["regret"]) == ([0.1, 7.3, 0.7], 0)


def test_sleepers(gtml, table):
    data = table("y,a,b,c,never", [[1, 0, 2, 4, NAN], [1, 0, 3, NAN, NAN], [NAN, 5, NAN, NAN, NAN]])
    flags = "--rule", "hedge", "--beta", 0.5, "--no-gradient", "--loss", "absolute"
    result = gtml.json("predict", data, "--target", "y", *flags)
    assert [shares(weights) for weights in column(result, "weights")] == [
        close(["1/3"] * 3 + [0]),
        close([0.5, 0.5, 0, 0]),
    ]
    assert shares(result["expert_losses"]) == close([2, 3, 3.5, 1.5])
    assert (result["best_expert"], result["weights"]["never"]) == ("a", 0)
    assert result["forecasts"] == [{"index": 3, "prediction": 5}]
    assert "'never' was always asleep" in result["notes"][0]


def test_awake_experts_of_no_weight_share_evenly(gtml, table):
    data = table("y,a,b,c", [[1, NAN, 2, 4]])
    assert column(gtml.json("predict", data, "--target", "y", "--prior", "a"), "prediction") == [3]


def test_the_gradient_trick_follows_its_recurrence(gtml, table, rows_of):
    rows = np.array(rows_of("numbers", 30))
    flags = "--rule", "hedge", "--eta", 3, "--loss", "pinball", "--quantile", 0.9
    result = gtml.json("predict", table("t,y,a,b,c", rows.tolist()), *NAMED, *flags)
    weights = np.ones(3)
    for (_, outcome, *forecasts), row in zip(rows, result["trajectory"], strict=True):
        awake = np.isfinite(forecasts)
        mean = np.average(np.array(forecasts)[awake], weights=weights[awake])
        weights *= np.exp(-3 * (0.1 if mean > outcome else -0.9) * np.where(awake, forecasts, mean))
        assert row["prediction"] == close(mean)
        assert row["loss"] == close(max(0.9 * (outcome - mean), 0.1 * (mean - outcome)))


def test_auto_tunes_to_the_spread_times_the_steepest_slope(gtml, table):
    data = table("y,a,b", [[150, 100, 110], [0, 1, 2]])
    result = gtml.json("predict", data, "--target", "y", "--rule", "hedge")
    assert result["settings"]["eta"] == close(math.log1p(math.sqrt(math.log(2))) / (10 * 100))


def test_aggregating_under_log_loss_is_bayes(gtml, table):
    rows = [[1, 0.9, 0.5, 0], [0, 0.9, 0.5, 0], [1, 0.9, 0.5, 0]]
    result = gtml.json("predict", table("y,a,b,c", rows), "--target", "y", "--loss", "log")
    assert result["total_loss"] == close(-math.log((0.081 + 0.125) / 3))
    assert shares(result["weights"]) == close([0.081 / 0.206, 0.125 / 0.206, 0])
    assert (result["regret_bound"], result["expert_losses"]["c"]) == (close(math.log(3)), "inf")


def test_a_near_certain_miss_costs_what_it_should(gtml, table):
    data = table("y,sure,unsure", [[1, 1, 0.5]] * 100 + [[0, 1, 0.5]])
    result = gtml.json("predict", data, "--target", "y", "--loss", "log")
    assert result["total_loss"] == close(102 * math.log(2))


def test_aggregating_under_brier_loss(gtml, table):
    result = gtml.json(
        "predict", table("y,a,b", [[1, 0.2, 0.9]]), "--target", "y", "--loss", "brier"
    )
    mix = [-math.log(np.exp(-2 * (np.array([0.2, 0.9]) - y) ** 2).mean()) / 2 for y in (0, 1)]
    assert column(result, "prediction") == close([0.5 + (mix[0] - mix[1]) / 2])
    assert result["regret_bound"] == close(math.log(2) / 2)


@pytest.mark.parametrize("rule", FORECAST_RULE_KEYS)
@pytest.mark.parametrize("loss", LOSS_KINDS)
def test_every_loss_under_every_rule_keeps_its_checks(gtml, table, rows_of, loss, rule):
    kind = LOSS_KINDS[loss]
    command = (
        "predict",
        table("t,y,a,b,c", rows_of(kind, 150)),
        *NAMED,
        "--loss",
        loss,
        "--rule",
        rule,
    )
    if rule == "aggregating" and kind != "probabilities":
        assert "log or brier" in gtml.error(*command)
        return
    has_gradient = kind != "labels" and rule != "aggregating"
    for flags in [["--no-gradient"], ["--gradient"]][: 1 + has_gradient]:
        result = gtml.json(*command, *flags, "--points", "all")
        assert result["total_loss"] == close(sum(column(result, "loss")))
        assert result["regret"] == close(result["trajectory"][-1]["regret"])
        has_bound = rule in ("hedge", "linear", "adahedge", "aggregating")
        assert (result["checks"][0]["name"] == "regret") == has_bound


@pytest.mark.parametrize(("scale", "shift"), [(1e-120, 0), (1e120, 0), (1, 1e6)])
@pytest.mark.parametrize("rule", ["adahedge", "ml-poly", "boa", "hedge", "linear"])
def test_forecasts_are_the_same_in_any_units(gtml, table, rows_of, rule, scale, shift):
    rows = np.array(rows_of("numbers", 60))[:, 1:] * 100
    if scale < 1 and rule in ("hedge", "linear"):  # losses inside [0, 1] are taken as they are
        scale = 1 / scale
    first, second = (
        gtml.json("predict", table("y,a,b,c", data.tolist()), "--target", "y", "--rule", rule)
        for data in (rows, rows * scale + shift)
    )
    assert (np.array(column(second, "prediction")) - shift) / scale == close(
        column(first, "prediction"), 1e-7
    )
    assert second["oracles"]["convex"] / scale**2 == close(first["oracles"]["convex"], 1e-7)


@pytest.mark.parametrize(
    ("kind", "flags"), [("numbers", []), ("labels", []), ("probabilities", ["--loss", "log"])]
)
def test_changing_the_future_leaves_earlier_forecasts(gtml, table, rows_of, kind, flags):
    rows, others = rows_of(kind, 40), rows_of(kind, 40, seed=1)
    if kind == "numbers":
        others = [[row[0], *(1e6 * cell for cell in row[1:])] for row in others]
    changed = [*rows[:20], [*others[20][:2], *rows[20][2:]], *others[21:]]
    before, after = (
        column(gtml.json("predict", table("t,y,a,b,c", data), *NAMED, *flags), "prediction")
        for data in (rows, changed)
    )
    assert before[:21] == after[:21]
    assert before[21:] != after[21:]


def test_predictions_cover_every_row_and_keep_text_as_text(gtml, table):
    data = table("t,y,a", [["007", "=x", "=x"], ["-1", NAN, "NA"], ['"a,b"', "NA", "NA"]])
    result = gtml.json("predict", data, *NAMED, "--predictions", "p.csv")
    assert (result["rounds"], result["forecasts"]) == (2, [{"index": -1, "prediction": "NA"}])
    written = Path("p.csv").read_text().splitlines()
    assert written == ["index,prediction", '"007","\'=x"', '"-1","NA"', '"a,b","NA"']


def test_columns_by_glob_letter_case_and_position(gtml, table):
    data = table(",Load ,model a,model b,note", [[0, 5, 4, 6, "x"], [1, 6, 5, 8, "y"]])
    for flags in ["--experts", "MODEL*"], ["--ignore", "no*"]:
        assert [*gtml.json("predict", data, "--target", "load", *flags)["weights"]] == [
            "model a",
            "model b",
        ]
    assert [*gtml.json("predict", "-", "--target", 2, stdin="4,5,6\n5,6,8\n")["weights"]] == [
        "1",
        "3",
    ]


def test_true_is_one(gtml, table):
    result = gtml.json(
        "predict", table("y,a,b", [["TRUE", 1, 0], ["False", 0, 0]]), "--target", "y"
    )
    assert (result["loss"], shares(result["expert_losses"])) == ("zero-one", [0, 1])


def test_a_gap_puts_a_hypothesis_to_sleep_unless_it_minds_gaps(gtml, table):
    data = table("x,y", [[5, 1], [NAN, 1]])
    hypotheses = "hypotheses={plain: x > 3, guarded: missing(x) or x > 3, never: 0}"
    result = gtml.json("predict", data, "--target", "y", "--set", hypotheses, "--beta", 0.5)
    assert shares(result["trajectory"][1]["weights"]) == close([0, "2/3", "1/3"])


@pytest.mark.parametrize(
    ("outcomes", "flags"),
    [
        ("y\n1\n\n3\n", []),
        ("1\nNA\n3\n", []),
        ("when,y\n2024-01-15,3\n2024-01-14,\n2024-01-13,1\n", []),
        ("day,y\n15 Jan 2024,3\n13 Jan 2024,1\n20 Jan 2024,9\n", []),
        ("Day,y,z\n2024-01-15,3,0\n2024-01-13,1,0\n", ["--target", "y"]),
    ],
)
def test_outcomes_from_a_second_table(gtml, write, outcomes, flags):
    data = write("d.csv", "day,a\n2024-01-13,2\n2024-01-14,7\n2024-01-15,5\n")
    result = gtml.json(
        "predict", data, "--index", "day", "--outcomes", write("o.csv", outcomes), *flags
    )
    assert column(result, "outcome") == [1, 3]
    assert result["forecasts"] == [{"index": "2024-01-14", "prediction": 7}]


def test_a_falling_index_is_noted(gtml, table):
    data = table("t,y,a", [["2024-02-01", 2, 3], ["2024-01-01", 2, 3]])
    assert "index falls" in gtml.json("predict", data, *NAMED)["notes"][0]


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("y,a\n2,3\n4,\n", [], "line 3: no expert has a forecast"),
        ("y,a\n2,3\n4,5\n4,oops\n", [], "line 4: in column 'a', 'oops' is not a number"),
        ("y,a\n2,3\n4,inf\n", [], "line 3: in column 'a', 'inf' is not a finite"),
        (
            "day,y,a\n3 Jan 2024,2,3\n",
            [],
            "but dates; name it as index or in ignore, or list the experts",
        ),
        ("n,y,a\n" + "".join(f"{n},0,1\n" for n in range(10)), [], "but a counter"),
        ("t,y,a\nMon,2,3\nTue,2,3\nTotal,4,6\n", ["--index", "t"], "line 4: this row sums up"),
        ("city,y,a\nOslo,2,3\n", [], "but text"),
        ("load,a\n2,3\n", [], "no column in d.csv is called 'y'"),
        ("y,a\n2,3\n", ["--experts", "y,a"], "'y' is the target"),
        ("y,a\n2,3\n", ["--experts", "b*"], "is called 'b*'"),
        ("y,a\n2,3\n0,1\n", ["--loss", "percentage"], "line 3: an outcome of 0"),
        ("y,a\n1,1.5\n", ["--loss", "log"], "needs probabilities"),
        ("y,a\n2,0.5\n", ["--loss", "brier"], "outcomes of 0 or 1"),
        ("y,a,b\n1,0.5,0\n0,1,0.5\n", ["--loss", "log"], "line 3: every expert in play ruled out"),
        ("y,a,b\n1,0.5,0\n", ["--loss", "log", "--rule", "hedge"], "only aggregating"),
        ("y,a\nrain,Rain\n", [], "spell the labels alike"),
        ("y,a\n1.1,2\npending,3\n", [], "line 3: in column 'y', 'pending' is not a number"),
        ("y,a\nup,down\n", ["--loss", "square"], "needs numbers"),
        ("y,a\n0,1e300\n", [], "rescale"),
        ("y,a\n0,1e-300\n", [], "rescale"),
        ("y,a\n2,3\n", ["--quantile", 0.9], "quantile is not used"),
        ("y,a\n2,3\n", ["--beta", 0.5], "beta is not used by the rule adahedge"),
        ("y,a\n1,0\n", ["--gradient"], "gradient is not used"),
        ("y,a\n1,0\n", ["--set", "hypotheses.h=y > 0"], "looks at the target"),
        ("y,a\n1,1\n1,0\n", ["--set", "hypotheses.h=log(a)"], "line 3: 'h' has no finite value"),
        ("y,a\nspam,1\n", ["--set", "hypotheses.h=a > 0"], "which no expert gives"),
        ("y,a\n1,7\n", ["--set", "hypotheses.h=a == '7'"], "'7' is not a number"),
        ("y,a\n2,3\n", ["--outcomes", "{y: [1, 2]}"], "2 rows and the data 1"),
        ("y,a\n2,3\n", ["--predictions", "d.csv"], "is an input"),
        ("y,a\n2,3\n", ["--predictions", "p.csv", "--trace", "p.csv"], "would both write"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_fault_names_its_cause(gtml, write, text, flags, words):
    assert words in gtml.error("predict", write("d.csv", text), "--target", "y", *flags)


@pytest.mark.parametrize(
    ("change", "checks"),
    [
        (lambda rows: rows.predictions.__iadd__(1), ["regret", "regret to the best mix"]),
        (lambda rows: rows.weights[3].fill(0.5), ["normalisation error"]),
    ],
)
def test_corrupted_forecasts_fail_their_checks(gtml, table, rows_of, monkeypatch, change, checks):
    honest = tally.combine

    def corrupted(*arguments):
        for rows, state in honest(*arguments):
            change(rows)
            yield rows, state

    monkeypatch.setattr(tally, "combine", corrupted)
    data = table("t,y,a,b,c", rows_of("numbers", 50))
    assert failed_checks(gtml.json("predict", data, *NAMED, code=1)) == checks


@pytest.mark.parametrize("kind", ["numbers", "labels"])
@pytest.mark.parametrize("has_outcomes", [True, False])
def test_every_output_with_and_without_outcomes(gtml, table, rows_of, kind, has_outcomes):
    rows = [[t, y if has_outcomes else NAN, *rest] for t, y, *rest in rows_of(kind, 30)]
    command = "predict", table("t,y,a,b,c", rows), *NAMED
    outcome = gtml(*command, "--plot", "p.png", "--trace", "t.parquet")
    assert (outcome.code, outcome.err) == (0, "")
    assert max(map(len, outcome.out.splitlines())) <= 80
    assert len(gtml.json(*command, "--trace", "t.csv")["forecasts"]) == 30 * (not has_outcomes)
    assert len(Path("t.csv").read_text().splitlines()) == 31 * has_outcomes
