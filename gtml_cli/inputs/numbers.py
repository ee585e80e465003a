"""Numbers as people write them: 1/3, 1e-3, 45%, 1,234.5, 1.234,5 and the Unicode minus."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from gtml_cli import limits
from gtml_cli.errors import InputError, quoted

_PLAIN = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE](?P<exponent>[+-]?[0-9]+))?"
_GROUPED = r"[1-9][0-9]{0,2}(?P<gap>[,_'’\u00a0\u2009\u202f])[0-9]{3}(?:(?P=gap)[0-9]{3})*"
_NUMBER = re.compile(
    rf"(?P<digits>[+-]?(?:{_PLAIN}|{_GROUPED}(?:\.[0-9]*)?))"
    r"(?:\s*/\s*(?P<divisor>[0-9]+\.?[0-9]*)|\s*(?P<percent>%))?"
)
_EASY_LINES = re.compile(r"(?:[+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?%?\n|\n)*+")
_LARGEST = int(Decimal(repr(limits.LARGEST_NUMBER)))
_MINUSES: dict[str, str | int | None] = {"−": "-", "–": "-"}
_TO_POINT = {
    ".": str.maketrans(_MINUSES),
    ",": str.maketrans(_MINUSES | {",": ".", ".": ",", " ": "_"}),
}
_MISSING = frozenset({"", "?", "na", "nan", "-nan", "n/a", "#n/a", ".nan"})
_INFINITE = re.compile(r"[+−-]?(?:\.?inf|infinity|∞)", re.IGNORECASE)
# Amounts of money and accountants' negatives are refused as numbers, but are no labels either.
_NEARLY_A_NUMBER = re.compile(
    rf"{_INFINITE.pattern}|[-(]?[$€£¥] ?-?[\d.,]+\)?|-?[\d.,]+ ?[$€£¥]|\([\d.,]+\)|[\d.,]+-",
    re.IGNORECASE,
)


def exact_number(text: str, decimal: str = ".") -> Fraction:
    """The number that `text` spells: 0.1 is 1/10."""
    parts = _match(text, decimal)
    if parts is None:
        raise InputError(why_not_a_number(text))
    limits.DIGITS.enforce(len(text))
    limits.EXPONENT.enforce(abs(int(parts["exponent"] or 0)))
    digits = parts["digits"].replace(parts["gap"], "") if parts["gap"] else parts["digits"]
    number = Fraction(*Decimal(digits).as_integer_ratio())  # Decimal parses in C
    if parts["divisor"] or parts["percent"]:
        if not (divisor := Fraction(parts["divisor"] or 100)):
            raise InputError(f"{quoted(text)} divides by zero")
        number /= divisor
    return within_range(number, text)


def plain_floats(cells: Sequence[str], decimal: str) -> list[float] | None:
    """The quick way, for cells that `float` reads just as `exact_number` would; else None.

    An empty cell is NaN. The caller must deal with that, and with numbers out of range.
    """
    given = "\n".join(cells)
    text = given.replace("−", "-")
    if not text.isascii() or "_" in text:
        return None
    if decimal == ",":
        text = text.translate(str.maketrans(",.", ".,"))
    if "," in text or "%" in text:
        if not _EASY_LINES.fullmatch(text + "\n"):
            return None
        text = text.replace(",", "").replace("%", "e-2")
    respelt = cells if text == given else text.split("\n")
    try:
        return [float(cell or "nan") for cell in respelt] if len(respelt) == len(cells) else None
    except ValueError:
        return None


def within_range(number: Fraction, text: str) -> Fraction:
    if abs(number.numerator) > _LARGEST * number.denominator:
        raise InputError(f"{quoted(text)} is beyond {limits.LARGEST_NUMBER:g}; rescale the numbers")
    return number


def why_not_a_number(text: str) -> str:
    if not text.strip():
        return "a number is missing; fill it in"
    if is_missing(text) or _INFINITE.fullmatch(text):
        return f"{quoted(text)} is not a finite number; replace it with one"
    return f"{quoted(text)} is not a number; write one such as 2, -0.5, 1/3 or 1e-3"


def is_number(text: str) -> bool:
    return bool(_match(text, ".") or _match(text, ","))


def is_missing(text: str) -> bool:
    """Whether a cell among numbers marks a gap."""
    return text.lower() in _MISSING


def is_minus_infinity(text: str) -> bool:
    return text.startswith(("-", "−")) and _INFINITE.fullmatch(text) is not None


def is_word(text: str) -> bool:
    """Whether a cell could not stand in a column of numbers."""
    return not (is_number(text) or is_missing(text) or _NEARLY_A_NUMBER.fullmatch(text))


def decimal_mark(cells: Iterable[str]) -> tuple[str | None, str | None]:
    """The mark of the first cell that allows only one, else a cell like 1,234 that allows both."""
    undecided = None
    for cell in cells:
        if "," in cell or "." in cell:
            marks = [mark for mark in ".," if _match(cell, mark)]
            if len(marks) == 1:
                return marks[0], None
            if marks and undecided is None:
                undecided = cell
    return None, undecided


def _match(text: str, decimal: str) -> re.Match[str] | None:
    if text[:1].isalpha():  # as in most labels, of which a column may have a million
        return None
    return _NUMBER.fullmatch(text.strip().replace(" %", "%").translate(_TO_POINT[decimal]))
