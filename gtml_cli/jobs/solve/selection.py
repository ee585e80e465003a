"""`select: max-entropy`: the optimum that no pivoting order decides, and the ratings it gives."""

from collections.abc import Mapping

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.games.bounds import Bounds, Strategies
from gtml_cli.engines.games.max_entropy import (
    ENTROPY_TOLERANCE,
    entropy_shortfall,
    is_skew,
    max_entropy,
)
from gtml_cli.engines.information import NATS_PER_UNIT
from gtml_cli.jobs.games import Game
from gtml_cli.jobs.optimum import LP_TOLERANCE, Optimum, exact_optimum
from gtml_cli.jobs.solve.zero_sum import optimum_report
from gtml_cli.report import Check, Labelled, Listing, Report, Section
from gtml_cli.specs.solve import SolveSpec

_LISTED_RATINGS = 8
# As a share of the matrix's range, what rounding alone can put between equal ratings.
_LEVEL = 1e-12
_BLURRED = (
    "Near ties blur which strategies are optimal. These are, but float64 cannot prove that they "
    "have the greatest entropy."
)


def by_max_entropy(spec: SolveSpec, game: Game) -> Report:
    limits.MAX_ENTROPY_SIDE.enforce(max(game.losses.shape), key=("select",))
    report, behind = rated_report(spec, game, spec.exact)
    if not report.fields["unique"]:
        report.sections[0] = f"{report.sections[0]} These have the greatest entropy."
    figures = {"rating": report.fields["ratings"].values, "behind": behind}
    order = standings(report.fields["row_strategy"].values, behind)
    report.sections += listing("row", game.rows, figures, order[: how_many(spec, _LISTED_RATINGS)])
    return report


def rated_report(spec: SolveSpec, game: Game, exact: bool | None) -> tuple[Report, Floats]:
    """The report, and how far each row's rating is behind the best."""
    tolerance = spec.tolerance or LP_TOLERANCE
    accuracy = min(tolerance, LP_TOLERANCE)  # a rough optimum would not tell who is in it
    optimum, checks = _select(game, accuracy, exact, spec.unit)
    report = optimum_report(spec, game, optimum, "lp", tolerance)
    report.checks += checks
    report.settings["select"] = "max-entropy"

    row, column = optimum.strategies
    row_losses = game.losses @ column
    behind = row_losses - row_losses.min()
    level = np.where(row > 0, accuracy, min(accuracy, _LEVEL)) * optimum.bounds.span
    behind[behind <= level] = 0.0
    ratings = np.where(behind, game.sign * (row_losses + game.offset), report.fields["value"])
    report.fields["ratings"] = Labelled(game.rows, ratings)
    return report, behind


def standings(shares: Floats, behind: Floats) -> Indices:
    """By rating, and then by share. Rounding does not reorder equals."""
    return np.lexsort((-shares.round(12), (behind / (behind.max() or 1.0)).astype(np.float32)))


def how_many(spec: SolveSpec, usual: int) -> int | None:
    """The rows of a table to show; None is all."""
    return None if spec.points == "all" else spec.points or usual


def listing(
    noun: str, labels: list[str], figures: Mapping[str, Floats], shown: Indices
) -> list[Section]:
    columns = {name: values[shown] for name, values in figures.items()}
    table = Listing(noun, [labels[place] for place in shown], columns)
    rest = f"And {len(labels) - len(shown):,} more; --points all lists them."
    return [table, rest] if len(shown) < len(labels) else [table]


def _select(
    game: Game, tolerance: float, exact: bool | None, unit: str
) -> tuple[Optimum, list[Check]]:
    known = exact_optimum(game, exact)
    solution = known and known.exact
    is_unique = (solution.row_unique, solution.column_unique) if solution else (False, False)
    if known and all(is_unique):
        return known, []

    strategies, multipliers = max_entropy(game.losses, tolerance)
    if known:  # where there is nothing to choose, the fractions stand
        strategies = Strategies(
            *map(np.where, is_unique, known.strategies, strategies, strict=True)
        )
    optimum = Optimum(strategies, _bounds(game, strategies, known), solution)
    if multipliers is None:
        game.notes.append(_BLURRED)
        return optimum, []
    sides = zip((game.losses, -game.losses.T), strategies, multipliers, is_unique, strict=True)
    shortfall = float(np.max([entropy_shortfall(*side) for *side, unique in sides if not unique]))
    value, bound = (nats / NATS_PER_UNIT[unit] for nats in (shortfall, ENTROPY_TOLERANCE))
    return optimum, [Check("entropy shortfall", value, bound, value <= bound)]


def _bounds(game: Game, strategies: Strategies, known: Optimum | None) -> Bounds:
    """Widened, by no more than rounding, to centre on a value that is known."""
    bounds = game.bounds(strategies)
    if known is None and (game.offset or not is_skew(game.losses)):
        return bounds
    value = known.bounds.middle if known else 0.0
    reach = max(value - bounds.lower, bounds.upper - value)
    return bounds._replace(lower=value - reach, upper=value + reach)
