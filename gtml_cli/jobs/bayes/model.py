"""Hypotheses as a grid, with a named model or a formula for the likelihood."""

from collections import ChainMap
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.inference.models import MODELS, LogDensity
from gtml_cli.errors import InputError, counted, quoted, suggestion, under
from gtml_cli.inputs.formulas import Formula, split_call
from gtml_cli.inputs.tables.columns import Values
from gtml_cli.jobs.bayes.grid import Grid
from gtml_cli.jobs.bayes.problem import (
    Problem,
    complete_rows,
    observed_column,
    simulated_error,
    true_hypothesis,
)
from gtml_cli.jobs.data import load_columns, origin
from gtml_cli.specs.bayes import BayesSpec
from gtml_cli.specs.data import LIST_COLUMN

Scope = Mapping[str, Any]


class _BadValueError(Exception):
    """Its arguments: where in a block by hypothesis the value is, and what to say of it."""


def grid_problem(spec: BayesSpec) -> Problem:
    assert spec.parameters is not None
    grid, notes = Grid(spec.parameters), list[str]()
    with under("prior"):
        prior = grid.prior(spec.prior, notes)
    with under("truth"):
        truth = None if spec.truth is None else grid.truth(spec.truth, notes)
    with under(spec.way):
        likelihood = (_Named if spec.model else _ByFormula)(
            getattr(spec, spec.way), grid, prior > 0
        )
    notes += [
        f"The {spec.way} does not use {quoted(name)}."
        for name in grid.axes
        if name not in likelihood.names
    ]

    error: Callable[[str, int], InputError]
    if isinstance(likelihood, _Named) and spec.simulate:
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
        except _BadValueError as bad:
            raise error(bad.args[1], part.start + bad.args[0]) from None

    return Problem(grid, prior, truth, count, log_likelihoods, error, where, notes, grid.axes)


def _observed(
    spec: BayesSpec, likelihood: "_Likelihood", notes: list[str]
) -> tuple[dict[str, Values], int, Callable[[str, int], InputError], str]:
    named = sorted(likelihood.names - likelihood.grid.axes.keys() - {LIST_COLUMN})
    columns = load_columns(spec, also_named=named)
    notes += columns.table.notes
    scope = ChainMap[str, Any](likelihood.grid.scope, columns)  # type: ignore[arg-type]
    if LIST_COLUMN in likelihood.names and (LIST_COLUMN not in scope or spec.target):
        scope = scope.new_child({LIST_COLUMN: columns[observed_column(spec, columns)]})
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

    return {name: values[rows] for name, values in data.items()}, len(rows), error, origin(columns)


class _Likelihood:
    def __init__(self, formulas: list[Formula], grid: Grid, is_possible: Any) -> None:
        self.formulas, self.grid = formulas, grid
        self.names = {name for formula in formulas for name in formula.names}
        # A point that the prior rules out may have parameters that make no sense.
        self._is_possible = None if is_possible.all() else is_possible.reshape(grid.shape)

    def logs(self, scope: Scope, rows: int) -> Floats:
        logs = self._logs(scope)
        if self._is_possible is not None:
            logs = np.where(self._is_possible, logs, -np.inf)
        if not np.max(logs) < np.inf:
            self._require(logs < np.inf, np.exp(logs), "the likelihood", "finite and at least 0")
        return np.broadcast_to(logs, (rows, *self.grid.shape)).reshape(rows, -1)

    def _logs(self, scope: Scope) -> Floats:
        raise NotImplementedError

    def _require(self, holds: Any, values: Floats, what: str, wanted: str) -> None:
        if np.all(holds):
            return
        fails = ~holds & (
            np.ones(self.grid.shape, bool) if self._is_possible is None else self._is_possible
        )
        if fails.any():
            first = int(fails.argmax())
            row, place = divmod(first, len(self.grid))
            value = np.broadcast_to(values, fails.shape).flat[first]
            found = "undefined" if np.isnan(value) else f"{value:g}"
            problem = f"{what} is {found} at {self.grid[place]}; it must be {wanted}"
            if fails.ndim > len(self.grid.shape):
                raise _BadValueError(row, problem)
            raise InputError(problem)


class _ByFormula(_Likelihood):
    def __init__(self, text: str, grid: Grid, is_possible: Any) -> None:
        super().__init__([Formula(text)], grid, is_possible)

    def _logs(self, scope: Scope) -> Floats:
        likelihood: Floats = self.formulas[0].numbers(scope)
        self._require(likelihood >= 0, likelihood, "the likelihood", "at least 0")
        return np.log(likelihood)


class _Named(_Likelihood):
    """`y ~ name(arguments)`; with no left side, the data's one column or its target."""

    def __init__(self, text: str, grid: Grid, is_possible: Any) -> None:
        left, _, right = text.rpartition("~")
        self._name, self._arguments = split_call(right)
        if self._name not in MODELS:
            raise InputError(
                f"unknown model {quoted(self._name)}; {suggestion(self._name, MODELS)}"
            )
        self._model = MODELS[self._name]
        if len(self._arguments) != len(self._model.parameters):
            wanted = counted(len(self._model.parameters), "argument")
            raise InputError(f"{self._name}({', '.join(self._model.parameters)}) takes {wanted}")
        self._observed = Formula(left.strip() or LIST_COLUMN)
        super().__init__([self._observed, *self._arguments], grid, is_possible)
        if self._observed.names & grid.axes.keys():
            raise InputError("the left of ~ must be data alone; move the parameters to the right")
        self._density: LogDensity | None = None

    def simulate(self, place: int, rng: "np.random.Generator", count: int) -> dict[str, Values]:
        point = np.unravel_index(place, self.grid.shape)
        values = [
            np.broadcast_to(a, self.grid.shape)[point] for a in self._checked(self.grid.scope)
        ]
        self._observed = Formula('col("drawn data")')
        try:
            return {"drawn data": self._model.draw(rng, *values, count).astype(np.float64)}
        except (ValueError, OverflowError) as error:
            raise InputError(f"cannot draw from {self.grid[place]} ({error})") from None

    def _logs(self, scope: Scope) -> Floats:
        # What depends on the parameters alone is worked out once.
        in_data = (scope.keys() - self.grid.axes.keys()) & {
            n for a in self._arguments for n in a.names
        }
        if self._density is None or in_data:
            self._density = self._model.log_density(*self._checked(scope))
        observed = self._observed.numbers(scope)
        self._require(np.isfinite(observed), observed, "the observation", "a finite number")
        return self._density(observed)

    def _checked(self, scope: Scope) -> list[Floats]:
        arguments = [formula.numbers(scope) for formula in self._arguments]
        for values, (name, domain) in zip(arguments, self._model.parameters.items(), strict=True):
            self._require(domain.holds(values), values, f"{self._name}'s {name}", domain.words)
        if self._model.is_ordered:
            low, high = self._model.parameters
            wanted = f"below {high}; a prior such as {low} < {high} rules such points out"
            self._require(
                arguments[0] < arguments[1], arguments[0], f"{self._name}'s {low}", wanted
            )
        return arguments
