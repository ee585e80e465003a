"""Contestants for the replicator dynamic, and their races."""

import functools
import sys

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
    loop = [Entry("numpy loop", python, "evolving.numpy_generations")]
    race("1e6 generations, 10 types", "evolving.gtml_generations", loop, types=10, count=10**6)
