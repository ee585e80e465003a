"""A matrix written in a spec: each cell a number, or a formula over the parameters."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from gtml_cli.errors import InputError, counted
from gtml_cli.inputs.matrix import Matrix
from gtml_cli.inputs.numbers import is_minus_infinity
from gtml_cli.inputs.parameters import Parameters


def matrix_from_cells(
    cells: Sequence[Sequence[str]],
    key: str,
    parameters: Parameters,
    minus_infinity: bool,
) -> Matrix:
    width = Counter(map(len, cells)).most_common(1)[0][0]
    entries = []
    for i, row in enumerate(cells):
        entries.append(
            [
                -math.inf
                if minus_infinity and is_minus_infinity(text)
                else parameters.value(text, (key, i, j))
                for j, text in enumerate(row)
            ]
        )
        if len(row) != width:
            found = f"row {i + 1} of {key} has {counted(len(row), 'cell')}"
            message = f"{found}, but the others have {width}; make every row the same length"
            raise InputError(message, key=(key, i))

    matrix = Matrix(np.array(entries, dtype=np.float64), None)
    if all(isinstance(entry, Fraction) for row in entries for entry in row):
        matrix.exact = lambda: [[Fraction(entry) for entry in row] for row in entries]
    return matrix
