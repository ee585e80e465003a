"""Contestants for the replicator dynamic, and their races."""

import functools
import itertools
import sys
from fractions import Fraction
from operator import mul

from benchmarks.measure import Entry, fastest
from benchmarks.races import SEED, compare, race

TIME = 100
GAMES = {
    "spiral": [[0, -1, 2], [2, 0, -1], [-1, 2, 0]],
    "two basins": [[0, 6, -4], [-3, 0, 5], [-1, 3, 0]],
    "zero-sum": [[0, -1, 1], [1, 0, -1], [-1, 1, 0]],
}


def problem(game, starts, seed, within):
    """Payoffs, starts, and a check of the first few ends against a tight explicit method."""
    import numpy as np
    from scipy.integrate import solve_ivp

    rng = np.random.default_rng(seed)
    payoffs = np.array(GAMES[game], float) if game in GAMES else rng.normal(size=(game, game))
    states = rng.dirichlet(np.ones(len(payoffs)), starts)

    def normalised(logs):
        masses = np.exp(logs - logs.max())
        return masses / masses.sum()

    def growth(time, logs):
        fitness = payoffs @ (shares := normalised(logs))
        return fitness - shares @ fitness

    tight = {"method": "DOP853", "rtol": 1e-13, "atol": 1e-13}
    ends = [
        normalised(solve_ivp(growth, (0, TIME), np.log(x), **tight).y[:, -1]) for x in states[:20]
    ]
    return payoffs, states, lambda found: np.abs(np.array(found[:20]) - ends).max() <= within


def gtml_starts(**work):
    from gtml_cli.engines.evolution.continuous import after_time
    from gtml_cli.engines.evolution.landscape import Landscape

    payoffs, starts, verify = problem(**work)
    return lambda: after_time(Landscape((len(payoffs),), payoffs), starts, TIME)[0], verify


def gtml_orbit(tolerance, **work):
    from gtml_cli.engines.evolution.continuous import flow
    from gtml_cli.engines.evolution.landscape import Landscape

    payoffs, (start,), verify = problem(**work)
    landscape = Landscape((len(payoffs),), payoffs)
    return lambda: [[*flow(landscape, start, TIME, 1000, tolerance)][-1].shares[-1]], verify


def nashpy(points, **work):
    import nashpy
    import numpy as np

    payoffs, starts, verify = problem(**work)
    # Left without a mutation matrix, Nashpy makes one at every evaluation.
    options = {"timepoints": np.linspace(0, TIME, points), "mutation_matrix": np.eye(len(payoffs))}
    game = nashpy.Game(payoffs)
    return lambda: [game.replicator_dynamics(start, **options)[-1] for start in starts], verify


def egttools(points, compiled, **work):
    """Its own figures call odeint on its right-hand side, which it has in Python and in C++."""
    import egttools
    import numpy as np
    from scipy.integrate import odeint

    payoffs, starts, verify = problem(**work)
    change = egttools.analytical.replicator_equation
    if compiled:
        change = egttools.numerical.numerical_.replicator_equation
    times = np.linspace(0, TIME, points)
    return lambda: [odeint(lambda x, _: change(x, payoffs), x, times)[-1] for x in starts], verify


def generation_problem(types, seed):
    """A game with an interior ESS, which both sides must reach."""
    import numpy as np

    rng = np.random.default_rng(seed)
    payoffs = 3 - np.eye(types) + rng.uniform(0, 0.05, (types, types))
    rest = np.linalg.solve(payoffs, np.ones(types))
    return payoffs, rng.dirichlet(np.ones(types)), functools.partial(np.allclose, rest / rest.sum())


def gtml_generations(count, **work):
    from collections import deque

    from gtml_cli.engines.evolution.discrete import generations
    from gtml_cli.engines.evolution.landscape import Landscape

    payoffs, start, verify = generation_problem(**work)
    landscape = Landscape((len(payoffs),), payoffs)
    next(generations(landscape, start, count))
    return lambda: deque(generations(landscape, start, count), 1)[0].shares[-1], verify


def numpy_generations(count, **work):
    payoffs, start, verify = generation_problem(**work)

    def run():
        shares = start.copy()
        for _ in range(count):
            fitness = payoffs.dot(shares)
            shares *= fitness / shares.dot(fitness)
        return shares

    return run, verify


def supports(types):
    sizes = range(1, types + 1)
    return [[*each] for size in sizes for each in itertools.combinations(range(types), size)]


def rest_problem(types, seed):
    """A game with no ties, and a check of the counts of rest points and ESS against floats."""
    import numpy as np

    payoffs = np.random.default_rng(seed).integers(0, 10**4, (types, types))
    payoffs, resting, stable = payoffs + payoffs.T, 0, 0  # symmetric, so that it has an ESS
    for support in supports(types):
        part = payoffs[np.ix_(support, support)]
        masses = np.linalg.solve(part, np.ones(len(support)))
        if (shares := masses / masses.sum()).min() > 0:
            tangents = np.eye(len(support))[1:] - np.eye(len(support))[0]
            is_peak = (np.linalg.eigvalsh(tangents @ part @ tangents.T) < 0).all()
            resting += 1
            stable += is_peak and (payoffs[:, support] @ shares).argmax() in support
    return payoffs.tolist(), lambda counts: counts == (resting, stable)


def gtml_rest_points(**work):
    from gtml_cli.engines.evolution.ess import rationals
    from gtml_cli.engines.evolution.exact import exact_rest_points

    payoffs, verify = rest_problem(**work)

    def run():
        points = list(exact_rest_points(rationals(payoffs), [len(payoffs)]))
        return len(points), sum(bool(point.ess) for point in points)

    return run, verify


def fraction_rest_points(**work):
    """It leaves out stability, and the ties that make the ESS test hard."""
    payoffs, verify = rest_problem(**work)

    def pivots(rows):
        for k, row in enumerate(rows):
            for other in rows[k + 1 :]:
                factor = Fraction(other[k], row[k])
                other[k:] = [a - factor * b for a, b in zip(other[k:], row[k:], strict=True)]
        return [row[k] for k, row in enumerate(rows)]

    def run():
        resting = stable = 0
        for support in supports(len(payoffs)):
            rows, masses = [[payoffs[i][j] for j in support] + [1] for i in support], []
            for pivot, row in reversed([*zip(pivots(rows), rows, strict=True)]):
                known = sum(map(mul, row[-1 - len(masses) : -1], masses))
                masses.insert(0, Fraction(row[-1] - known, pivot))
            if min(shares := [mass / sum(masses) for mass in masses]) > 0:
                fitness = [sum(map(mul, (row[j] for j in support), shares)) for row in payoffs]
                (first, *rest), a = support, payoffs
                form = [
                    [a[i][j] - a[i][first] - a[first][j] + a[first][first] for j in rest]
                    for i in rest
                ]
                resting += 1
                stable += max(fitness) == fitness[first] and all(p < 0 for p in pivots(form))
        return resting, stable

    return run, verify


def replicate(python):
    def peers(points):
        return [
            Entry(
                "EGTtools, C++", python, "evolving.egttools", {"points": points, "compiled": True}
            ),
            Entry("EGTtools", python, "evolving.egttools", {"points": points, "compiled": False}),
            Entry("Nashpy", python, "evolving.nashpy", {"points": points}),
        ]

    # odeint allows 500 steps between two times, so the peers need a few of them.
    # Each accuracy is about the peers' own on that game.
    for game, within in zip(GAMES, (1e-7, 1e-7, 2e-5), strict=True):
        work = {"game": game, "starts": 1000, "within": within}
        race(f"1,000 starts, {game}", "evolving.gtml_starts", peers(11), **work)
    work = {"game": 1000, "starts": 1, "seed": SEED}
    theirs = fastest(peers(1001)[2:], work | {"within": 1e-7})
    for label, tolerance, within in ("at equal accuracy", 1e-8, 1e-8), ("by default", 1e-12, 1e-11):
        entry = Entry("gtml", sys.executable, "evolving.gtml_orbit", {"tolerance": tolerance})
        ours = fastest([entry], work | {"within": within})
        compare(f"one orbit of 1,000 types, {label}", ours, theirs)
    loop = [Entry("numpy loop", sys.executable, "evolving.numpy_generations")]
    race("1e6 generations, 10 types", "evolving.gtml_generations", loop, types=10, count=10**6)
    loop = [Entry("loop in Fraction", sys.executable, "evolving.fraction_rest_points")]
    race("every rest point and ESS, 12 types", "evolving.gtml_rest_points", loop, types=12)
