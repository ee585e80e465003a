"""Summary rows at the extremes of size."""

import numpy as np
import pytest

from gtml_cli.inputs.tables.totals import sums_up


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1e-300, 1.0, 1e307])
def test_equal_rows_are_their_own_mean_but_not_their_own_total(size):
    values = np.full((31, 2), size)
    assert sums_up("Mean", values)
    assert not sums_up("Total", values)


@pytest.mark.filterwarnings("error")
def test_zeros_add_up_to_zero():
    assert sums_up("Total", np.zeros((3, 2)))
