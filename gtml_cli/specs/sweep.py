"""The values that a sweep gives to a key. They stay text, for the key's own Kind to type."""

import math
import re
from collections.abc import Sequence
from typing import Any

from gtml_cli import limits
from gtml_cli.errors import InputError
from gtml_cli.inputs.numbers import exact_number
from gtml_cli.specs import values
from gtml_cli.specs.ranges import Range, parse_range
from gtml_cli.specs.values import Kind

_WORDS = {"true": True, "false": False}
# With a zero before it, as in 010, a number is more likely a label.
_NUMBER = re.compile(r"(?!0\d)[+-]?[\d.]+([eE][+-]?\d+|/\d+|%)?")
_MOST_EXACT = 2**53


class _Points(Sequence[str]):
    """A range's points, made only when asked for. Each is exact: 0.3, or else 1/3."""

    def __init__(self, span: Range) -> None:
        step = (span.end - span.start) / max(span.steps - 1, 1)
        self._count, self._scale = span.steps, math.lcm(span.start.denominator, step.denominator)
        self._start, self._step = int(span.start * self._scale), int(step * self._scale)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: Any) -> Any:
        scaled = self._start + range(self._count)[place] * self._step
        common = math.gcd(scaled, self._scale)
        above, below = scaled // common, self._scale // common
        if below == 1:
            return str(above)
        # A decimal of up to 15 digits survives being a float.
        digits, rest = divmod(above * 10**30, below)
        is_decimal = rest == 0 and len(str(abs(digits)).rstrip("0")) <= 15
        return repr(above / below) if is_decimal else f"{above}/{below}"


def swept_values(value: Any) -> Sequence[Any]:
    if isinstance(value, dict):
        return _Points(parse_range(value, limits.BATCH_RUNS))
    listed = values.items(value, lambda item: item)
    if not listed or "" in listed:
        raise InputError("a value to sweep is missing; give a list, or {from, to, steps}")
    return [None if item in ("null", "~") else item for item in listed]


def _sweep(value: Any) -> dict[str, Sequence[Any]]:
    if not isinstance(value, dict):
        raise InputError("a sweep maps keys to their values; write it as {seed: [1, 2, 3]}")
    return values.entries(value, swept_values)


def typed(value: Any) -> Any:
    """A swept value as JSON holds it."""
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, dict):
        return {name: typed(item) for name, item in value.items()}
    if value is None or value in _WORDS:
        return _WORDS.get(value)
    if not _NUMBER.fullmatch(value):
        return value.encode(errors="backslashreplace").decode()
    if value.isdecimal() and len(value) < 16:
        return int(value)
    try:
        number = exact_number(value)
    except InputError:
        return value
    return int(number) if number.denominator == 1 and abs(number) < _MOST_EXACT else float(number)


_SCHEMA = {"type": "object", "additionalProperties": {"type": ["array", "object", "string"]}}
SWEEP = Kind(_sweep, _SCHEMA, None, nested=True)
