"""Evenly spaced numbers, written {from, to, steps}."""

from fractions import Fraction
from typing import Any, NamedTuple

from gtml_cli.errors import InputError, quoted, suggestion
from gtml_cli.inputs.numbers import exact_number
from gtml_cli.limits import Limit
from gtml_cli.specs import values

_KEYS = ("from", "to", "steps")


class Range(NamedTuple):
    start: Fraction
    end: Fraction
    steps: int


def exact(value: Any) -> Fraction:
    return exact_number(values.text(value))


def parse_range(value: dict[str, Any], limit: Limit) -> Range:
    for name in value:
        if name not in _KEYS:
            raise InputError(f"unknown key {quoted(name)}; {suggestion(name, _KEYS)}", key=(name,))
    if len(value) < len(_KEYS):
        raise InputError("a range needs from, to and steps; add what is missing")
    start, end = (values.within(name, exact, value[name]) for name in ("from", "to"))
    steps = values.within("steps", values.COUNT.parse, value["steps"])
    limit.enforce(steps, key=("steps",))
    if (steps == 1) != (start == end):
        raise InputError("steps counts the points, both ends included; make it 1 only if they meet")
    return Range(start, end, steps)
