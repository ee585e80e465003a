import json

import numpy as np
import pytest

from gtml_cli.engines.boosting import bins, boost
from gtml_cli.jobs.boost.trial import fold_numbers, held_out
from tests.support import GOLDEN, close, failed_checks, flow, shares

XOR = GOLDEN["counterexamples"]["xor_has_no_stump_edge"]
ALGORITHMS = ["real", "discrete", "majority"]


@pytest.fixture
def run(gtml):
    return lambda *flags, code=0, **data: gtml.json(
        "boost", "--data", flow(data), *flags, code=code
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("x", "y", "rule"),
    [
        ([1, 2, 3, 4], "aabb", "x <= 2.5"),
        ([1, 2, "?", "?"], "aabb", "x is missing"),
        (["p", "q", "?", "?"], "aabb", "x is missing"),
        ([1, "?", 3, 4], "aabb", "x <= 2 or missing"),
        (["p", "q", "r", "s"], "abab", "x in {q, s}"),
        ([20180131, 20180132, 20180133], "aab", "x <= 20180132.5"),
        ([0.1, 0.2], "ab", "x <= 0.15"),
    ],
)
def test_a_perfect_stump_ends_the_run_with_a_finite_model(run, tmp_path, x, y, rule, algorithm):
    result = run("--algorithm", algorithm, "--save", "m.json", x=x, y=list(y))
    assert (result["rounds"], result["stopped"], result["train_error"]) == (1, "perfect", 0)
    assert result["trajectory"][0]["rule"] in (rule, rule.replace("q, s", "p, r"))
    assert result["min_margin"] > 0
    json.loads((tmp_path / "m.json").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize(
    "flags", [[], ["--algorithm", "discrete"], ["--algorithm", "majority", "--edge", 0.05]]
)
def test_stumps_tell_four_classes_apart(run, flags):
    result = run(*flags, x=list(range(8)), y=list("aabbccdd"))
    assert (result["train_error"], result["classes"]) == (0, list("abcd"))
    assert result["confusion"]["c"] == {"a": 0, "b": 0, "c": 2, "d": 0}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_xor_has_no_edge_for_stumps_and_falls_to_depth_2(run, algorithm):
    data = dict(zip("abc", [*np.transpose(XOR["X"]).tolist(), XOR["y"]], strict=True))
    result = run("--algorithm", algorithm, "--plot", "p.png", "--trace", "t.csv", **data)
    assert (result["rounds"], result["stopped"], result["trajectory"]) == (0, "no edge", [])
    assert result["train_error"] == close(XOR["best_stump_error"])
    result = run("--algorithm", algorithm, "--depth", 2, **data)
    assert result["train_error"] == 0
    words = "if a <= 0.5 then (if b <= 0.5 then 0 else 1) else (if b <= 0.5 then 1 else 0)"
    assert result["trajectory"][0]["rule"] == words


def test_majority_stops_at_the_first_round_without_its_edge(gtml):
    """The mistake matrix has the value 1/3, so an edge of 1/6 is the most that always holds."""
    spec = gtml("examples", "majority").out
    result = gtml.json("boost", "-", "--edge", 0.2, stdin=spec)
    assert result["stopped"] == "no edge"
    assert max(row["weighted_error"] for row in result["trajectory"]) <= 0.3
    assert "error of the majority" not in [check["name"] for check in result["checks"]]
    assert "want of the edge of 0.2" in " ".join(
        gtml("boost", "-", "--edge", 0.2, stdin=spec).out.split()
    )


def test_a_hypothesis_that_names_classes_is_held_to_its_word(run):
    data = {"x": [1, 2, 3, 4], "y": [1, 1, 0, 0]}
    flags = "--algorithm", "discrete", "--set"
    assert run(*flags, "hypotheses.h=x > 2", **data)["stopped"] == "no edge"
    assert run(*flags, "hypotheses.h=x < 3", **data)["stopped"] == "perfect"
    assert run(*flags, "hypotheses.h=x > 2", x=data["x"], y=list("aabb"))["stopped"] == "perfect"
    named = "hypotheses.h='a' if x < 2 else 'b' if x < 4 else 'c'"
    assert run(*flags, named, x=data["x"], y=list("abbc"))["train_error"] == 0


def test_a_hypothesis_abstains_where_its_input_is_missing(run):
    flags = "--algorithm", "discrete", "--rounds", 1, "--set", "hypotheses.h=x > 2"
    result = run(*flags, x=[1, 2, 3, "?"], y=[0, 0, 1, 1])
    assert result["trajectory"][0]["weighted_error"] == close("1/8")


def test_the_summary_fields(run):
    result = run(
        "--rounds", 1, "--algorithm", "discrete", x=[1, 2, 3, 4, 5], z=[0] * 5, y=list("aabba")
    )
    assert result["importance"] == {"x": 1, "z": 0}
    assert result["hardest"][0] == {
        "row": 5,
        "label": "a",
        "prediction": "b",
        "weight": close("1/2"),
    }
    assert (result["min_margin"], result["error_bound"]) == (-1, close("4/5"))
    (row,) = result["trajectory"]
    assert (row["then"], row["else"]) == ("a", "b")
    assert row["kl"] == close(np.log2(5) - 2)


def test_no_test_row_reaches_training(gtml, table, people, tmp_path):
    _, held = held_out(np.unique(people["label"], return_inverse=True)[1], 0.25, 0)
    kept = np.setdiff1d(np.arange(600), held)
    people["town"][held[::2]] = "Rye"
    people["size"][held] += 1e-4
    whole, part = table("all.csv", **people), {k: np.array(v)[kept] for k, v in people.items()}
    tested = gtml.json("boost", whole, "--ignore", "id", "--test", 0.25, "--save", "a.json")
    gtml.json("boost", table("part.csv", **part), "--ignore", "id", "--save", "b.json")
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()
    assert (tested["test_rows"], tested["train_rows"]) == (150, 450)
    assert sum(sum(shares(row)) for row in tested["confusion"].values()) == 150


def test_each_fold_is_a_run_on_the_other_rows(gtml, table, people):
    flags = "--ignore", "id", "--rounds", 10
    result = gtml.json("boost", table("all.csv", **people), *flags, "--folds", 3)
    labels = np.unique(people["label"], return_inverse=True)[1]
    folds = fold_numbers(labels, 3, 0)
    for fold, error in enumerate(result["fold_errors"]):
        assert np.abs(np.bincount(labels[folds == fold]) - np.bincount(labels) / 3).max() < 1
        train, test = (
            table(name, **{key: np.array(cells)[rows] for key, cells in people.items()})
            for name, rows in (("train.csv", folds != fold), ("test.csv", folds == fold))
        )
        assert gtml.json("boost", train, *flags, "--test", test)["test_error"] == error
    mean = close(np.mean(result["fold_errors"]))
    assert result["test_error"] == mean
    assert result["trajectory"][-1]["test_error"] == mean
    assert result["train_rows"] == 600


def test_shuffled_labels_give_a_chance_level_error(gtml, table, people):
    people["label"] = np.random.default_rng(1).permutation(600) % 2
    result = gtml.json(
        "boost", table("t.csv", **people), "--folds", 5, "--depth", 3, "--rounds", 20
    )
    assert 0.44 < result["test_error"] < 0.56


@pytest.mark.parametrize("repeats", [1, 2, 4])
def test_an_identifier_changes_nothing(gtml, table, people, repeats):
    people["id"] = [f"c{number // repeats}" for number in range(600)]
    flags = table("t.csv", **people), "--test", 0.3, "--rounds", 20
    result, without = gtml.json("boost", *flags), gtml.json("boost", *flags, "--ignore", "id")
    assert result["trajectory"] == without["trajectory"]
    assert "memorise" in result["notes"][0]


def test_many_small_categories_are_used_if_they_tell_the_label(run):
    zips = np.arange(600) % 100
    result = run(
        "--categorical", "zip", "--test", 0.2, zip=zips.tolist(), y=(zips % 3 == 0).tolist()
    )
    assert (result["rounds"], result["test_error"]) == (1, 0)


def test_bins_are_noted_and_can_be_turned_off(gtml, table):
    x = np.arange(10_001)
    data = table("t.csv", x=x, y=1 * (x > 7))
    assert "--bins all" in gtml.json("boost", data, "--rounds", 1)["notes"][0]
    result = gtml.json("boost", data, "--bins", "all")
    assert (result["trajectory"][0]["rule"], result["notes"]) == ("x <= 7.5", [])


def test_a_test_file_is_matched_by_name_and_its_new_labels_are_noted(gtml, table):
    train = table("train.csv", x=[1, 2, 3, 4], z=list("pqpq"), y=[0, 0, 1, 1])
    test = table("test.csv", Y=["0.0", "1.0", "2"], z=list("pqr"), x=[1, 4, 4])
    result = gtml.json("boost", train, "--test", test)
    assert result["test_error"] == close("1/3")
    assert "'2'" in result["notes"][0]
    assert "'r' in 'z'" in result["notes"][1]


def test_large_files_keep_labels_as_they_are_spelt(gtml, table, monkeypatch):
    monkeypatch.setattr("gtml_cli.inputs.tables.delimited.BULK_BYTES", 0)
    data = table("t.csv", code=["01", "1", "001"] * 3, y=["007", "7", "7"] * 3)
    result = gtml.json("boost", data, "--categorical", "code")
    assert (result["classes"], result["trajectory"][0]["rule"]) == (["007", "7"], "code = 01")


def test_each_check_fails_on_a_corrupted_run(gtml, monkeypatch):
    spec = gtml("examples", "majority").out
    honest = boost.Booster.rounds

    def forgetful(self, most):
        for number, each in enumerate(honest(self, most)):
            yield each._replace(train_error=0.5) if number == 50 else each

    with monkeypatch.context() as patch:
        patch.setattr(boost.Booster, "rounds", forgetful)
        assert failed_checks(gtml.json("boost", "-", stdin=spec, code=1)) == ["training error"]
    monkeypatch.setattr(bins.Bins, "threshold", lambda *_: 9.0)
    result = gtml.json("boost", "-", "--set", "hypotheses=null", stdin=spec, code=1)
    assert failed_checks(result) == [
        "drift of the model from its training",
        "error of the majority",
    ]


@pytest.mark.parametrize(
    ("text", "flags", "line", "words"),
    [
        ("x,y\n1,a\n2,a\n", [], None, "one class only, 'a'"),
        ("x,y\n1,a\n2,\n3,b\n", [], 3, "label is missing"),
        ("x,y\n1,0\n2,1\n3,NA\n", [], 4, "label is missing"),
        ("x,y\n1,0\n2,1\n3,1.0\n", [], 4, "'1.0' and '1' have one value"),
        ("x,y\n1,True\n2,False\n3,TRUE\n", [], 4, "'TRUE' and 'True' have one value"),
        ("x,y\n1,0.5\n2,1.7\n3,2.9\n", [], None, "looks continuous"),
        ("x,y\n1,a\n2,b\n", ["--target", "z"], None, "no column in t.csv is called 'z'"),
        ("x,y\n1,a\n2,b\n", ["--target", 3], None, "count from 1 to 2"),
        ("x,y\n1,a\n2,b\n", ["--ignore", "x"], None, "no column is left"),
        ("x,y\n1,a\n2,b\n", ["--ignore", "y"], None, "is the target"),
        ("x,y\n1.5,a\n2.5,b\noops,a\n4.5,b\n", [], 4, "list the column in categorical"),
        ("x,y\n1,a\n2,b\n", ["--test", 0.5], None, "none to test on"),
        ("x,y\n1,a\n2,b\n", ["--folds", 3], None, "more folds"),
        ("x,y\n1,a\n2,b\n", ["--test", "{x: [1], y: [a.]}"], None, "no label is one of"),
        ("x,y\n1,a\n2,b\n", ["--test", "{y: [a]}"], None, "no column 'x'"),
        ("x,y\n1,a\n2,b\n", ["--test", "{x: [1]}"], None, "no target column 'y'"),
        ("x,y\n1,a\n2,b\n", ["--test", "{x: [one], y: [a]}"], None, "'one' is not a number"),
        ("x,y\n1,a\n2,b\n", ["--edge", 0.2], None, "not used by the real algorithm"),
        ("x,y\n1,a\n2,b\n", ["--algorithm", "majority", "--edge", 1e-200], None, "rounds of"),
        ("x,y\n1,a\n2,b\n", ["--depth", 31], None, "30 levels"),
        ("x,y\n1,a\n2,b\n", ["--set", "hypotheses.h=y == 'a'"], None, "looks at the target"),
        ("x,y\n1,a\n2,b\n", ["--set", "hypotheses.h=x + 1"], None, "not a class"),
    ],
)
def test_bad_input_is_named_and_leaves_an_earlier_model(
    gtml, write, tmp_path, text, flags, line, words
):
    write("m.json", "earlier")
    error = gtml.json("boost", write("t.csv", text), "--save", "m.json", *flags, code=2)["error"]
    assert words in error["message"]
    assert error["line"] == line
    assert (tmp_path / "m.json").read_text() == "earlier"


def test_a_report_of_many_classes_and_columns_fits_the_screen(gtml, table):
    rng = np.random.default_rng(0)
    columns = {f"a long name, number {n}".replace(",", ""): rng.random(200) for n in range(40)}
    data = table("t.csv", **columns, y=[f"class {n % 12}" for n in range(200)])
    lines = gtml("boost", data, "--depth", 2, "--test", 0.2, "--rounds", 20).out.splitlines()
    assert max(map(len, lines)) <= 80
    assert len(lines) < 65


def test_adult(gtml, write, public_data):
    train, test = (public_data / f"classification/adult.{kind}" for kind in ("data", "test"))
    assert "no label is one of training's" in gtml.error("boost", train, "--test", test)
    stripped = write("test.csv", test.read_text().replace(".\n", "\n"))
    assert gtml.json("boost", train, "--test", stripped, "--rounds", 400)["test_error"] <= 0.132


def test_letter(gtml, write, public_data):
    lines = (public_data / "classification/letter-recognition.data").read_text().splitlines(True)
    train, test = write("a.csv", "".join(lines[:16_000])), write("b.csv", "".join(lines[16_000:]))
    flags = train, "--target", 1, "--test", test
    assert gtml.json("boost", *flags, "--rounds", 200)["test_error"] <= 0.175
    assert gtml.json("boost", *flags, "--depth", 12)["test_error"] <= 0.035


@pytest.mark.parametrize(
    ("name", "target", "published"),
    [("spambase", 58, 0.059), ("ionosphere", 35, 0.071), ("house-votes-84", 1, 0.041)],
)
def test_cross_validated_sets(gtml, public_data, name, target, published):
    flags = public_data / f"classification/{name}.data", "--target", target, "--folds", 10
    errors = [gtml.json("boost", *flags, "--seed", seed)["test_error"] for seed in range(5)]
    assert np.mean(errors) <= published + 0.01
