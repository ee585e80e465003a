import numpy as np
import pytest


@pytest.fixture
def table(write):
    """Writes rows as a CSV file. NaN is an empty cell."""

    def write_table(header, rows, name="d.csv"):
        lines = [",".join("" if cell != cell else str(cell) for cell in row) for row in rows]
        return write(name, "\n".join([header, *lines]) + "\n")

    return write_table


@pytest.fixture
def rows_of():
    """Rows of an index, an outcome and three experts, the last two of whom sometimes sleep."""

    def make(kind, count, seed=0):
        rng = np.random.default_rng(seed)
        values = rng.random((count, 1)) * 0.5 + rng.random((count, 4)) * [0.3, 0.2, 0.5, 0.4]
        values[:, 2:][rng.random((count, 2)) < 0.2] = np.nan
        if kind == "probabilities":
            values[:, 0] = values[:, 0].round()
        cells = values.tolist()
        if kind == "labels":
            cells = [[x if x != x else "abc"[int(x * 3)] for x in row] for row in cells]
        return [[100 + place, *row] for place, row in enumerate(cells)]

    return make
