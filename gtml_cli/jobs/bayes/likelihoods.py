"""The log likelihood of data at every point of a grid, from a named model or from a formula."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.inference.models import MODELS, LogDensity
from gtml_cli.errors import InputError, counted, quoted, suggestion
from gtml_cli.inputs.formulas import Formula, split_call
from gtml_cli.inputs.functions import describe, is_text
from gtml_cli.inputs.tables.columns import Values
from gtml_cli.jobs.bayes.grid import Grid

# What a model with no left side is of. No column can have this name, since cells are stripped.
OBSERVED = " observed "
Scope = Mapping[str, Any]


class BadValueError(Exception):
    """Its arguments are the row of the block that is at fault, and what to say of it."""


class Likelihood:
    def __init__(self, formulas: list[Formula], grid: Grid, is_possible: Any) -> None:
        self.formulas, self.grid = formulas, grid
        self.names = {name for formula in formulas for name in formula.names}
        # A point that the prior rules out may have parameters that make no sense.
        self._is_possible, self._are_all_possible = (
            is_possible.reshape(grid.shape),
            is_possible.all(),
        )

    def logs(self, scope: Scope, rows: int) -> Floats:
        logs = self._logs(scope)
        if not self._are_all_possible:
            logs = np.where(self._is_possible, logs, -np.inf)
        if not np.max(logs) < np.inf:
            self._require(logs < np.inf, np.exp(logs), "the likelihood", "finite and at least 0")
        return np.broadcast_to(logs, (rows, *self.grid.shape)).reshape(rows, -1)

    def _logs(self, scope: Scope) -> Floats:
        raise NotImplementedError

    def _require(self, holds: Any, values: Floats, what: str, wanted: str) -> None:
        if np.all(holds):
            return
        fails = ~holds & self._is_possible
        if fails.any():
            first = int(fails.argmax())
            row, place = divmod(first, len(self.grid))
            value = np.broadcast_to(values, fails.shape).flat[first]
            found = "undefined" if np.isnan(value) else f"{value:g}"
            problem = f"{what} is {found} at {self.grid[place]}; it must be {wanted}"
            if fails.ndim > len(self.grid.shape):
                raise BadValueError(row, problem)
            raise InputError(problem)


class ByFormula(Likelihood):
    def __init__(self, text: str, grid: Grid, is_possible: Any) -> None:
        super().__init__([Formula(text)], grid, is_possible)

    def _logs(self, scope: Scope) -> Floats:
        likelihood: Floats = self.formulas[0].numbers(scope)
        self._require(likelihood >= 0, likelihood, "the likelihood", "at least 0")
        return np.log(likelihood)


class NamedModel(Likelihood):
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
        self._observed = Formula(left.strip() or f"col({OBSERVED!r})")
        super().__init__([self._observed, *self._arguments], grid, is_possible)
        if self._observed.names & grid.axes.keys():
            raise InputError("the left of ~ must be data alone; move the parameters to the right")
        self._density: LogDensity | None = None

    def simulate(self, place: int, rng: np.random.Generator, count: int) -> dict[str, Values]:
        point = np.unravel_index(place, self.grid.shape)
        values = [
            np.broadcast_to(a, self.grid.shape)[point] for a in self._checked(self.grid.scope)
        ]
        self._observed = Formula(f"col({OBSERVED!r})")
        try:
            return {OBSERVED: self._model.draw(rng, *values, count).astype(np.float64)}
        except (ValueError, OverflowError) as error:
            raise InputError(f"cannot draw from {self.grid[place]} ({error})") from None

    def _logs(self, scope: Scope) -> Floats:
        # What depends on the parameters alone is worked out once.
        data = scope.keys() - self.grid.axes.keys()
        if self._density is None or any(data & formula.names for formula in self._arguments):
            self._density = self._model.log_density(*self._checked(scope))
        observed = self._observed.column(scope)
        if is_text(observed):
            cure = f"compare it, as in x == {describe(observed)} ~ {self._name}(...)"
            raise BadValueError(0, f"{describe(observed)} is not a number; {cure}")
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
