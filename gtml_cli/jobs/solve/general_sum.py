"""A general-sum game: every extreme Nash equilibrium, each checked by exact best responses."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.games.equilibria import Equilibrium, extreme_equilibria
from gtml_cli.engines.games.exact import fraction_text
from gtml_cli.engines.games.responses import Player, Standing, shapley_index
from gtml_cli.inputs.matrix import ExactEntries, Matrix
from gtml_cli.inputs.source import origin
from gtml_cli.jobs.checks import SimplexCheck
from gtml_cli.jobs.games import labels_for
from gtml_cli.jobs.optimum import irrational_note
from gtml_cli.jobs.solve import general_sum_view as view
from gtml_cli.report import Check, OnBlock, Report, Steps
from gtml_cli.specs.solve import GENERAL_SUM_UNUSED, SolveSpec

_TICKS = 1000

_Standings = tuple[Standing, Standing]


def list_equilibria(spec: SolveSpec, ours: Matrix, on_block: OnBlock) -> Report:
    spec.refuse(GENERAL_SUM_UNUSED)
    limits.EQUILIBRIUM_CELLS.enforce(ours.values.size, key=("payoffs",))
    theirs = ours.column_payoffs
    assert theirs is not None
    height, width = ours.values.shape
    rows = labels_for("rows", spec.rows, ours.rows, height)
    columns = labels_for("columns", spec.columns, ours.columns, width)
    notes = ours.notes
    if not (is_rational := bool(ours.exact and theirs.exact)):
        notes.append(f"{irrational_note(spec.exact)} It is for the payoffs rounded to float64.")
    is_exact = is_rational and spec.exact is not False

    entries = _entries(ours), _entries(theirs)
    found = extreme_equilibria(*entries, _progress(on_block), limits.EQUILIBRIA.most + 1)
    limits.EQUILIBRIA.enforce(len(found), key=("payoffs",))
    row_player, column_player = Player(entries[0]), Player(list(zip(*entries[1], strict=True)))
    standings = [(row_player.standing(p, q), column_player.standing(q, p)) for p, q, _ in found]
    listed = [
        _fields(*pair, rows, columns, is_exact) for pair in zip(found, standings, strict=True)
    ]
    components = len({equilibrium.component for equilibrium in found})
    return Report(
        title=spec.title or ours.title or "",
        subject=f"{height} x {width} payoffs of both players{origin(spec.payoffs)}",
        fields={
            "entries": "payoffs",
            "method": "enumeration",
            "equilibria": listed,
            "components": components,
            "unique": len(found) == 1,
        },
        checks=_checks(found, standings, listed),
        notes=notes,
        sections=view.sections(listed, components, spec.points),
        panels=view.panels(listed, ours.values, theirs.values) if spec.plot else [],
        settings={"method": "enumeration", "exact": is_exact},
    )


def _entries(matrix: Matrix) -> ExactEntries:
    if matrix.exact:
        return matrix.exact()
    return [[Fraction(str(entry)) for entry in row] for row in matrix.values]


def _progress(on_block: OnBlock) -> Callable[[float], None]:
    done = 0

    def advance(share: float) -> None:
        nonlocal done
        if (ticks := int(share * _TICKS)) > done:
            on_block(Steps({"tick": np.arange(done, ticks)}, _TICKS))
            done = ticks

    return advance


def _fields(
    found: Equilibrium, standings: _Standings, rows: list[str], columns: list[str], is_exact: bool
) -> dict[str, Any]:
    def written(form: Callable[[Fraction], Any]) -> dict[str, Any]:
        return {
            "row_strategy": dict(zip(rows, map(form, found.row), strict=True)),
            "column_strategy": dict(zip(columns, map(form, found.column), strict=True)),
            "row_payoff": form(standings[0].payoff),
            "column_payoff": form(standings[1].payoff),
        }

    exact = written(fraction_text) if is_exact else None
    return written(float) | {"exact": exact, "component": found.component}


def _checks(
    found: list[Equilibrium], standings: list[_Standings], listed: list[dict[str, Any]]
) -> list[Check]:
    gain = max((standing.gain for pair in standings for standing in pair), default=0)
    checks = [Check("gain from deviating", float(gain), 0.0, gain <= 0)]
    indices = [shapley_index(*pair, one.row) for one, pair in zip(found, standings, strict=True)]
    if all(indices):
        error = abs(sum(indices) - 1)
        checks.append(Check("index sum error", float(error), 0.0, error == 0))
    simplex = SimplexCheck()
    for side in view.SIDES if listed else ():
        simplex.add(np.array([[*one[f"{side}_strategy"].values()] for one in listed]))
    return [*checks, simplex.result()]
