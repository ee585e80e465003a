"""Reference values, and ways to compare with them."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
GOLDEN = json.loads((ROOT / "tests" / "golden.json").read_text())
RPS = "[[1/2, 1, 0], [0, 1/2, 1], [1, 0, 1/2]]"


def floats(numbers):
    """Numbers and fraction strings, however nested, as floats."""
    return np.vectorize(lambda number: float(Fraction(number)))(np.array(numbers, dtype=object))


def close(expected, tolerance=1e-12):
    return pytest.approx(floats(expected).tolist(), rel=tolerance, abs=tolerance)


def shares(distribution):
    return list(distribution.values())


def flow(value):
    """A value as YAML text for a flag."""
    return json.dumps(value.tolist() if isinstance(value, np.ndarray) else value)


def failed_checks(result):
    return [check["name"] for check in result["checks"] if not check["holds"]]
