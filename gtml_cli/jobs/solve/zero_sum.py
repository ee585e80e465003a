"""A zero-sum game's value and optimal strategies."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from gtml_cli import limits
from gtml_cli.engines.games.bounds import Bounds
from gtml_cli.jobs.checks import SimplexCheck, gap_check
from gtml_cli.jobs.games import Game
from gtml_cli.jobs.optimum import LP_TOLERANCE, Optimum, find_optimum
from gtml_cli.jobs.recorder import Recorder
from gtml_cli.report import (
    HeatMap,
    Labelled,
    Lines,
    OnBlock,
    Report,
    Shares,
    SideBySide,
    Steps,
    number_text,
)
from gtml_cli.specs.solve import SolveSpec
lazy from gtml_cli.engines.experts.learner import loss_scale
lazy from gtml_cli.engines.games.by_learning import round_bound, solve_by_learning
lazy from gtml_cli.engines.games.exact import fraction_text

_MW_TOLERANCE = 0.01
_LONGEST_FRACTION = 24
_UNIQUENESS = {
    (True, True): "The optimum is unique.",
    (False, True): "The row strategy is one of many; the column strategy is unique.",
    (True, False): "The row strategy is unique; the column strategy is one of many.",
    (False, False): "Each strategy is one of many that are optimal.",
}


def by_programming(spec: SolveSpec, game: Game) -> Report:
    tolerance = spec.tolerance or LP_TOLERANCE
    return optimum_report(spec, game, find_optimum(game, tolerance, spec.exact), "lp", tolerance)


def by_learning(spec: SolveSpec, game: Game, on_block: OnBlock) -> Report:
    tolerance = spec.tolerance or _MW_TOLERANCE
    most_rounds = round_bound(len(game.rows), tolerance)
    limits.ROUNDS.enforce(most_rounds, key=("tolerance",))
    scale = loss_scale(game.losses)
    recorder = Recorder(spec.points, most_rounds, 4, on_block, may_stop=True)
    for block in solve_by_learning(scale.to_unit(game.losses), tolerance):
        lower, upper = (
            game.offset + scale.low + scale.span * unit for unit in (block.lower, block.upper)
        )
        lower, upper = _signed(lower, upper, game.sign)
        gap = scale.span * (block.upper - block.lower).clip(0)
        columns = {"round": block.number, "lower": lower, "upper": upper, "gap": gap}
        recorder.add(Steps(dict(columns), most_rounds))

    optimum = Optimum(block.strategies, game.bounds(block.strategies))
    report = optimum_report(spec, game, optimum, "mw", tolerance)
    rounds = int(block.number[-1])
    report.fields |= {"rounds": rounds, "round_bound": most_rounds}
    report.trajectory = recorder.trajectory()
    chart = recorder.for_charts()
    series = {f"{name} bound": chart.numbers(name) for name in ("upper", "lower")}
    closing = Lines("round", "value of the game", chart.numbers("round"), series, log_x=True)
    report.sections[0] = (
        f"{report.sections[0]} Multiplicative weights took {rounds:,} of at most "
        f"{most_rounds:,} rounds."
    )
    report.sections += [recorder.for_terminal(), closing]
    report.panels = [closing]
    return report


def optimum_report(
    spec: SolveSpec, game: Game, optimum: Optimum, method: str, tolerance: float
) -> Report:
    (row, column), bounds, _ = optimum
    lower, upper = _signed(bounds.lower, bounds.upper, game.sign)
    fields: dict[str, Any] = {
        "entries": "losses" if game.sign > 0 else "payoffs",
        "method": method,
        "value": game.sign * bounds.middle + 0.0,
        "lower": lower,
        "upper": upper,
        "gap": bounds.gap,
        "row_strategy": Labelled(game.rows, row),
        "column_strategy": Labelled(game.columns, column),
        **_exact_fields(spec, game, optimum),
    }
    tables = []
    for side, labels, shares in ("row", game.rows, row), ("column", game.columns, column):
        fractions = fields["exact"] and fields["exact"][f"{side}_strategy"]
        tables.append(
            Shares(side, labels, {"probability": shares}, fractions and [*fractions.values()])
        )
    return Report(
        title=game.title,
        subject=game.subject,
        fields=fields,
        checks=[gap_check(bounds, tolerance), SimplexCheck(row, column).result()],
        notes=game.notes,
        sections=[_answer(fields, bounds), SideBySide(tables)],
        panels=[_heat_map(game, optimum)] if spec.plot else [],
        settings={"method": method, "tolerance": tolerance, "exact": fields["exact"] is not None},
    )


def _heat_map(game: Game, optimum: Optimum) -> HeatMap:
    entry_label = "row player's " + ("loss" if game.sign > 0 else "payoff")
    row, column = map(Labelled, (game.rows, game.columns), optimum.strategies, strict=True)
    return HeatMap(entry_label, game.sign * (game.losses + game.offset), row, column)


def _signed(lower: Any, upper: Any, sign: int) -> tuple[Any, Any]:
    """Bounds on the loss, as bounds on the user's entries."""
    return (lower + 0.0, upper + 0.0) if sign > 0 else (0.0 - upper, 0.0 - lower)


def _exact_fields(spec: SolveSpec, game: Game, optimum: Optimum) -> dict[str, Any]:
    if (exact := optimum.exact) is None:
        return dict.fromkeys(["exact", "unique", "row_unique", "column_unique"])

    def fractions(labels: list[str], shares: Sequence[Fraction], is_unique: bool) -> Any:
        if spec.selects and not is_unique:  # the one of greatest entropy can be irrational
            return None
        return dict(zip(labels, map(fraction_text, shares), strict=True))

    return {
        "exact": {
            "value": fraction_text(game.sign * exact.value),
            "row_strategy": fractions(game.rows, exact.row, exact.row_unique),
            "column_strategy": fractions(game.columns, exact.column, exact.column_unique),
        },
        "unique": exact.row_unique and exact.column_unique,
        "row_unique": exact.row_unique,
        "column_unique": exact.column_unique,
    }


def _answer(fields: dict[str, Any], bounds: Bounds) -> str:
    meaning = "the row player's expected " + ("loss" if fields["entries"] == "losses" else "payoff")
    digits = bounds.telling_digits()
    value, lower, upper = (
        number_text(fields[name], digits) for name in ("value", "lower", "upper")
    )
    if fields["exact"] is None:
        between = "" if lower == upper else f", proven to lie between {lower} and {upper}"
        return f"Value {value}: {meaning}{between}."
    fraction = fields["exact"]["value"]
    if len(fraction) <= _LONGEST_FRACTION:
        value = f"{fraction} = {value}" if len(fraction) > 3 and "/" in fraction else fraction
    return f"Value {value}: {meaning}. {_UNIQUENESS[fields['row_unique'], fields['column_unique']]}"
