import numpy as np
import pytest


@pytest.fixture
def table(write):
    """Writes columns, given by name, as a CSV file."""

    def write_table(name, header=True, **columns):
        rows = [columns] * header + list(zip(*columns.values(), strict=True))
        return write(name, "".join(",".join(map(str, row)) + "\n" for row in rows))

    return write_table


@pytest.fixture
def people():
    """Columns of every kind, and a label that three of them mostly settle."""
    rng = np.random.default_rng(0)
    age, size = rng.integers(18, 80, 600), rng.normal(size=600).round(3)
    town = rng.choice(["Ayr", "Bath", "NA", "Ely"], 600)
    score = (age > 40) * 1.0 + size + (town == "NA") + rng.normal(0, 0.3, 600)
    return {
        "id": [f"{number:04}" for number in range(600)],
        "age": np.where(rng.random(600) < 0.1, "", age),
        "size": size,
        "town": np.where(rng.random(600) < 0.1, "?", town),
        "label": np.array(["007", "NA", "mid"])[(score > 0.4) * 1 + (score > 1.4)],
    }
