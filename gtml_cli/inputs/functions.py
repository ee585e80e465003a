"""All that a formula can do: its operators and functions.

Each works on single values, where rationals stay rational if they can, and on columns. A column
holds floats, truth values or text. In floats NaN is a gap, and whatever depends on one is a gap.
"""

import ast
import functools
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from gtml_cli import limits
from gtml_cli.errors import InputError, quoted

Function = Callable[..., Any]


def is_column(value: Any) -> bool:
    return isinstance(value, np.ndarray)


def is_text(value: Any) -> bool:
    return isinstance(value, str) or (is_column(value) and value.dtype == object)


def describe(value: Any) -> str:
    if value is None:
        return "null (a field that does not apply to this run)"
    if isinstance(value, Mapping | list):
        return "a mapping" if isinstance(value, Mapping) else "a list"
    return quoted(value.flat[0] if is_column(value) and value.size else value)


def as_floats(value: Any) -> Any:
    return np.asarray(_number(value), dtype=np.float64)


def choose(condition: Any, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, for a column of conditions."""
    if is_text(then) and is_text(otherwise):
        chosen = np.where(as_floats(condition) != 0, then, otherwise).astype(object)
        return np.where(np.isnan(as_floats(condition)), "", chosen)
    return _with_gaps(np.where(condition, as_floats(then), as_floats(otherwise)), condition)


def both(left: Any, right: Any) -> Any:
    """`and` over columns. One false side settles it, even beside a gap."""
    left, right = as_floats(left), as_floats(right)
    return np.where((left == 0) | (right == 0), 0.0, _with_gaps(1.0, left, right))


def either(left: Any, right: Any) -> Any:
    return _negation(both(_negation(left), _negation(right)))


def _number(value: Any) -> Any:
    if is_text(value) or not isinstance(value, int | float | Fraction | np.ndarray | np.generic):
        raise InputError(f"{describe(value)} is not a number")
    return value


def _numeric(function: Function, on_columns: Function) -> Function:
    """For numbers alone: on text, `*` and `%` could fill the memory."""

    def on_numbers(*arguments: Any) -> Any:
        if any(map(is_column, arguments)):
            with np.errstate(all="ignore"):
                return on_columns(*map(as_floats, arguments))
        result = function(*map(_number, arguments))
        if isinstance(result, int):
            result = Fraction(result)
        if isinstance(result, Fraction):
            limits.DIGITS.enforce(_digits(result))
        elif math.isnan(result):
            raise ValueError
        return result

    return on_numbers


def _arithmetic(function: Function) -> Function:
    return _numeric(function, function)


def _of_one(function: Function, on_columns: Function) -> Function:
    """numpy would take a second argument as the place for its result."""
    return _numeric(lambda number: function(number), lambda column: on_columns(column))


def _textual(function: Function) -> Function:
    def on_text(*arguments: Any) -> Any:
        if not any(map(is_column, arguments)):
            return function(*arguments)
        if not all(map(is_text, arguments)):
            raise TypeError
        results = np.frompyfunc(function, len(arguments), 1)(*arguments)
        return results if function is str.lower else results.astype(np.float64)

    return on_text


def _with_gaps(result: Any, *sources: Any) -> Any:
    for source in sources:
        if (gaps := np.isnan(as_floats(source))).any():
            result = np.where(gaps, np.nan, result)
    return result


def _digits(number: Fraction) -> float:
    return math.log10(max(abs(number.numerator), number.denominator))


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, float) or isinstance(exponent, float):
        return math.pow(base, exponent)
    base, exponent = Fraction(base), Fraction(exponent)
    if exponent.denominator == 2:
        return _power(_sqrt(base), exponent.numerator)
    if exponent.denominator > 1:
        return math.pow(base, exponent)
    limits.DIGITS.enforce(_digits(base) * abs(exponent))
    return base**exponent


def _sqrt(number: Any) -> Any:
    if isinstance(number, Fraction):
        root = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
        if root * root == number:
            return root
    return math.sqrt(number)


def _over_values(function: Function, of_two_columns: Function) -> Function:
    """`function` of its arguments, of one list, or of one distribution's probabilities."""
    combine = _numeric(
        lambda *values: function(values), lambda *columns: functools.reduce(of_two_columns, columns)
    )

    def over_values(*arguments: Any) -> Any:
        if len(arguments) == 1 and is_column(arguments[0]):
            raise InputError("min, max and sum work within a row; give them two or more values")
        if len(arguments) == 1 and isinstance(only := arguments[0], Mapping | list):
            arguments = tuple(only.values() if isinstance(only, Mapping) else only)
        return combine(*arguments)

    return over_values


def _comparison(compare: Function) -> Function:
    def compared(left: Any, right: Any) -> Any:
        if is_text(left) and is_text(right):
            return compare(left, right)
        if is_column(left) or is_column(right):
            return _with_gaps(compare(as_floats(left), as_floats(right)), left, right)
        # Text is never equal to a number, so comparing the two is a slip.
        if compare in (operator.eq, operator.ne) and (
            None in (left, right) or not (is_text(left) or is_text(right))
        ):
            return compare(left, right)
        return compare(_number(left), _number(right))

    return compared


def _negation(value: Any) -> Any:
    return _with_gaps(as_floats(value) == 0, value) if is_column(value) else not value


def _is_in(item: Any, items: Any) -> Any:
    if isinstance(items, list) and any(map(is_column, [item, *items])):
        return functools.reduce(either, (OPERATORS[ast.Eq](item, each) for each in items), False)
    return FUNCTIONS["contains"](items, item)


def _missing(value: Any) -> Any:
    if is_column(value) and not is_text(value):
        return np.isnan(value)
    return value is None or value == ""


OPERATORS: dict[type[ast.AST], Function] = {
    ast.Add: _arithmetic(operator.add),
    ast.Sub: _arithmetic(operator.sub),
    ast.Mult: _arithmetic(operator.mul),
    ast.Div: _arithmetic(operator.truediv),
    ast.FloorDiv: _arithmetic(operator.floordiv),
    ast.Mod: _arithmetic(operator.mod),
    ast.Pow: _numeric(_power, operator.pow),
    ast.USub: _arithmetic(operator.neg),
    ast.UAdd: _arithmetic(operator.pos),
    ast.Not: _negation,
    ast.Eq: _comparison(operator.eq),
    ast.NotEq: _comparison(operator.ne),
    ast.Lt: _comparison(operator.lt),
    ast.LtE: _comparison(operator.le),
    ast.Gt: _comparison(operator.gt),
    ast.GtE: _comparison(operator.ge),
    ast.In: _is_in,
    ast.NotIn: lambda item, items: _negation(_is_in(item, items)),
}

FUNCTIONS: dict[str, Function] = {
    "abs": _arithmetic(abs),
    "min": _over_values(min, np.minimum),
    "max": _over_values(max, np.maximum),
    "sum": _over_values(sum, np.add),
    "len": _textual(len),
    "exp": _of_one(math.exp, np.exp),
    "log": _of_one(math.log, np.log),
    "log2": _of_one(math.log2, np.log2),
    "sqrt": _of_one(_sqrt, np.sqrt),
    "sin": _of_one(math.sin, np.sin),
    "cos": _of_one(math.cos, np.cos),
    "tanh": _of_one(math.tanh, np.tanh),
    "floor": _of_one(math.floor, np.floor),
    "ceil": _of_one(math.ceil, np.ceil),
    "contains": _textual(operator.contains),
    "startswith": _textual(str.startswith),
    "endswith": _textual(str.endswith),
    "lower": _textual(str.lower),
    "isupper": _textual(str.isupper),
    "missing": _missing,
}

CONSTANTS: dict[str, Any] = {
    "e": math.e,
    "pi": math.pi,
    "inf": math.inf,
    "true": True,
    "false": False,
    "null": None,
}
