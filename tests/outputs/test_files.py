import csv
import json
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pyarrow import parquet

from gtml_cli.outputs import trace
from tests.support import RPS

PLAY = "mw", "--losses", RPS, "--rounds", 300, "--rows", """[=1+1, 'a,"b"', $x^$]"""


def flat(row):
    weights = {f"weights.{label}": share for label, share in row.pop("weights").items()}
    return row | weights


def test_every_trace_format_holds_every_round(gtml, monkeypatch):
    monkeypatch.setattr(trace, "_GROUP_BYTES", 5000)
    expected = gtml.json(*PLAY, "--points", "all")["trajectory"]
    for name in "t.jsonl", "t.csv", "t.parquet":
        assert gtml(*PLAY, "--trace", name).code == 0
    assert list(map(json.loads, Path("t.jsonl").read_text().splitlines())) == expected
    expected = list(map(flat, expected))
    assert parquet.read_table("t.parquet").to_pylist() == expected
    text = Path("t.csv").read_text()
    rows = csv.DictReader(text.splitlines())
    assert [{name: float(cell) for name, cell in row.items()} for row in rows] == expected
    assert gtml(*PLAY, "--trace", "-").out == text


def test_infinity_and_fields_that_do_not_apply(gtml):
    play = "mw", "--stream", "[[0, 1]]", "--rule", "optimistic", "--prior", "0,1", "--trace"
    assert gtml(*play, "-").out.splitlines() == [
        "round,weights.1,weights.2,loss,regret,regret_bound,kl",
        "1,0,1,1,1,,inf",
    ]
    gtml(*play, "t.jsonl")
    assert Path("t.jsonl").read_text().endswith('"regret_bound":null,"kl":"inf"}\n')


def test_a_trace_on_stdout_says_on_stderr_what_failed(gtml):
    outcome = gtml(*PLAY, "--trace", "-", "--expect", "regret < 0")
    assert (outcome.code, outcome.err) == (1, "failed: 'regret < 0'\n")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--trace", "nowhere/t.csv"], "cannot write nowhere/t.csv"),
        (["--plot", "nowhere/p.png"], "cannot write nowhere/p.png"),
        (["--trace", "t.xlsx"], "must end in one of .csv"),
        (["--trace", "m.csv"], "is an input"),
        (["--trace", "link.csv"], "is an input"),
        (["--trace", "folder.csv"], "not a file"),
        (["--points", "all"], "use --trace"),
    ],
)
def test_a_bad_output_fails_before_the_work(gtml, write, flags, words):
    write("m.csv", "1,0\n0,1\n")
    os.symlink("m.csv", "link.csv")
    os.mkdir("folder.csv")
    assert words in gtml.error("mw", "m.csv", "--rounds", "1e10", *flags)
    assert Path("m.csv").read_text() == "1,0\n0,1\n"


def test_traces_that_cannot_be(gtml):
    assert "share stdout" in gtml.json(*PLAY, "--trace", "-", code=2)["error"]["message"]
    assert "no rounds" in gtml.error("solve", "--losses", RPS, "--trace", "t.csv")


def test_a_replaced_file_keeps_its_links_and_permissions(gtml, write):
    os.chmod(write("t.csv", "old"), 0o600)
    os.symlink("t.csv", "link.csv")
    gtml(*PLAY, "--trace", "link.csv")
    assert Path("t.csv").read_text().startswith('"round"')
    assert Path("t.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "start"), [("p.png", b"\x89PNG"), ("p.pdf", b"%PDF")])
def test_figure_formats(gtml, name, start):
    np.save("m.npy", np.random.default_rng(0).random((60, 1200)))
    assert gtml("solve", "m.npy", "--plot", name).code == 0
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize("command", [PLAY, ("solve", *PLAY[1:3], *PLAY[5:])])
def test_a_figure_shows_labels_as_text_and_is_reproducible(gtml, command):
    for name in "a.svg", "b.svg":
        assert gtml(*command, "--plot", name).code == 0
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()
    assert "$x^$" in Path("a.svg").read_text()
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    "command",
    [
        ["solve", "--losses", "[[1]]", "--method", "mw"],
        ["solve", "--losses", "[[1e300, -1e300], [0, 1e-300]]"],
        ["mw", "--stream", "[[0, 1]]", "--prior", "0,1"],
    ],
)
def test_figures_of_extreme_runs(gtml, command):
    assert gtml(*command, "--plot", "p.png")[::2] == (0, "")
