"""Gambit's .nfg format, for two players."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gtml_cli import limits
from gtml_cli.errors import InputError, quoted
from gtml_cli.inputs.matrix import ExactEntries, Matrix
from gtml_cli.inputs.numbers import exact_number

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}"]|[^\s{}",]+', re.DOTALL)
_Payoffs = tuple[Fraction, Fraction]


class TwoPlayerGame(NamedTuple):
    title: str
    rows: list[str] | None
    columns: list[str] | None
    row_payoffs: ExactEntries
    column_payoffs: ExactEntries


def parse_nfg(text: str, name: str) -> TwoPlayerGame:
    tokens = _Tokens(text, name)
    if [tokens.take("NFG 1 R") for _ in range(3)] not in (["NFG", "1", "R"], ["NFG", "1", "D"]):
        raise InputError("an .nfg file must start with NFG 1 R", name, 1)
    title = tokens.string()
    if (players := len(tokens.strings())) != 2:
        raise tokens.error(f"this game has {players} players; gtml takes games of two")

    tokens.expect("{")
    rows = columns = None
    if tokens.ahead == "{":
        rows, columns = tokens.strings(), tokens.strings()
        height, width = len(rows), len(columns)
    else:
        height, width = tokens.count(), tokens.count()
    tokens.expect("}")
    if height * width == 0:
        raise tokens.error("each player needs at least one strategy")
    limits.MATRIX_CELLS.enforce(height * width, name, tokens.line)
    if tokens.ahead.startswith('"'):
        tokens.string()

    cells = _cells(tokens, height * width)
    # Player 1's strategy changes fastest.
    payoffs = [[[cell[k] for cell in cells[i::height]] for i in range(height)] for k in (0, 1)]
    return TwoPlayerGame(title, rows, columns, payoffs[0], payoffs[1])


def payoff_matrix(game: TwoPlayerGame) -> Matrix:
    """Player 1's payoffs, which carry player 2's."""

    def matrix(entries: ExactEntries) -> Matrix:
        values = np.array(entries, dtype=np.float64)
        return Matrix(values, lambda: entries, game.rows, game.columns, game.title or None)

    return replace(matrix(game.row_payoffs), column_payoffs=matrix(game.column_payoffs))


def _cells(tokens: _Tokens, count: int) -> list[_Payoffs]:
    outcomes = _outcomes(tokens) if tokens.ahead == "{" else None
    cells: list[_Payoffs] = []
    while tokens.ahead and len(cells) < count:
        if outcomes is None:
            cells.append((tokens.number(), tokens.number()))
        elif (outcome := tokens.count()) < len(outcomes):
            cells.append(outcomes[outcome])
        else:
            raise tokens.error(f"there is no outcome {outcome}; use 0 to {len(outcomes) - 1}")
    if len(cells) < count:
        raise tokens.error(f"the file ends after {len(cells)} of the game's {count} cells")
    if tokens.ahead:
        tokens.take("more")
        raise tokens.error(f"there are more entries than the game's {count} cells; remove them")
    return cells


def _outcomes(tokens: _Tokens) -> list[_Payoffs]:
    outcomes = [(Fraction(0), Fraction(0))]
    tokens.expect("{")
    while tokens.ahead == "{":
        tokens.expect("{")
        tokens.string()
        outcomes.append((tokens.number(), tokens.number()))
        tokens.expect("}")
    tokens.expect("}")
    return outcomes


class _Tokens:
    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name
        self._matches = _TOKEN.finditer(text)
        self._next = next(self._matches, None)
        self._position = 0
        self._numbers: dict[str, Fraction] = {}

    @property
    def ahead(self) -> str:
        return self._next[0] if self._next else ""

    @property
    def line(self) -> int:
        return self._text.count("\n", 0, self._position) + 1

    def error(self, message: str) -> InputError:
        return InputError(message, self._name, self.line)

    def take(self, wanted: str) -> str:
        if self._next is None:
            raise self.error(f"the file ends where {wanted} should be")
        token, self._position = self._next[0], self._next.start()
        self._next = next(self._matches, None)
        return token

    def expect(self, mark: str) -> None:
        if (token := self.take(mark)) != mark:
            raise self.error(f"found {quoted(token)} where {mark} should be")

    def string(self) -> str:
        token = self.take("text in quotes")
        if len(token) < 2 or token[0] != '"':
            raise self.error(f"found {quoted(token)} where text in quotes should be")
        return re.sub(r'\\(["\\])', r"\1", token[1:-1])

    def strings(self) -> list[str]:
        self.expect("{")
        found = []
        while self.ahead != "}":
            found.append(self.string())
        self.expect("}")
        return found

    def number(self) -> Fraction:
        token = self.take("a number")
        try:
            if token not in self._numbers:
                self._numbers[token] = exact_number(token)
        except InputError as error:
            raise self.error(error.message) from None
        return self._numbers[token]

    def count(self) -> int:
        number = self.number()
        if number < 0 or number.denominator != 1:
            raise self.error(f"found {number} where a whole number should be")
        return int(number)
