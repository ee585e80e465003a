import csv
import io
import json
from collections import Counter

import numpy as np
import pytest

from gtml_cli.engines.boosting.scores import Jury
from gtml_cli.jobs import stored
from tests.support import ROOT, close, failed_checks


@pytest.fixture
def classify(gtml):
    def run(*arguments, **options):
        outcome = gtml("classify", *arguments, **options)
        assert outcome.code == 0, outcome.err
        return list(csv.DictReader(io.StringIO(outcome.out)))

    return run


@pytest.fixture
def trained(gtml, table, people):
    def train(*flags, header=True):
        data = table("train.csv", header, **people)
        return gtml.json("boost", data, "--ignore", 1, "--rounds", 15, "--save", "m.json", *flags)

    return train


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--depth", 4],
        ["--algorithm", "discrete", "--depth", 2],
        ["--algorithm", "majority", "--edge", 0.01],
        ["--categorical", "age"],
        ["--set", "hypotheses={old: age > 40, both: old and size > 0, there: town == 'NA'}"],
    ],
)
def test_the_training_predictions_come_back_in_any_column_order(
    trained, classify, table, people, flags
):
    result, rows = trained(*flags), classify("m.json", "train.csv")
    assert list(rows[0]) == ["id", "prediction", "p_007", "p_NA", "p_mid"]
    assert [row["id"] for row in rows] == people["id"]
    pairs = Counter(zip(people["label"], (row["prediction"] for row in rows), strict=True))
    confusion = result["confusion"]
    assert confusion == {
        true: {said: pairs[true, said] for said in confusion} for true in confusion
    }
    shuffled = {name.upper(): people[name] for name in ("town", "size", "id", "age")}
    assert classify("m.json", table("new.csv", extra=range(600), **shuffled)) == rows


@pytest.mark.parametrize("header", [True, False], ids=["named", "headerless"])
def test_headerless_data_has_the_training_columns_with_or_without_the_target(
    trained, classify, table, people, header
):
    trained(header=header)
    rows = classify("m.json", "train.csv")
    assert classify("m.json", table("a.csv", False, **people)) == rows
    del people["label"]
    assert classify("m.json", table("b.csv", False, **people)) == rows
    one = ",".join(str(cells[7]) for cells in people.values())
    assert classify("m.json", "-", stdin=one) == rows[7:8]


def test_one_headerless_row_of_words_is_a_row(gtml, classify):
    gtml.json("boost", "--data", "{a: [p, q], b: [r, r], y: [no, yes]}", "--save", "m.json")
    assert [row["prediction"] for row in classify("m.json", "-", stdin="q,r\n")] == ["yes"]


@pytest.mark.parametrize(
    ("flags", "chance"),
    [(["--algorithm", "discrete"], 4 / 5), ([], 2.5 / 3), (["--algorithm", "majority"], 1)],
)
def test_probabilities(gtml, classify, flags, chance):
    data = "{x: [1, 1, 2, 2, 2], y: [a, a, b, b, a]}"
    gtml.json("boost", "--data", data, "--rounds", 1, "--save", "m.json", *flags)
    (row,) = classify("m.json", "{x: [0]}")
    assert [float(row["p_a"]), float(row["p_b"])] == close([chance, 1 - chance])


def test_an_unseen_category_counts_as_missing_with_a_note(trained, gtml):
    trained("--depth", 3)
    outcome = gtml("classify", "m.json", "{age: [30, 30], size: [0, 0], town: [Rye, '']}")
    _, unseen, missing = outcome.out.splitlines()
    assert unseen == missing
    assert "'Rye' in 'town'" in outcome.err


def test_json_has_every_row_and_a_trace_takes_the_place_of_stdout(trained, gtml, tmp_path):
    trained()
    assert len(gtml.json("classify", "m.json", "train.csv")["trajectory"]) == 600
    assert "600 rows" in gtml("classify", "m.json", "train.csv", "--trace", "out.csv").out
    assert (tmp_path / "out.csv").read_text() == gtml("classify", "m.json", "train.csv").out


def test_a_label_that_a_spreadsheet_would_run_stays_text(gtml, classify):
    data = "{id: ['=a', '@b'], x: [1, 2], y: ['=1+1', '-1']}"
    gtml.json("boost", "--data", data, "--ignore", "id", "--save", "m.json")
    rows = classify("m.json", data)
    assert [(row["id"], row["prediction"]) for row in rows] == [("'=a", "'=1+1"), ("'@b", "-1")]


def test_the_check_fails_on_corrupted_probabilities(trained, gtml, monkeypatch):
    trained()
    monkeypatch.setattr(Jury, "chances", lambda self, scores: np.abs(scores))
    assert failed_checks(gtml.json("classify", "m.json", "train.csv", code=1)) == [
        "normalisation error"
    ]


def forged(change):
    def forge(text):
        whole = json.loads(text)
        change(whole["model"])
        return json.dumps(whole | {"checksum": stored._checksum(whole["model"])})

    return forge


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[1]", "damaged"),
        (lambda text: text.replace("0.", "1.", 1), "damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2"),
        (forged(lambda model: model["trees"].append([1.0])), "damaged"),
        (forged(lambda model: model["trees"][0].update(column="nowhere")), "damaged"),
        (forged(lambda model: model["design"].update(texts=[])), "damaged"),
        (forged(lambda model: model["design"].update(has_header=False)), "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_named(trained, gtml, tmp_path, damage, words):
    trained()
    (tmp_path / "m.json").write_text(damage((tmp_path / "m.json").read_text()))
    message = gtml.error("classify", "m.json", "train.csv")
    assert message.startswith("m.json")
    assert words in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,age,town\n1,2,Ayr\n", "no column 'size'"),
        ("1,2\n3,4\n", "2 columns and no names"),
        ("age,size,town\n1,2,Ayr\nold,2,Ayr\n", "line 3: in column 'age', 'old' is not a number"),
    ],
)
def test_data_that_does_not_fit_is_named(trained, gtml, write, text, words):
    trained()
    assert words in gtml.error("classify", "m.json", write("new.csv", text))


def test_a_model_of_format_1_opens_whole(classify):
    """The expected scores come from walking the file's trees here."""
    path = ROOT / "tests/fixtures/loans-model-format-1.json"
    cases = [
        {"income": 30, "debt": 12, "home": "own"},
        {"income": 60, "debt": None, "home": "rent"},
    ]

    def vote(node, case):
        if isinstance(node, list):
            return node[0]
        if (cell := case[node["column"]]) is None:
            return vote(node["yes" if node.get("missing") else "no"], case)
        holds = cell in node["among"] if "among" in node else cell <= node.get("at_most", -np.inf)
        return vote(node["yes" if holds else "no"], case)

    trees = json.loads(path.read_text())["model"]["trees"]
    for case, row in zip(cases, classify(path, json.dumps(cases)), strict=True):
        score = sum(vote(tree, case) for tree in trees)
        assert float(row["p_yes"]) == close(1 / (1 + np.exp(-2 * score)))
