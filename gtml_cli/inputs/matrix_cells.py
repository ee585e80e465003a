"""A matrix written in a spec: each cell a number, or a formula over the parameters."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import cast

import numpy as np
from numpy.typing import NDArray

from gtml_cli import limits
from gtml_cli.errors import InputError, counted
from gtml_cli.inputs.matrix import ExactEntries, Matrix
from gtml_cli.inputs.numbers import is_minus_infinity, plain_floats
from gtml_cli.inputs.parameters import Parameters, Value


def matrix_from_cells(
    cells: Sequence[Sequence[str]],
    key: str,
    parameters: Parameters,
    minus_infinity: bool,
) -> Matrix:
    width = Counter(map(len, cells)).most_common(1)[0][0]

    def entries() -> Iterator[list[Value]]:
        for i, row in enumerate(cells):
            yield [
                -math.inf
                if minus_infinity and is_minus_infinity(text)
                else parameters.value(text, (key, i, j))
                for j, text in enumerate(row)
            ]
            if len(row) != width:
                found = f"row {i + 1} of {key} has {counted(len(row), 'cell')}"
                message = f"{found}, but the others have {width}; make every row the same length"
                raise InputError(message, key=(key, i))

    def exact() -> ExactEntries:
        return cast(ExactEntries, list(entries()))

    if (values := _plain_values(cells, width)) is not None:
        return Matrix(values, exact)
    found = list(entries())
    is_rational = all(isinstance(entry, Fraction) for row in found for entry in row)
    return Matrix(np.array(found, dtype=np.float64), exact if is_rational else None)


def _plain_values(cells: Sequence[Sequence[str]], width: int) -> NDArray[np.float64] | None:
    """Without the fractions, which a large matrix has no use for."""
    rows = [plain_floats(row, ".") for row in cells]
    if not all(row and len(row) == width for row in rows):
        return None
    values = np.array(rows) + 0.0
    return values if (np.abs(values) <= limits.LARGEST_NUMBER).all() else None
