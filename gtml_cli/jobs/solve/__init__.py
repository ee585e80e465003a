"""`gtml solve`: a zero-sum game's optimum, a general-sum game's equilibria, or a ranking."""

from gtml_cli.jobs.games import is_general_sum, load_entries, zero_sum_game
from gtml_cli.jobs.solve.zero_sum import by_learning, by_programming
from gtml_cli.report import OnBlock, Report
from gtml_cli.specs.solve import SolveSpec
lazy from gtml_cli.jobs.solve.general_sum import list_equilibria
lazy from gtml_cli.jobs.solve.ranking import rank_players
lazy from gtml_cli.jobs.solve.selection import by_max_entropy


def run(spec: SolveSpec, on_block: OnBlock) -> Report:
    if spec.matches is not None:
        return rank_players(spec)
    matrix = load_entries(spec, spec.matrix_key)
    if spec.column_payoffs is not None or is_general_sum(matrix):
        return list_equilibria(spec, matrix, on_block)
    game = zero_sum_game(spec, matrix)
    del matrix  # it holds on to the whole file
    if spec.select:
        return by_max_entropy(spec, game)
    return by_learning(spec, game, on_block) if spec.method == "mw" else by_programming(spec, game)
