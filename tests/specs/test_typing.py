"""Specs and flags as people type them: the meaning, or the line and the cure."""

from pathlib import Path

import pytest

GAME = "losses: [[1, 0], [0, 1]]\nrounds: 1\n"
ROWS = "data: [{x: 1, y: yes}, {x: 2, y: no}]\ntarget: y\n"
GRID = "data: [1]\nparameters: {p: [0.2, 0.5]}\n"
ONE_OF_EACH = {
    "solve": "losses: [[1]]\n",
    "mw": "losses: [[1]]\n",
    "predict": "data: rows.csv\n",
    "replicate": "payoffs: [[1]]\n",
    "bayes": "likelihoods: [[1]]\n",
    "boost": "data: rows.csv\n",
    "run": "command: entropy\n",
}


@pytest.mark.parametrize(
    ("command", "text", "field", "value"),
    [
        ("mw", GAME + "beta:\t50%", "beta", 0.5),
        ("mw", GAME + "eta: 1e-3", "eta", 0.001),
        ("mw", GAME + "rule: ‘Fixed Share’", "rule", "fixed-share"),
        ("mw", GAME + "rows: [“a”, b]\nprior: {“a”: 1}", "weights", {"a": 1, "b": 0}),
        ("mw", GAME + "rows: ['“a”', b]\nprior: [1, 0]", "weights", {"“a”": 1, "b": 0}),
        ("solve", "losses: games\\m.csv", "value", 3),
        ("solve", "parameters: {µ: !!str 2}\nlosses: [[µ]]", "value", 2),
        ("solve", "losses:\n- - |\n    1 # one\n    + len('#')", "value", 2),
        ("bayes", "data: [no]\nhypotheses: {on: {yes: 1}, off: {no: 1}}", "map", "off"),
        ("boost", ROWS, "classes", ["no", "yes"]),
        ("predict", ROWS + "hypotheses: {h: “'yes' if x == 1 else 'no'”}", "mistakes", 0),
        ("replicate", "fitness: {yes: 1, no: 1}\nstart: {no: 100%}", "final", {"yes": 0, "no": 1}),
    ],
)
def test_the_intended_meaning(gtml, write, command, text, field, value):
    write("games/m.csv", "3\n")
    assert gtml.json(command, write("s.yaml", text))[field] == value


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("\tseed: 1", "not tabs"),
        ("\xa0\xa0- 1", "no-break"),
        ("seed:1", "space after the colon"),
        ("seed = 1", "space after the colon"),
        ("sweep: {seed:1}", "space after the colon"),
        ("Command: solve", "did you mean 'command'"),
        ("title: Part 1: hawks", "colon in quotes"),
        ('expect: "a" == "b"', "around the whole value"),
        ("expect: !unique", "write `not`"),
        ("expect: ! unique", "write `not`"),
        ('plot: "out\\table.png"', "single quotes"),
    ],
)
def test_a_slip_that_any_spec_can_have(gtml, write, text, cure):
    for command, start in ONE_OF_EACH.items():
        message = gtml.error(command, write("s.yaml", f"{start}{text}\n"))
        assert message.startswith("s.yaml, line 2: ")
        assert cure in message
    assert [path.name for path in Path().iterdir()] == ["s.yaml"]


@pytest.mark.parametrize(
    ("command", "text", "cure"),
    [
        ("solve", "losses: [[1,000, 2]]", "write it as 1000"),
        ("solve", "losses: [[1 0]]", "put commas"),
        ("mw", GAME + "expect: regret < 50%", "write 50% as 0.5"),
        ("mw", GAME + "expect: regret ≤ 1", "<="),
        ("mw", GAME + "expect: regret < 1 AND true", "write 'and'"),
        ("mw", GAME + "expect: (regret < 1) == TRUE", "did you mean 'true'"),
        ("bayes", GRID + "likelihood: p^x", "write **"),
        ("bayes", GRID + "model: poisson(lambda)", 'col("lambda")'),
        ("boost", ROWS + "hypotheses: {h: x = 1}", "write =="),
        ("predict", ROWS + "hypotheses: {h: y == “no”}", "straight quotes"),
        ("replicate", "fitness: {a: 2b, b: 1}", "write *"),
    ],
)
def test_a_slip_in_a_formula(gtml, write, command, text, cure):
    error = gtml.json(command, write("s.yaml", text), code=2)["error"]
    assert error["line"] == text.count("\n") + 1
    assert cure in error["message"]


@pytest.mark.parametrize("arguments", [["-1,2"], ["1,2", "-.5,1", "--unit", "nats"]])
def test_a_negative_argument_is_no_flag(gtml, arguments):
    assert "cannot be negative" in gtml.error("entropy", *arguments)
