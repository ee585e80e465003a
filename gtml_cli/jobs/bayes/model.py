"""Hypotheses as a grid, with data that is observed or simulated."""

from collections import ChainMap
from collections.abc import Callable
from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.errors import InputError, quoted, under
from gtml_cli.inputs.source import origin
from gtml_cli.inputs.tables.columns import Values
from gtml_cli.inputs.tables.records import name_key
from gtml_cli.jobs.bayes.grid import Grid
from gtml_cli.jobs.bayes.likelihoods import (
    OBSERVED,
    BadValueError,
    ByFormula,
    Likelihood,
    NamedModel,
)
from gtml_cli.jobs.bayes.problem import (
    Problem,
    complete_rows,
    simulated_error,
    true_hypothesis,
)
from gtml_cli.jobs.data import load_columns, target_column
from gtml_cli.specs.bayes import BayesSpec
from gtml_cli.specs.data import LIST_COLUMN


def grid_problem(spec: BayesSpec) -> Problem:
    assert spec.parameters is not None
    grid, notes = Grid(spec.parameters), list[str]()
    with under("prior"):
        prior = grid.prior(spec.prior, notes)
    with under("truth"):
        truth = None if spec.truth is None else grid.truth(spec.truth, notes)
    with under(spec.way):
        likelihood = (NamedModel if spec.model else ByFormula)(
            getattr(spec, spec.way), grid, prior > 0
        )
    notes += [
        f"The {spec.way} does not use {quoted(name)}."
        for name in grid.axes
        if name not in likelihood.names
    ]

    error: Callable[[str, int], InputError]
    if isinstance(likelihood, NamedModel) and spec.simulate:
        rng = np.random.default_rng(spec.seed)
        with under("model"):
            data = likelihood.simulate(true_hypothesis(truth, grid, rng, notes), rng, spec.simulate)
        count, error, where = spec.simulate, simulated_error, ", simulated"
    else:
        data, count, error, where = _observed(spec, likelihood, notes)

    def log_likelihoods(part: slice) -> Floats:
        block = {
            name: values[part].reshape(-1, *[1] * len(grid.shape)) for name, values in data.items()
        }
        try:
            with np.errstate(all="ignore"), under(spec.way):
                return likelihood.logs(block | grid.scope, part.stop - part.start)
        except BadValueError as bad:
            raise error(bad.args[1], part.start + bad.args[0]) from None

    return Problem(grid, prior, truth, count, log_likelihoods, error, where, notes, grid.axes)


def _observed(
    spec: BayesSpec, likelihood: Likelihood, notes: list[str]
) -> tuple[dict[str, Values], int, Callable[[str, int], InputError], str]:
    named = sorted(likelihood.names - likelihood.grid.axes.keys() - {LIST_COLUMN, OBSERVED})
    columns = load_columns(spec, also_named=named)
    notes += columns.table.notes
    scope = ChainMap[str, Any](likelihood.grid.scope, columns)  # type: ignore[arg-type]
    if aliases := [
        name for name in likelihood.names & {LIST_COLUMN, OBSERVED} if name not in scope
    ]:
        scope = scope.new_child(
            dict.fromkeys(aliases, columns[target_column(spec, columns, columns.names)])
        )
    elif spec.target is not None and name_key(spec.target) not in map(name_key, likelihood.names):
        raise InputError(f"the {spec.way} does not use the target; remove it", key=("target",))
    with under(spec.way):
        for formula in likelihood.formulas:
            formula.check_names(scope)
        for name in likelihood.names & likelihood.grid.axes.keys() & set(columns.names):
            raise InputError(
                f"{quoted(name)} is both a parameter and a column; rename the parameter"
            )
    data = {n: scope[n] for n in likelihood.names if n in scope and n not in likelihood.grid.axes}
    minds_gaps = any("missing" in formula.functions for formula in likelihood.formulas)
    rows = complete_rows([] if minds_gaps else [*data.values()], columns.table.height, notes)

    def error(problem: str, place: int) -> InputError:
        return columns.error(problem, int(rows[place]))

    return (
        {name: values[rows] for name, values in data.items()},
        len(rows),
        error,
        origin(spec.data),
    )
