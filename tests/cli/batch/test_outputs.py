import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pyarrow import parquet

from gtml_cli.outputs import figure
from tests.cli.batch.support import DIAGONAL
from tests.support import close

AWKWARD = '=1+1 <b a="&"> ]]> [red] $x^$ \x1b[0m \x00 \uffff é😀'


def test_a_long_sweep_fits_a_screen_and_shows_what_failed(gtml, write):
    spec = write("g.yaml", DIAGONAL + "expect: [exact.value != '123/124']\n")
    outcome = gtml("run", spec, "--sweep", "parameters.a={from: 1, to: 300, steps: 300}")
    lines = outcome.out.splitlines()
    assert (outcome.code, outcome.err) == (1, "")
    assert len(lines) < 35
    assert max(map(len, lines)) <= 80
    assert "299 passed, 1 failed, and 0 had an error." in lines
    rows = [line.split() for line in lines]
    assert ["1", "0.5", "0.5", "0.5", "ok"] in rows
    assert ["123", "0.991935", "0.00806", "0.992", "failed"] in rows
    assert "g.yaml (parameters.a=123)" in lines[-1]


def test_many_errors_get_a_few_messages(gtml, write):
    sweep = "seed={from: -30, to: -1, steps: 30}"
    code, out, err = gtml("run", write("g.yaml", DIAGONAL), "--sweep", sweep)
    assert (code, out, err.count("error: ")) == (2, "", 10)
    assert "20 more errors" in err


def test_the_table_in_every_format(gtml, write):
    spec = write("g.yaml", f"{DIAGONAL}title: =A1\nsweep: {{parameters.a: [1, 3, x]}}\n")
    infinite = write("e.yaml", "command: entropy\np: [1, 1]\nq: [1, 0]\n")
    printed = gtml("run", spec, infinite, "--trace", "-").out
    for name in "t.jsonl", "t.parquet":
        assert gtml("run", spec, infinite, "--trace", name).code == 2
    rows = parquet.read_table("t.parquet").to_pylist()
    assert [(row["value"], row["row_strategy.1"], row["kl"], row["status"]) for row in rows] == [
        (1 / 2, 1 / 2, None, "ok"),
        (3 / 4, 1 / 4, None, "ok"),
        (None, None, None, "error"),
        (None, None, float("inf"), "ok"),
    ]
    rows[3] |= {"kl": "inf", "cross_entropy": "inf"}
    assert list(map(json.loads, Path("t.jsonl").read_text().splitlines())) == rows
    cells = list(csv.DictReader(printed.splitlines()))
    assert [(row["title"], row["parameters.a"], row["value"]) for row in cells[1:3]] == [
        ("'=A1", "3", "0.75"),
        ("'=A1", "x", ""),
    ]


def test_junit_counts_every_run_whatever_a_title_holds(gtml, write):
    spec = f"{DIAGONAL}title: {json.dumps(AWKWARD)}\nexpect: [value < 0.6]\n"
    flags = "--sweep", "parameters.a=1,2,<", "--junit", "j.xml", "--plot", "p.svg"
    outcome = gtml("run", write("a&b.yaml", spec), *flags)
    assert outcome.code == 2
    assert "[red]" in outcome.out
    assert "\x1b" not in outcome.out
    root = ElementTree.parse("j.xml").getroot()
    (suite,) = root
    assert suite.attrib == {"name": "gtml", "tests": "3", "failures": "1", "errors": "1"}
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["error"]]
    shown = '=1+1 <b a="&"> ]]> [red] $x^$ \\x1b[0m \\x00 \\uffff é😀 (parameters.a=2)'
    assert suite[1].attrib == {"classname": "a&b.yaml", "name": shown}
    assert suite[1][0].get("message") == "expect value < 0.6"


@pytest.fixture
def drawn(monkeypatch):
    reports, draw = [], figure.draw
    monkeypatch.setattr("gtml_cli.cli.filing.draw", lambda *a: (reports.append(a[0]), draw(*a)))
    return reports


def test_the_figure_is_against_the_longest_key_with_a_line_for_the_other(gtml, write, drawn):
    sweeps = "seed=1,2,3,4", "payoffs.1.1=1,2", "parameters.a=4,1,2"
    gtml("run", write("g.yaml", DIAGONAL), *(f"--sweep={s}" for s in sweeps), "--plot", "p.png")
    first, second, value = drawn[0].panels
    assert (value.x_label, value.x.tolist()) == ("parameters.a", [1, 2, 4])
    assert value.series["payoffs.1.1=2"].tolist() == close(["2/3", "1", "4/3"])
    assert first.series["1"].tolist() == close(["1/2", "1/3", "1/5"])
    assert second.series["1"].tolist() == close(["2/3", "1/2", "1/3"])
    assert "mean over seed" in drawn[0].title
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_a_figure_of_runs_that_all_went_wrong_is_empty(gtml, write):
    assert gtml("run", write("g.yaml", DIAGONAL), "--sweep", "seed=x", "--plot", "p.svg").code == 2
    assert "no finite values" in Path("p.svg").read_text()
