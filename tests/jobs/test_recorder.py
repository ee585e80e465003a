import numpy as np
import pytest

from gtml_cli.jobs.recorder import Recorder
from gtml_cli.report import Steps


def recorded(points, total, most=None):
    recorder = Recorder(points, most or total, 1, lambda steps: None, may_stop=most is not None)
    for numbers in np.array_split(np.arange(1, total + 1), min(total, 7)):
        recorder.add(Steps({"step": numbers}))
    return recorder.trajectory().numbers("step")


@pytest.mark.parametrize("most", [None, 10**9])
@pytest.mark.parametrize("total", [2, 99, 101, 1000, 123_457])
@pytest.mark.parametrize("points", [2, 7, 100])
def test_rows_are_about_evenly_spaced_with_both_ends(points, total, most):
    steps = recorded(points, total, most)
    assert (len(steps), steps[0], steps[-1]) == (min(points, total), 1, total)
    assert np.ptp(np.diff(steps)) <= 1 + 0.1 * total / points


@pytest.mark.parametrize("most", [None, 10**9])
def test_all_rows(most):
    assert recorded("all", 5000, most).tolist() == list(range(1, 5001))


def test_one_row_is_the_last():
    assert recorded(1, 50).tolist() == [50]
