"""Contestants that solve and play games."""

import os
from fractions import Fraction

import numpy as np

from benchmarks.games import game


def closes_gap(losses, tolerance):
    def verify(strategies):
        row, column = (np.maximum(np.asarray(side, float), 0) for side in strategies)
        gap = (row @ losses).max() / row.sum() - (losses @ column).min() / column.sum()
        return gap <= tolerance * np.ptp(losses)

    return verify


def gtml_solve(tolerance, **family):
    from gtml_cli.engines.games.zero_sum import solve_zero_sum

    losses = game(**family)
    return lambda: solve_zero_sum(losses, tolerance), closes_gap(losses, tolerance)


def minimax_program(losses):
    """Minimise v subject to p M <= v and sum p = 1: the matrix, costs and limits."""
    rows, columns = losses.shape
    matrix = np.block([[losses, np.ones((rows, 1))], [-np.ones(columns), 0]])
    costs, floors = np.append(np.zeros(rows), 1), np.append(np.zeros(rows), -np.inf)
    lower, upper = np.append(np.full(columns, -np.inf), 1), np.append(np.zeros(columns), 1)
    return matrix, costs, floors, lower, upper


def packing_program(losses):
    """Maximise sum x subject to x M <= 1, for losses shifted to be at least 0."""
    rows, columns = losses.shape
    matrix = losses - low if (low := losses.min()) < 0 else losses
    return matrix, -np.ones(rows), np.zeros(rows), np.full(columns, -np.inf), np.ones(columns)


def highs(tolerance, form, options, **family):
    """Timed from the dense matrix, as gtml is."""
    import highspy

    losses = game(**family)
    accuracy = {f"{side}_feasibility_tolerance": 1e-10 for side in ("primal", "dual")}

    def solve():
        matrix, costs, floors, lower, upper = globals()[f"{form}_program"](losses)
        places = np.flatnonzero(matrix != 0)
        variables, constraints = np.divmod(places, matrix.shape[1])
        starts = np.searchsorted(variables, np.arange(len(costs)))
        solver = highspy.Highs()
        for name, value in {"output_flag": False, **accuracy, **options}.items():
            solver.setOptionValue(name, value)
        solver.passModel(
            *(*matrix.shape, len(places), 1, 1, 0.0),
            *(costs, floors, np.full(len(costs), np.inf), lower, upper),
            *(starts.astype("i"), constraints.astype("i"), matrix.ravel()[places]),
            np.zeros(len(costs), "i"),
        )
        solver.run()
        solution = solver.getSolution()
        rows, columns = losses.shape
        return np.array(solution.col_value[:rows]), np.negative(solution.row_dual[:columns])

    return solve, closes_gap(losses, tolerance)


def quantecon_minmax(tolerance, **family):
    from quantecon.optimize import minmax

    losses = game(**family)
    # Its tableau is smallest with the shorter side as the rows.
    flip = losses.shape[0] > losses.shape[1]
    payoffs = np.ascontiguousarray(losses.T if flip else -losses)
    minmax(np.eye(2))
    return lambda: minmax(payoffs)[1:][:: -1 if flip else 1], closes_gap(losses, tolerance)


def pdlp(tolerance, accuracy, **family):
    from ortools.pdlp import solvers_pb2
    from ortools.pdlp.python import pdlp
    from scipy import sparse

    losses = game(**family)
    program = pdlp.QuadraticProgram()
    matrix, costs, floors, lower, upper = minimax_program(losses)
    program.constraint_matrix, program.objective_vector = sparse.csc_matrix(matrix.T), costs
    program.variable_lower_bounds = floors
    program.variable_upper_bounds = np.full(len(costs), np.inf)
    program.constraint_lower_bounds, program.constraint_upper_bounds = lower, upper
    settings = solvers_pb2.PrimalDualHybridGradientParams(num_threads=os.cpu_count())
    criteria = settings.termination_criteria.simple_optimality_criteria
    criteria.eps_optimal_absolute = criteria.eps_optimal_relative = accuracy

    def solve():
        result = pdlp.primal_dual_hybrid_gradient(program, settings)
        return result.primal_solution[:-1], -result.dual_solution[:-1]

    return solve, closes_gap(losses, tolerance)


def exact_game(n, seed):
    losses = np.random.default_rng(seed).integers(0, 1000, (n, n))

    def verify(strategies):
        row, column = (np.array([Fraction(x) for x in side]) for side in strategies)
        valid = all(side.sum() == 1 and side.min() >= 0 for side in (row, column))
        return valid and (row @ losses).max() == (losses @ column).min()

    return losses, verify


def gtml_exact(n, seed):
    from gtml_cli.engines.games.exact import solve_exactly
    from gtml_cli.engines.games.zero_sum import solve_zero_sum

    losses, verify = exact_game(n, seed)
    entries = [[Fraction(entry) for entry in row] for row in losses.tolist()]

    def solve():
        solution = solve_exactly(entries, solve_zero_sum(losses))
        return solution.row, solution.column

    return solve, verify


def gambit_exact(n, seed):
    import pygambit

    losses, verify = exact_game(n, seed)
    table = pygambit.Game.from_arrays(-losses, losses)

    def solve():
        profile = pygambit.nash.lp_solve(table, rational=True).equilibria[0]
        return [[profile[move] for move in player.strategies] for player in table.players]

    return solve, verify


def gtml_mw(rounds, **family):
    from gtml_cli.engines.experts import opponents
    from gtml_cli.engines.experts.learner import make_learner
    from gtml_cli.engines.experts.ledger import Ledger
    from gtml_cli.engines.experts.play import play
    from gtml_cli.engines.experts.rules import rule_named

    losses = game(**family)
    learner = make_learner(rule_named("hedge"), np.ones(len(losses)), rounds)
    next(play(learner, opponents.best_response(losses), rounds))

    def run():
        ledger = Ledger(learner)
        for block in play(learner, opponents.best_response(losses), rounds):
            standings = ledger.add(block)
        return standings.regret[-1]

    return run, under_hedge_bound(len(losses), rounds)


def under_hedge_bound(actions, rounds):
    return lambda regret: 0 <= regret <= np.sqrt(2 * rounds * np.log(actions)) + np.log(actions)


def numpy_mw(rounds, **family):
    """Factors worked out beforehand, no logs, and the regret only at the end."""
    losses = game(**family)
    beta = 1 / (1 + np.sqrt(2 * np.log(len(losses)) / rounds))
    columns = np.ascontiguousarray(losses.T)
    factors = beta**columns

    def run():
        weights, paid = np.full(len(losses), 1 / len(losses)), 0.0
        totals = np.zeros(len(losses))
        for _ in range(rounds):
            harm = columns @ weights
            reply = harm.argmax()
            paid += harm[reply]
            totals += columns[reply]
            weights *= factors[reply]
            weights /= weights.sum()
        return paid - totals.min()

    return run, under_hedge_bound(len(losses), rounds)


def quantecon_fictitious_play(rounds, **family):
    from quantecon.game_theory import FictitiousPlay, NormalFormGame, Player

    losses = game(**family)
    players = Player(-losses), Player(np.ascontiguousarray(losses.T))
    model = FictitiousPlay(NormalFormGame(players))
    model.play(num_reps=10, random_state=0)
    return lambda: model.play(num_reps=rounds, random_state=0), closes_gap(losses, 0.01)
