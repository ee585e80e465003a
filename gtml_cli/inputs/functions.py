"""All that a formula can do: its operators and functions. Rationals stay rational if they can."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from gtml_cli import limits
from gtml_cli.errors import InputError, quoted


def numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` for numbers alone: on text, `*` and `%` could fill the memory."""

    def on_numbers(*arguments: Any) -> Any:
        for argument in arguments:
            if not isinstance(argument, int | float | Fraction):
                raise InputError(f"{describe(argument)} is not a number")
        result = function(*arguments)
        if isinstance(result, int):
            result = Fraction(result)
        if isinstance(result, Fraction):
            limits.DIGITS.enforce(_digits(result))
        elif math.isnan(result):
            raise ValueError
        return result

    return on_numbers


def describe(value: Any) -> str:
    if value is None:
        return "null (a field that does not apply to this run)"
    if isinstance(value, Mapping | list):
        return "a mapping" if isinstance(value, Mapping) else "a list"
    return quoted(value)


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


def _over_values(function: Callable[[list[Any]], Any]) -> Callable[..., Any]:
    """`function` of its arguments, of one list, or of one distribution's probabilities."""

    def reduce(*arguments: Any) -> Any:
        if len(arguments) == 1 and isinstance(only := arguments[0], Mapping | list):
            arguments = tuple(only.values() if isinstance(only, Mapping) else only)
        return numeric(lambda *values: function(list(values)))(*arguments)

    return reduce


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def ordered(left: Any, right: Any) -> bool:
        if isinstance(left, str) and isinstance(right, str):
            return compare(left, right)
        return bool(numeric(compare)(left, right))

    return ordered


OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: numeric(operator.add),
    ast.Sub: numeric(operator.sub),
    ast.Mult: numeric(operator.mul),
    ast.Div: numeric(operator.truediv),
    ast.FloorDiv: numeric(operator.floordiv),
    ast.Mod: numeric(operator.mod),
    ast.Pow: numeric(_power),
    ast.USub: numeric(operator.neg),
    ast.UAdd: numeric(operator.pos),
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: _ordering(operator.lt),
    ast.LtE: _ordering(operator.le),
    ast.Gt: _ordering(operator.gt),
    ast.GtE: _ordering(operator.ge),
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": numeric(abs),
    "min": _over_values(min),
    "max": _over_values(max),
    "sum": _over_values(sum),
    "len": len,
    "exp": numeric(math.exp),
    "log": numeric(math.log),
    "log2": numeric(math.log2),
    "sqrt": numeric(_sqrt),
    "sin": numeric(math.sin),
    "cos": numeric(math.cos),
    "tanh": numeric(math.tanh),
    "floor": numeric(math.floor),
    "ceil": numeric(math.ceil),
    "contains": operator.contains,
    "startswith": str.startswith,
    "endswith": str.endswith,
    "lower": str.lower,
    "isupper": str.isupper,
    "missing": lambda value: value is None or value == "",
}

CONSTANTS: dict[str, Any] = {
    "e": math.e,
    "pi": math.pi,
    "inf": math.inf,
    "true": True,
    "false": False,
    "null": None,
}
