"""A spec's named numbers, and the value of any cell or formula that uses them."""

import math
from collections.abc import Mapping
from fractions import Fraction

from gtml_cli.errors import InputError, KeyPath, quoted
from gtml_cli.inputs.formulas import Formula
from gtml_cli.inputs.numbers import exact_number, is_word, within_range

Value = Fraction | float  # a float stands for a number that is not rational


class Parameters:
    def __init__(self, texts: Mapping[str, str] | None) -> None:
        self.values: dict[str, Value] = {}
        self.used: set[str] = set()
        self._known: dict[str, Value] = {}
        for name, text in (texts or {}).items():
            self.values[name] = self.value(text, ("parameters", name))

    def value(self, text: str, key: KeyPath) -> Value:
        try:
            if text not in self._known:
                if is_word(text) or text.startswith("(") or text in self.values:
                    return self._formula_value(text)
                self._known[text] = exact_number(text)
        except InputError as error:
            raise InputError(error.message, key=key) from None
        return self._known[text]

    def notes(self) -> list[str]:
        """For when every formula has been read."""
        unused = (name for name in self.values if name not in self.used)
        return [f"Nothing uses the parameter {quoted(name)}." for name in unused]

    def _formula_value(self, text: str) -> Value:
        formula = Formula(text, exact=True)
        self.used |= formula.names
        value = formula(self.values)
        if not isinstance(value, int | float | Fraction) or abs(value) == math.inf:
            raise InputError(f"the formula {quoted(text)} does not give a finite number")
        exact = within_range(Fraction(value), text)
        # exp(0) and log2(8) come as floats, yet they are whole.
        is_rational = not isinstance(value, float) or (value.is_integer() and abs(value) < 2**40)
        return exact if is_rational else value
