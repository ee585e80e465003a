"""Names and labels that would drive a terminal, a typesetter, XML or a spreadsheet."""

import csv
import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.hostile import without_workers

A, B, C = (f"{start}\x1b[2J[/b]$^$<&\uffff" for start in ("=a", "@b", "-c"))
ROWS = [{C: f"{A}{n}", A: [A, B][n % 2], "x": [A, B][n // 3], B: [A, B][n % 2]} for n in range(6)]
GAME = {"payoffs": [[0, 2], [1, 0]]}
SPECS = {
    "solve": GAME | {"column_payoffs": [[1, 0], [0, 1]], "rows": [A, B], "columns": [B, C]},
    "mw": GAME | {"rows": [A, B], "columns": [B, C], "rounds": 4},
    "predict": {"data": ROWS, "target": B, "index": C, "predictions": "more.csv"},
    "replicate": GAME | {"types": [A, B], "time": 1},
    "bayes": {"data": [1, 0, 1], "parameters": {A: [0.2, 0.6]}, "likelihood": f"col({A!r})"},
    "boost": {"data": ROWS, "target": B, "ignore": [C], "rounds": 3},
    "entropy": {"p": {A: 1, B: 2}, "q": {A: 2, B: 1}},
    "run": {"command": "solve", **GAME, "rows": [A, B], "sweep": {f"parameters.{A}": ["1+1", 2]}},
}


def formulas_in(text):
    cells = (cell for row in csv.reader(text.splitlines()) for cell in row)
    return [cell for cell in cells if cell.startswith(("=", "@", "-c"))]


@pytest.fixture
def spec(write):
    with without_workers():
        yield lambda command: write("s.json", json.dumps(SPECS[command] | {"title": A}))


@pytest.mark.parametrize("command", SPECS)
def test_text_stays_text_in_every_output(gtml, spec, command):
    flags = ["--plot=p.svg"] + ["--trace=t.csv"] * (command not in ("solve", "entropy"))
    if command == "entropy":
        outcome = gtml(command, *map(json.dumps, SPECS[command].values()), *flags)
    else:
        outcome = gtml(command, spec(command), *flags, *["--junit=j.xml"] * (command == "run"))
    assert outcome.code == 0, outcome.err
    assert "\x1b" not in outcome.out + outcome.err
    assert "\\x1b[2J[/b]" in outcome.out
    for path in [Path("p.svg"), *Path().glob("*.xml")]:
        ElementTree.parse(path)
        assert "=a\\x1b[2J" in path.read_text()
    for path in Path().glob("*.csv"):
        assert formulas_in(path.read_text()) == []


def test_classify_writes_no_formula_and_no_escape_to_a_terminal(gtml, spec, monkeypatch):
    gtml("boost", spec("boost"), "--save=m.json")
    classify = "classify", "m.json", json.dumps(ROWS)
    text = gtml(*classify).out
    assert text.splitlines()[0] == f"'{C},prediction,p_{A},p_{B}"
    assert formulas_in(text) == []
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True)
    assert gtml(*classify).out == text.replace("\x1b", "\\x1b").replace("\uffff", "\\uffff")
