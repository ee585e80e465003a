"""Contestants that list equilibria, pick an optimum by entropy and rank a log, and their races."""

import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np

from benchmarks.measure import Entry
from benchmarks.races import race

# Looser than gtml's own tolerance, so that a conic solver can pass at its quickest settings.
PEER_GAP, PEER_SPLIT = 1e-5, 1e-4


def bimatrix(n, draw, seed):
    ours, theirs = np.random.default_rng([seed, draw]).integers(0, 10**6, (2, n, n))

    def is_nash(row, column):
        row, column = (np.array([Fraction(x) for x in side]) for side in (row, column))
        earnings, replies = ours @ column, row @ theirs
        return earnings @ row == earnings.max() and replies @ column == replies.max()

    # A game with no ties has an odd number of equilibria.
    return ours, theirs, lambda found: len(found) % 2 and all(is_nash(*pair) for pair in found)


def gtml_equilibria(**game):
    from gtml_cli.engines.games.equilibria import extreme_equilibria

    ours, theirs, verify = bimatrix(**game)
    return lambda: [one[:2] for one in extreme_equilibria(ours.tolist(), theirs.tolist())], verify


def gambit_equilibria(**game):
    import pygambit

    ours, theirs, verify = bimatrix(**game)
    table = pygambit.Game.from_arrays(ours, theirs)

    def solve():
        found = pygambit.nash.enummixed_solve(table, rational=True).equilibria
        return [[[one[move] for move in who.strategies] for who in table.players] for one in found]

    return solve, verify


def agents(n, copies, seed):
    """The originals have one optimum, so the greatest entropy splits it evenly among copies."""
    rng = np.random.default_rng(seed)
    margins = np.triu(rng.uniform(-1, 1, (n - copies, n - copies)), 1)
    originals = np.append(np.arange(n - copies), rng.integers(0, n - copies, copies))
    losses = (margins - margins.T)[np.ix_(originals, originals)]

    def verify(strategy):
        strategy = np.maximum(strategy, 0) / np.maximum(strategy, 0).sum()
        even = (np.bincount(originals, strategy) / np.bincount(originals))[originals]
        is_optimal = (strategy @ losses).max() <= PEER_GAP * np.ptp(losses)
        return is_optimal and np.abs(strategy - even).max() <= PEER_SPLIT

    return losses, verify


def gtml_max_entropy(**game):
    from gtml_cli.engines.games.max_entropy import max_entropy

    losses, verify = agents(**game)
    return lambda: max_entropy(losses).strategies.row, verify


def cvxpy_max_entropy(options, **game):
    """It is told that the value is 0, which saves it a linear program."""
    import cvxpy

    losses, verify = agents(**game)

    def solve():
        strategy = cvxpy.Variable(len(losses))
        optimal = [strategy @ losses <= 0, cvxpy.sum(strategy) == 1]
        cvxpy.Problem(cvxpy.Maximize(cvxpy.sum(cvxpy.entr(strategy))), optimal).solve(**options)
        return strategy.value

    return solve, verify


def match_log(matches, players, seed):
    """A scratch folder, which lasts as long as it is held, and the spec of the log in it."""
    from gtml_cli.specs.solve import SolveSpec

    rng, folder = np.random.default_rng(seed), tempfile.TemporaryDirectory()
    first = rng.integers(0, players, matches)
    second = (first + rng.integers(1, players, matches)) % players
    strengths = rng.normal(0, 0.3, players)
    leads = strengths[first] - strengths[second] + rng.logistic(size=matches)
    winners = np.array(["right", "tie", "left"])[np.digitize(leads, [-0.3, 0.3])]
    path = Path(folder.name, "log.csv")
    with path.open("w") as file:
        file.write("left,right,winner\n")
        file.writelines(map("model {},model {},{}\n".format, first, second, winners))
    return folder, SolveSpec(matches=str(path), unmet="elo")


def gtml_ranking(**log):
    from gtml_cli import jobs

    held = match_log(**log)

    def verify(report):
        return report.holds and report.fields["matches"] == log["matches"]

    return lambda: jobs.run(held[1]), verify


def gtml_reading(**log):
    from gtml_cli.jobs.data import load_columns

    held = match_log(**log)
    return lambda: load_columns(held[1], "matches").table.height, log["matches"].__eq__


def equilibria(python, side=10, players=200, matches=10**6):
    gambit = [Entry("Gambit", python, "equilibria.gambit_equilibria")]
    for draw in range(3):
        label = f"all equilibria, {side} a side, game {draw + 1}"
        race(label, "equilibria.gtml_equilibria", gambit, n=side, draw=draw)

    settings = {
        "Clarabel": {"solver": "CLARABEL"},
        "Clarabel, QDLDL": {"solver": "CLARABEL", "direct_solve_method": "qdldl"},
        "Clarabel, short steps": {"solver": "CLARABEL", "max_step_fraction": 0.9},
    }
    settings |= {f"SCS {eps:g}": {"solver": "SCS", "eps": eps} for eps in (1e-4, 1e-5, 1e-6)}
    solvers = [
        Entry(f"cvxpy, {name}", python, "equilibria.cvxpy_max_entropy", {"options": options})
        for name, options in settings.items()
    ]
    for copies in 0, players // 4:
        label = f"max-entropy, {players} agents, {copies} copies"
        race(label, "equilibria.gtml_max_entropy", solvers, n=players, copies=copies)

    reading = [Entry("reading alone", sys.executable, "equilibria.gtml_reading")]
    label = f"ranking {matches:,} matches of {players} players"
    race(label, "equilibria.gtml_ranking", reading, matches=matches, players=players)
