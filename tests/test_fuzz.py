import random

import pytest

from tests import hostile


@pytest.mark.parametrize("trial", hostile.TRIALS, ids=lambda trial: trial.__name__)
def test_damaged_input_gets_a_result_or_a_message(trial, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw = random.Random(0)
    codes = {trial(draw) for _ in range(50)}
    assert 0 in codes, "every input was refused, so the trial reaches too little"
