"""Every extreme Nash equilibrium of a two-player game, in fractions.

An equilibrium is a vertex of each player's best-response polytope, such that every pure strategy
is unplayed at one or a best response at the other. All others are mixtures of these.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat

from gtml_cli.engines.games.exact import Fractions
from gtml_cli.engines.games.polytope import Integers, vertices

_PAIRS_AT_ONCE = 2**15


class Equilibrium(NamedTuple):
    row: Fractions
    column: Fractions
    component: int  # from 1; shared by those that a continuum of equilibria joins


def extreme_equilibria(
    row_payoffs: Sequence[Fractions],
    column_payoffs: Sequence[Fractions],
    on_progress: Callable[[float], None] = lambda share: None,
    most: int | None = None,
) -> list[Equilibrium]:
    """By component, and simplest first. Both matrices have the row player's strategies as rows.

    >>> stag_hunt = [[4, 0], [3, 3]], [[4, 3], [0, 3]]
    >>> [str(found.row[0]) for found in extreme_equilibria(*stag_hunt)]
    ['1', '0', '3/4']
    """
    height, width = len(row_payoffs), len(row_payoffs[0])
    against_rows = positive_integers(column_payoffs)
    against_columns = positive_integers(list(zip(*row_payoffs, strict=True)))
    rows = vertices(against_rows, lambda share: on_progress(share / 2))
    # The column player's labels start with the columns; both must start with the rows.
    columns = {
        labels >> width | labels % (1 << width) << height: fixing
        for labels, fixing in vertices(
            against_columns, lambda share: on_progress((1 + share) / 2)
        ).items()
    }
    pairs = list(itertools.islice(_covering([*rows], [*columns], height + width), most))
    row_at = {x: _strategy(against_rows, rows[x]) for x in {x for x, _ in pairs}}
    column_at = {y: _strategy(against_columns, columns[y]) for y in {y for _, y in pairs}}

    row_rank, column_rank = _ranks(row_at), _ranks(column_at)
    pairs.sort(key=lambda pair: (row_rank[pair[0]], column_rank[pair[1]]))
    found = [
        Equilibrium(row_at[x], column_at[y], component)
        for (x, y), component in zip(pairs, _components(pairs), strict=True)
    ]
    return sorted(found, key=lambda equilibrium: equilibrium.component)


def whole_numbers(numbers: Fractions) -> tuple[list[int], int]:
    """The numerators over the least common denominator, and that denominator."""
    unit = math.lcm(*(number.denominator for number in numbers))
    return [number.numerator * (unit // number.denominator) for number in numbers], unit


def positive_integers(payoffs: Sequence[Fractions]) -> Integers:
    """The smallest such payoffs that a shift and a change of scale give."""
    cells, _ = whole_numbers([entry for row in payoffs for entry in row])
    least, width = min(cells), len(payoffs[0])
    step = math.gcd(*(cell - least for cell in cells)) or 1
    cells = [(cell - least) // step + 1 for cell in cells]
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def _covering(ours: list[int], theirs: list[int], labels: int) -> Iterator[tuple[int, int]]:
    """The pairs that have every label between them. One label at a time thins the candidates."""
    every, kind = (1 << labels) - 1, np.uint64 if labels <= 64 else object
    tasks = [(np.array(ours, kind), np.array(theirs, kind), 1)]
    while tasks:
        rows, columns, label = tasks.pop()
        if len(rows) * len(columns) <= _PAIRS_AT_ONCE or label > every:
            i, j = np.nonzero(rows[:, None] | columns == every)
            yield from zip(rows[i].tolist(), columns[j].tolist(), strict=True)
        else:
            has_label = rows & label != 0
            tasks.append((rows[has_label], columns, 2 * label))
            tasks.append((rows[~has_label], columns[columns & label != 0], 2 * label))


def _strategy(gains: Integers, fixing: int) -> Fractions:
    """The vertex that these labels fix, scaled to sum to 1."""
    played = [i for i in range(len(gains)) if not fixing >> i & 1]
    replies = [j for j in range(len(gains[0])) if fixing >> len(gains) + j & 1]
    square = fmpz_mat([[gains[i][j] for i in played] for j in replies])
    solution = square.solve(fmpz_mat([[1]] * len(played))).numer_denom()[0]
    weights = [int(weight) for weight in solution.entries()]
    shares, mass = [Fraction(0)] * len(gains), sum(weights)
    for place, weight in zip(played, weights, strict=True):
        shares[place] = Fraction(weight, mass)
    return shares


def _ranks(strategies: dict[int, Fractions]) -> dict[int, int]:
    """Fewer pure strategies come first, and then earlier ones."""

    def simplicity(labels: int) -> tuple[int, list[int], Fractions]:
        played = [place for place, share in enumerate(strategies[labels]) if share]
        return len(played), played, strategies[labels]

    return {labels: rank for rank, labels in enumerate(sorted(strategies, key=simplicity))}


def _components(pairs: list[tuple[int, int]]) -> list[int]:
    """Equilibria that share a strategy have a segment of others between them."""
    parents: dict[int, int] = {}

    def root(node: int) -> int:
        while (parent := parents.setdefault(node, node)) != node:
            parents[node] = parents[parent]
            node = parent
        return node

    for x, y in pairs:
        parents[root(-y)] = root(x)  # the sign keeps the players' vertices apart
    numbers: dict[int, int] = {}
    return [numbers.setdefault(root(x), len(numbers) + 1) for x, _ in pairs]
