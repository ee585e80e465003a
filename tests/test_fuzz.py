import json
import random
from pathlib import Path

import pytest

from tests import hostile


@pytest.mark.parametrize("trial", hostile.TRIALS, ids=lambda trial: trial.__name__)
def test_damaged_input_gets_a_result_or_a_message(trial, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw = random.Random(0)
    codes = {trial(draw) for _ in range(50)}
    assert 0 in codes, "every input was refused, so the trial reaches too little"


@pytest.mark.parametrize(
    ("part", "place", "value"),
    [
        ("settings", "rule", "nonsense"),
        ("settings", "eta", "a"),
        ("experts", 0, "\udce9"),
        ("prior", 0, -1),
        ("totals", "rounds", -1),
        ("totals", "rounds", "inf"),
    ],
)
def test_a_state_with_a_right_checksum_is_still_checked(gtml, write, part, place, value):
    write("rows.csv", "t,a,b,y\n1,2,3,4\n")
    gtml.json(*hostile.LEARN)
    whole = json.loads(Path("state.json").read_text())
    whole["learner"][part][place] = value
    write("state.json", json.dumps(hostile.signed(whole, "learner", whole["learner"])))
    assert "this state is damaged" in gtml.error(*hostile.LEARN)
