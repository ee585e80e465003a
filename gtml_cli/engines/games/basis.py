"""A basis of a game's linear program, in exact rationals.

For positive losses A the row player maximises sum x subject to x A + s = 1, and the column player
minimises sum y subject to A y - z = 1. The variables come in pairs, numbered by row and then by
column: (x_i, z_i) and (s_j, y_j). One of each pair is basic: x_i and y_j for the strategies in
play, whose square of A is invertible, and z_i and s_j for the rest.
"""

from typing import Any

from flint import fmpq, fmpq_mat, nmod_mat

type Rational = Any  # FLINT's fmpq
type Table = list[list[Rational]]

_PRIME = 2**61 - 1


class Basis:
    def __init__(self, losses: Table, in_play: set[int]) -> None:
        self.in_play = in_play
        self._losses = losses
        self._height, self._width = len(losses), len(losses[0])
        self._rows = sorted(pair for pair in in_play if pair < self._height)
        self._columns = sorted(pair - self._height for pair in in_play if pair >= self._height)
        self._square = _cut(losses, self._rows, self._columns)
        self._played_rows = _cut(losses, self._rows, list(range(self._width))).transpose()
        self._played_columns = _cut(losses, list(range(self._height)), self._columns)

    def is_row_players(self, pair: int) -> bool:
        """Whether the pair's basic variable is an x or an s."""
        return (pair in self.in_play) == (pair < self._height)

    def values(self) -> list[Rational]:
        """The value of each pair's basic variable."""
        basic = self._primal([fmpq(1)] * self._width) | self._dual([fmpq(1)] * self._height)
        return [basic[pair] for pair in range(len(basic))]

    def effects(self, pair: int) -> dict[int, Rational]:
        """How fast the basic variables change as the pair's other variable rises from 0."""
        if pair < self._height:
            if pair in self.in_play:
                return self._dual([fmpq(i == pair) for i in range(self._height)])
            return self._primal([-entry for entry in self._losses[pair]])
        column = pair - self._height
        if pair in self.in_play:
            return self._primal([-fmpq(j == column) for j in range(self._width)])
        return self._dual([-row[column] for row in self._losses])

    def _primal(self, side: list[Rational]) -> dict[int, Rational]:
        x = self._square.transpose().solve(_vector([side[j] for j in self._columns]))
        used = (self._played_rows * x).entries()
        slacks = {self._height + j: side[j] - used[j] for j in range(self._width)}
        return self._resting(slacks) | dict(zip(self._rows, x.entries(), strict=True))

    def _dual(self, side: list[Rational]) -> dict[int, Rational]:
        y = self._square.solve(_vector([side[i] for i in self._rows]))
        used = (self._played_columns * y).entries()
        slacks = {i: used[i] - side[i] for i in range(self._height)}
        pairs = (self._height + j for j in self._columns)
        return self._resting(slacks) | dict(zip(pairs, y.entries(), strict=True))

    def _resting(self, slacks: dict[int, Rational]) -> dict[int, Rational]:
        return {pair: slack for pair, slack in slacks.items() if pair not in self.in_play}


def basis_within(losses: Table, rows: list[int], columns: list[int]) -> Basis:
    """A basis from as many of `rows` and `columns` as are independent, earlier ones first."""
    # What is independent modulo a prime is independent, and far cheaper to find.
    integers = _cut(losses, rows, columns).numer_denom()[0]
    residues = nmod_mat(integers, _PRIME)
    in_play = {rows[i] for i in _leading_columns(residues.transpose())}
    in_play |= {len(losses) + columns[j] for j in _leading_columns(residues)}
    return Basis(losses, in_play)


def _leading_columns(matrix: Any) -> list[int]:
    reduced, rank = matrix.rref()
    leading: list[int] = []
    for column in range(matrix.ncols()):
        if len(leading) < rank and reduced[len(leading), column] != 0:
            leading.append(column)
    return leading


def _cut(table: Table, rows: list[int], columns: list[int]) -> Any:
    return fmpq_mat(len(rows), len(columns), [table[i][j] for i in rows for j in columns])


def _vector(entries: list[Rational]) -> Any:
    return fmpq_mat(len(entries), 1, entries)
