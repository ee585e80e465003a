"""The vertices of a best-response polytope {x >= 0 : x G <= 1}, for a positive integer matrix G.

The variables are numbered: first the x_i, then the slack of each column. A vertex's labels are
the variables that are 0 there, as the bits of an integer.

The walk is Avis and Fukuda's reverse search. The simplex method leads from every basis to the
origin, and its paths form a tree, which is climbed from that root with no record of where it has
been. Ties are broken lexicographically, so a degenerate vertex is met at few of its bases.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

Integers = list[list[int]]
# Progress is counted in subtrees; this many even out their sizes.
_SUBTREES = 1000


class _Tableau(NamedTuple):
    """scale * basic[i] = values[i] - sum_j columns[j][i] * resting[j], all in integers.

    One more row, the last, is for sum x, which the simplex method brings down to 0.
    """

    basic: list[int]
    resting: list[int]
    columns: Integers
    values: list[int]
    scale: int


def vertices(gains: Integers, on_progress: Callable[[float], None]) -> dict[int, int]:
    """For the labels of each vertex but the origin, just enough of them to fix it.

    >>> sorted(f"{labels:04b}" for labels in vertices([[2, 1], [1, 2]], print))
    ['0110', '1001', '1100']
    """
    found = {}
    for tableau in _walk(_origin(gains), on_progress):
        labels = fixing = sum([1 << variable for variable in tableau.resting])
        if 0 in tableau.values:
            zeros = zip(tableau.basic, tableau.values, strict=False)
            labels += sum([1 << variable for variable, value in zeros if value == 0])
        found[labels] = fixing
    del found[(1 << len(gains)) - 1]
    return found


def _origin(gains: Integers) -> _Tableau:
    height, width = len(gains), len(gains[0])
    slacks, columns = list(range(height, height + width)), [[*row, -1] for row in gains]
    return _Tableau(slacks, list(range(height)), columns, [*[1] * width, 0], 1)


def _walk(root: _Tableau, on_progress: Callable[[float], None]) -> Iterator[_Tableau]:
    tops = deque([root])
    while 0 < len(tops) < _SUBTREES:
        yield tops[0]
        tops += _children(tops.popleft())
    for done, top in enumerate(tops, 1):
        stack = [top]
        while stack:
            yield stack[-1]
            stack += _children(stack.pop())
        on_progress(done / len(tops))


def _children(tableau: _Tableau) -> Iterator[_Tableau]:
    for place, column in enumerate(tableau.columns):
        if column[-1] < 0:
            row = _blocking_row(tableau, column)
            if _leads_back(tableau, row, column):
                yield _pivot(tableau, row, place)


def _blocking_row(tableau: _Tableau, column: list[int]) -> int:
    """The basic variable that reaches 0 first as the column's rises. Its last entry is below 0."""
    best, best_value, best_rate = -1, 1, 0
    for row, rate in enumerate(column):
        if rate > 0:
            value = tableau.values[row]
            lead = best_value * rate - value * best_rate
            if lead > 0 or (lead == 0 and _wins_tie(tableau, column, row, best)):
                best, best_value, best_rate = row, value, rate
    return best


def _wins_tie(tableau: _Tableau, column: list[int], row: int, rival: int) -> bool:
    """Whether `row` blocks first once variable k may fall to -epsilon^(n - k), for tiny epsilon."""
    own, other = tableau.basic[row], tableau.basic[rival]
    deciding, wins = max(own, other), other > own
    for variable, rates in zip(tableau.resting, tableau.columns, strict=True):
        if variable > deciding and (
            lead := rates[rival] * column[row] - rates[row] * column[rival]
        ):
            deciding, wins = variable, lead > 0
    return wins


def _leads_back(tableau: _Tableau, row: int, column: list[int]) -> bool:
    """Whether the simplex method, which raises the first variable that helps, undoes this pivot."""
    leaving, rate, cost = tableau.basic[row], column[row], column[-1]
    for variable, rates in zip(tableau.resting, tableau.columns, strict=True):
        if variable < leaving and rates[-1] * rate > rates[row] * cost:
            return False
    return True


def _pivot(tableau: _Tableau, row: int, place: int) -> _Tableau:
    """Every entry is a determinant, so the division leaves no remainder."""
    entering, scale = tableau.columns[place], tableau.scale
    rate = entering[row]

    def eliminated(column: list[int]) -> list[int]:
        kept = column[row]
        changed = [(a * rate - kept * b) // scale for a, b in zip(column, entering, strict=True)]
        changed[row] = kept
        return changed

    leaving = [-entry for entry in entering]
    leaving[row] = scale
    columns = [leaving if column is entering else eliminated(column) for column in tableau.columns]
    basic, resting = tableau.basic.copy(), tableau.resting.copy()
    basic[row], resting[place] = resting[place], basic[row]
    return _Tableau(basic, resting, columns, eliminated(tableau.values), rate)
