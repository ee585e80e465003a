"""Formulas: Python expressions, parsed by Python but evaluated here, so they run no code."""

import ast
import functools
import re
import warnings
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from gtml_cli import limits
from gtml_cli.errors import InputError, quoted, suggestion
from gtml_cli.inputs.functions import (
    CONSTANTS,
    FUNCTIONS,
    OPERATORS,
    as_floats,
    both,
    choose,
    describe,
    either,
    is_column,
    is_text,
)
from gtml_cli.inputs.numbers import exact_number

_SYNTAX = (
    *(ast.Constant, ast.Name, ast.List, ast.Tuple, ast.Attribute, ast.Subscript, ast.Load),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.IfExp, ast.Call),
    *OPERATORS,
)
_SLIPS = {
    r"\^": "write ** for a power",
    r"[“”‘’]": "use straight quotes",
    r"(?<![<>=!])=(?!=)": "write == to compare",
    r"&|\||\b(AND|OR|NOT)\b|!(?!=)": "write 'and', 'or' or 'not'",
    r"[≤≥≠×÷·]|<>": "write the operators as <=, >=, !=, * and /",
    r"\d%\s*($|[^\w\s(.]|and|or)": "write 50% as 0.5",
    r"\?|\bif\(|\bthen\b": "write a choice as `a if condition else b`",
    r"\b(lambda|class|from|return|yield|pass)\b": 'write a name that Python keeps as col("lambda")',
    r"\bis\b": "write == to compare",
    r"[A-Za-z_]\.\d": 'write a label that is a number as name["1"]',
    r"\b\d+[A-Za-z(]|^\d+ [A-Za-z]+$": "write * for a product",
    r"^[\d.\s/-]+\s[\d./-]+$": "put commas between the numbers of a list",
    r"^[^()]*(\([^()]*|\))$": "in a YAML list, put a formula that has a comma in quotes",
}
_TEXT_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|#.*""")


class Formula:
    """A checked expression. If `exact`, 0.1 is the fraction 1/10; otherwise it is a float."""

    def __init__(self, text: str, exact: bool = False) -> None:
        limits.FORMULA_LENGTH.enforce(len(text))
        self.text = text
        self.names: set[str] = set()
        self.functions: set[str] = set()
        self._exact = exact
        # Once the lines are joined, a comment would swallow those after it.
        lines = _TEXT_OR_COMMENT.sub(r"\1", text).splitlines()
        self._source = " ".join(lines).strip().replace("−", "-")
        try:
            with warnings.catch_warnings(action="ignore"):
                self._tree = ast.parse(self._source, mode="eval").body
        except SyntaxError, ValueError, RecursionError, MemoryError:
            raise self._malformed() from None
        self._inspect(self._tree, 1)

    def __call__(self, scope: Mapping[str, Any]) -> Any:
        self.check_names(scope)
        values = {name: scope[name] if name in scope else CONSTANTS[name] for name in self.names}
        try:
            return _evaluate(self._tree, values)
        except InputError as error:
            raise self._error(error.message) from None
        except ZeroDivisionError:
            raise self._error("it divides by zero") from None
        except OverflowError:
            raise self._error("its value is too large") from None
        except ValueError:
            raise self._error("it has no real value here") from None
        except TypeError:
            raise self._error("a function or operator got the wrong kind of value") from None

    def numbers(self, scope: Mapping[str, Any]) -> Any:
        """The value as an array of floats."""
        return self._floats(self(scope))

    def column(self, scope: Mapping[str, Any]) -> Any:
        """The value as an array of floats or of text."""
        value = self(scope)
        return np.asarray(value, dtype=object) if is_text(value) else self._floats(value)

    def items(self) -> list[Formula]:
        """The parts of a formula that is a list."""
        if not isinstance(self._tree, ast.List):
            raise self._malformed()
        return [Formula(self._as_typed(item)) for item in self._tree.elts]

    def check_names(self, scope: Mapping[str, Any]) -> None:
        """All of them, so that a branch not taken cannot hide a misspelling."""
        for name in sorted(self.names):
            if name not in scope and name not in CONSTANTS:
                known = [name.lower()] if name.lower() in CONSTANTS.keys() - {"e"} else scope
                raise self._error(f"unknown name {quoted(name)}; {suggestion(name, known)}")

    def _floats(self, value: Any) -> Any:
        try:
            return as_floats(value)
        except InputError as error:
            raise self._error(error.message) from None

    def _inspect(self, node: ast.AST, depth: int) -> None:
        limits.FORMULA_DEPTH.enforce(depth)
        children = list(ast.iter_child_nodes(node))
        match node:
            case ast.Call(ast.Name("col"), [ast.Constant(str(name))], []):
                self.names.add(name)
                return
            case ast.Name():
                node.id = self._as_typed(node)  # Python respells some letters, such as µ
                self.names.add(node.id)
                return
            case ast.Attribute():
                node.attr = self._as_typed(node).rpartition(".")[2].strip()
            case ast.Call(ast.Name(name), _, []):
                if name not in FUNCTIONS:
                    hint = suggestion(name, FUNCTIONS)
                    raise self._error(f"unknown function {quoted(name)}; {hint}")
                self.functions.add(name)
                children = children[1:]
            case ast.Constant(bool() | str() | None):
                pass
            case ast.Constant(int() | float()):
                number = exact_number(self._as_typed(node))
                node.value = number if self._exact else float(number)  # type: ignore[assignment]
            case _ if isinstance(node, ast.Call | ast.Constant) or not isinstance(node, _SYNTAX):
                raise self._malformed()
        for child in children:
            self._inspect(child, depth + 1)

    def _as_typed(self, node: ast.expr) -> str:
        return self._source.encode()[node.col_offset : node.end_col_offset].decode()

    def _malformed(self) -> InputError:
        cures = (cure for slip, cure in _SLIPS.items() if re.search(slip, self._source))
        cure = next(cures, "use numbers, names, arithmetic, comparisons and the listed functions")
        return InputError(f"cannot read the formula {quoted(self.text)}; {cure}")

    def _error(self, problem: str) -> InputError:
        return InputError(f"in the formula {quoted(self.text)}: {problem}")


def _evaluate(node: ast.expr, scope: Mapping[str, Any]) -> Any:  # noqa: C901 (one case a node)
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name) | ast.Call(ast.Name("col"), [ast.Constant(str(name))]):
            return scope[name]
        case ast.List(items) | ast.Tuple(items):
            return [_evaluate(item, scope) for item in items]
        case ast.Attribute(holder, name):
            return _member(_evaluate(holder, scope), name)
        case ast.Subscript(holder, key):
            return _member(_evaluate(holder, scope), _evaluate(key, scope))
        case ast.UnaryOp(operator, operand):
            return OPERATORS[type(operator)](_evaluate(operand, scope))
        case ast.BinOp(left, operator, right):
            return OPERATORS[type(operator)](_evaluate(left, scope), _evaluate(right, scope))
        case ast.BoolOp(operator, operands):
            return _connect(
                (_evaluate(each, scope) for each in operands), isinstance(operator, ast.Or)
            )
        case ast.Compare(first, operators, rest):
            values = [_evaluate(operand, scope) for operand in (first, *rest)]
            links = (OPERATORS[type(op)](*values[i : i + 2]) for i, op in enumerate(operators))
            return _connect(links, by_or=False)
        case ast.IfExp(condition, then, otherwise):
            if is_column(holds := _evaluate(condition, scope)):
                return choose(holds, _evaluate(then, scope), _evaluate(otherwise, scope))
            return _evaluate(then if holds else otherwise, scope)
        case ast.Call(ast.Name(name), arguments):
            return FUNCTIONS[name](*(_evaluate(argument, scope) for argument in arguments))
    raise AssertionError(f"{type(node).__name__} passed inspection")


def _connect(values: Iterable[Any], by_or: bool) -> Any:
    """`and` or `or`. A single value that settles it ends the evaluation, as in Python."""
    columns = []
    for value in values:
        if is_column(value):
            columns.append(value)
        elif bool(value) == by_or:
            return by_or
    if not columns:
        return not by_or
    return functools.reduce(either if by_or else both, columns, not by_or)


def split_call(text: str) -> tuple[str, list[Formula]]:
    """`name(a, b)` as its name and its arguments."""
    if not (call := re.fullmatch(r"\s*(\w+)\s*\((.*)\)\s*", text, re.DOTALL)):
        raise InputError(f"cannot read {quoted(text)}; write it as in normal(mean, 1)")
    return call[1].lower(), Formula(f"[{call[2]}]").items()


def _member(holder: Any, key: Any) -> Any:
    """A mapping's entry or a list's item: never a Python attribute."""
    if isinstance(key, float | Fraction) and key == int(key):
        key = int(key)
    if isinstance(holder, Mapping):
        if str(key) not in holder:
            raise InputError(f"unknown name {quoted(key)}; {suggestion(str(key), holder)}")
        return holder[str(key)]
    if isinstance(holder, list) and isinstance(key, int) and -len(holder) <= key < len(holder):
        return holder[key]
    raise InputError(f"{describe(holder)} has no part {quoted(key)}")
