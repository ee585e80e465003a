"""A matrix written in a spec: each cell a number, or a formula over the parameters."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from gtml_cli.errors import InputError, KeyPath, counted, quoted
from gtml_cli.inputs.formulas import Formula
from gtml_cli.inputs.matrix import Matrix
from gtml_cli.inputs.numbers import exact_number, is_minus_infinity, is_word, within_range

Value = Fraction | float  # a float stands for a number that is not rational


def matrix_from_cells(
    cells: Sequence[Sequence[str]], key: str, parameters: Mapping[str, str], minus_infinity: bool
) -> Matrix:
    width = Counter(map(len, cells)).most_common(1)[0][0]
    evaluator = _Evaluator(minus_infinity)
    for name, text in parameters.items():
        evaluator.scope[name] = evaluator.value(text, ("parameters", name))
    entries = []
    for i, row in enumerate(cells):
        entries.append([evaluator.value(text, (key, i, j)) for j, text in enumerate(row)])
        if len(row) != width:
            found = f"row {i + 1} of {key} has {counted(len(row), 'cell')}"
            message = f"{found}, but the others have {width}; make every row the same length"
            raise InputError(message, key=(key, i))

    matrix = Matrix(np.array(entries, dtype=np.float64), None)
    if all(isinstance(entry, Fraction) for row in entries for entry in row):
        matrix.exact = lambda: [[Fraction(entry) for entry in row] for row in entries]
    unused = [name for name in parameters if name not in evaluator.used]
    matrix.notes += [f"No cell uses the parameter {quoted(name)}." for name in unused]
    return matrix


class _Evaluator:
    def __init__(self, minus_infinity: bool) -> None:
        self._minus_infinity = minus_infinity
        self.scope: dict[str, Value] = {}
        self.used: set[str] = set()
        self._known: dict[str, Value] = {}

    def value(self, text: str, key: KeyPath) -> Value:
        if self._minus_infinity and is_minus_infinity(text):
            return -math.inf
        try:
            if text not in self._known:
                if is_word(text) or text.startswith("(") or text in self.scope:
                    return self._formula_value(text)
                self._known[text] = exact_number(text)
        except InputError as error:
            raise InputError(error.message, key=key) from None
        return self._known[text]

    def _formula_value(self, text: str) -> Value:
        formula = Formula(text, exact=True)
        self.used |= formula.names
        value = formula(self.scope)
        if not isinstance(value, int | float | Fraction) or abs(value) == math.inf:
            raise InputError(f"the formula {quoted(text)} does not give a finite number")
        exact = within_range(Fraction(value), text)
        # exp(0) and log2(8) come as floats, yet they are whole.
        is_rational = not isinstance(value, float) or (value.is_integer() and abs(value) < 2**40)
        return exact if is_rational else value
