import itertools
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq_mat
from scipy.sparse.csgraph import connected_components

from gtml_cli.engines.games import equilibria, polytope
from gtml_cli.engines.games.equilibria import extreme_equilibria


def vertices_by_brute_force(gains):
    """Solve every square of `gains`, which are positive, and keep what is feasible."""
    height, width = gains.shape
    found = set()
    for size in range(1, min(height, width) + 1):
        subsets = (itertools.combinations(range(count), size) for count in (height, width))
        for rows, columns in itertools.product(*subsets):
            square = fmpq_mat(gains[np.ix_(rows, columns)].T.tolist())
            if square.det() != 0:
                point = np.full(height, Fraction(0))
                solution = square.solve(fmpq_mat([[1]] * size)).entries()
                point[list(rows)] = [Fraction(str(weight)) for weight in solution]
                if point.min() >= 0 and (point @ gains).max() <= 1:
                    found.add(tuple(point / point.sum()))
    return found


def is_nash(ours, theirs, row, column):
    earnings, replies = ours @ column, row @ theirs
    return earnings @ row == earnings.max() and replies @ column == replies.max()


def tied_game(seed):
    rng = np.random.default_rng(seed)
    return rng.integers(0, rng.integers(2, 5), (2, *rng.integers(1, 6, 2)))


@pytest.mark.parametrize("seed", range(120))
def test_tied_games_agree_with_every_pair_of_vertices(seed, monkeypatch):
    monkeypatch.setattr(equilibria, "_PAIRS_AT_ONCE", [0, 8, 10**6][seed % 3])
    monkeypatch.setattr(polytope, "_SUBTREES", [2, 1000][seed % 2])
    ours, theirs = tied_game(seed)
    sides = vertices_by_brute_force(theirs + 1), vertices_by_brute_force(ours.T + 1)
    expected = [pair for pair in itertools.product(*sides) if is_nash(ours, theirs, *pair)]
    found = extreme_equilibria(ours.tolist(), theirs.tolist())
    assert sorted((tuple(one.row), tuple(one.column)) for one in found) == sorted(expected)


@pytest.mark.parametrize("seed", range(40))
def test_components_are_linked_by_segments_of_equilibria(seed):
    ours, theirs = tied_game(seed)
    found = extreme_equilibria(ours.tolist(), theirs.tolist())
    points = [(np.array(one.row), np.array(one.column)) for one in found]
    links = [
        [is_nash(ours, theirs, (p + r) / 2, (q + s) / 2) for r, s in points] for p, q in points
    ]
    _, components = connected_components(np.array(links))
    assert [one.component - 1 for one in found] == components.tolist()


def test_coordination_has_an_equilibrium_for_every_support():
    identity = np.eye(8, dtype=int).tolist()
    found = extreme_equilibria(identity, identity)
    assert len({tuple(one.row) for one in found}) == len(found) == 2**8 - 1
    assert all(one.row == one.column and len(set(one.row) - {0}) == 1 for one in found)


def test_a_game_too_wide_for_machine_words():
    # The column player's best reply moves through all 70 columns as the row player's mix does.
    places = np.arange(70)
    theirs = [(-(places**2)).tolist(), (-((69 - places) ** 2)).tolist()]
    ours = [(places > 40).astype(int).tolist(), (places <= 40).astype(int).tolist()]
    (found,) = extreme_equilibria(ours, theirs)
    assert found.row == [Fraction(57, 138), Fraction(81, 138)]
    assert found.column[40] == found.column[41] == Fraction(1, 2)


def test_the_walk_meets_each_basis_once():
    cube = (np.eye(9, dtype=int) * 100 + 1).tolist()
    bases = [frozenset(one.basic) for one in polytope._walk(polytope._origin(cube), print)]
    assert len(bases) == len(set(bases)) == 2**9
