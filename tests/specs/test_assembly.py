import json
from pathlib import Path

import pytest

from tests.support import RPS

GAME = "losses:\n  - [1, 0]\n  - [0, 1]\n"


def test_flags_beat_set_which_beats_the_file(gtml, write):
    spec = write("g.yaml", GAME + "rounds: 5\nbeta: 1/2\n")
    assert gtml.json("mw", spec)["rounds"] == 5
    assert gtml.json("mw", spec, "--set", "rounds=6")["rounds"] == 6
    assert gtml.json("mw", spec, "--rounds", "7", "--set", "rounds=6")["rounds"] == 7
    assert gtml.json("mw", spec, "--set", "rounds=null")["rounds"] == 1000
    assert gtml.json("mw", spec, "--eta", "2")["eta"] == 2


def test_set_reaches_parameters_cells_and_new_mappings(gtml, write):
    spec = write("g.yaml", "parameters: {c: 1, d: c / 2}\nlosses: [[c, 0], [0, 2 * d]]\n")
    assert gtml.json("solve", spec, "--set", "parameters.c=1/3")["exact"]["value"] == "1/6"
    for path in "losses.0.0", "losses[0][0]":
        assert gtml.json("solve", spec, "--set", f"{path}=3")["exact"]["value"] == "3/4"
    assert "'cc'" in gtml.json("solve", spec, "--set", "parameters.cc=2")["notes"][0]
    assert "items 0 to 1" in gtml.error("solve", spec, "--set", "losses.2.0=3")
    assert gtml.json("mw", spec, "--set", "opponent.sequence=[1, 2, 2]")["rounds"] == 3


def test_paths_are_relative_to_where_they_are_written(gtml, write):
    write("m.csv", "1\n")
    write("games/m.csv", "2\n")
    spec = write("games/g.yaml", "losses: m.csv\ntrace: t.csv\n")
    assert gtml.json("mw", spec)["value"] == 2
    assert Path("games/t.csv").exists()
    assert gtml.json("mw", spec, "--losses", "m.csv")["value"] == 1
    assert gtml.json("mw", spec, "--set", "losses=m.csv")["value"] == 1


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        (GAME, "losses"),
        ("# a comment\n---\n" + GAME, "losses"),
        (GAME.encode("utf-16"), "losses"),
        (("title: Café\n" + GAME).encode("cp1252"), "losses"),
        (json.dumps({"title": "🎲", "losses": [[1, 0], [0, 1]]}, indent="\t"), "losses"),
        ("[[1, 0], [0, 1]]", "payoffs"),
        ("1,0\n0,1\n", "payoffs"),
        ("Source: a textbook\n1 0\n0 1\n", "payoffs"),
    ],
)
def test_standard_input_is_a_spec_or_a_bare_file(gtml, content, entries):
    result = gtml.json("solve", "-", stdin=content)
    assert (result["entries"], result["value"]) == (entries, 0.5)


def test_labels_stay_as_typed(gtml, write):
    spec = write("g.yaml", "losses: [[1, 2, 3, 4, 5]]\ncolumns: [no, 010, 1e-3, 1:30, null]\n")
    assert [*gtml.json("solve", spec)["column_strategy"]] == ["no", "010", "1e-3", "1:30", "null"]


ALIAS_BOMB = "a0: &a0 [1, 1]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25)
)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("title: x\nlosses: nowhere.csv\n", 2, "there is no file nowhere.csv"),
        ("losses:\n  - [1, 0]\n  - [0]\n  - [1, 1]\n", 3, "row 2 of losses has 1 cell"),
        ("losses:\n  - [1, 0]\n  - [0, .nan]\n", 3, "not a finite number"),
        ("losses:\n  - [inf, 0]\n", 2, "not a finite number"),
        ("losses:\n  - [1, 1/0]\n", 2, "divides by zero"),
        ("losses:\n  - [1, 2]\n  - [x, 2]\n", 3, "unknown name 'x'"),
        ("losses:\n  - [min(1, 2), 3]\n", 2, "in quotes"),
        ("losses: [1, 2]\n", 1, "each row must be a list"),
        ("losses: []\n", 1, "a list of rows"),
        (GAME + "rouds: 5\n", 4, "did you mean 'rounds'"),
        (GAME + "Rounds: 5\n", 4, "did you mean 'rounds'"),
        (GAME + "beta: 0\n", 4, "beta: must be above 0 and below 1"),
        (GAME + "payoffs: [[1]]\n", 4, "both losses and payoffs"),
        (GAME + "rule: hegde\n", 4, "did you mean 'hedge'"),
        (GAME + "rule: boa\nbeta: 1/2\n", 5, "not used by the rule boa"),
        (GAME + "header: yes\n", 4, "not used unless the data is in a file"),
        (GAME + "rows: [a]\n", 4, "1 name, but the matrix has 2 rows"),
        (GAME + "rows:\n  - a\n  - a\n", 6, "repeated"),
        (GAME + "opponent:\n  sequence:\n    - 1\n    - 9\n", 7, "no column is called '9'"),
        (GAME + "expect:\n  - regret < 99\n  - regrt < 5\n", 6, "did you mean 'regret'"),
        (GAME + "rounds: 1\nrounds: 2\n", 5, "appears twice"),
        (GAME + "command: solve\nmethod: lp\n", 5, "this spec is for gtml solve"),
        (GAME + "---\n" + GAME, 5, "second document"),
        ("losses:\n\t- [1]\n", 2, "not tabs"),
        ("title: x\nlosses: [[1, 2]\nrounds: 3\n", 2, "brackets"),
        ('losses: "C:\\Users\\m.csv"\n', 1, "single quotes"),
        ("losses: !!python/object/apply:os.getcwd []\n", 1, "tags"),
        ("title: \x07\n", 1, "control character"),
        ("losses: " + "[" * 100_000, 1, "levels of nesting"),
        ("losses: &a [*a]\n", 1, "levels of nesting"),
        (ALIAS_BOMB, 1, "aliases"),
        ("title: only\n", 1, "there is no game"),
        ("just words\n", 1, "key: value"),
        ("", 1, "empty"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_fault_gets_its_file_line_and_cure_and_touches_nothing(gtml, write, text, line, words):
    write("t.csv", "kept")
    error = gtml.json("mw", write("g.yaml", text), "--trace", "t.csv", code=2)["error"]
    assert words in error["message"]
    assert (error["file"], error["line"]) == ("g.yaml", line)
    assert {path.name for path in Path().iterdir()} == {"g.yaml", "t.csv"}
    assert Path("t.csv").read_text() == "kept"


def test_a_fault_in_a_flag_names_the_flag_and_not_the_file(gtml, write):
    spec = write("g.yaml", GAME + "beta: 1/2\n")
    assert gtml.error("mw", spec, "--beta", "2").startswith("--beta: must be")
    assert gtml.error("mw", spec, "--set", "bta=2").startswith("--set bta: unknown key")
    assert "key=value" in gtml.error("mw", spec, "--set", "beta")


def test_a_data_file_and_a_flag_cannot_both_give_the_game(gtml, write):
    for flag in "--losses", "--payoffs":
        assert "keep one" in gtml.error("solve", write("m.csv", "1\n"), flag, RPS)


def test_settings_are_resolved_and_hold_no_bulk_data(gtml):
    settings = gtml.json("solve", "--losses", RPS, "--rows", "a,b,c")["settings"]
    assert settings == {"seed": 0, "unit": "bits", "method": "lp", "tolerance": 1e-9, "exact": True}
