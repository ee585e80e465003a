"""A grid of parameters: its points, their labels, and a prior and a truth over them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.arrays import Floats
from gtml_cli.errors import InputError, quoted, under
from gtml_cli.inputs.formulas import Formula
from gtml_cli.inputs.numbers import exact_number, is_number
from gtml_cli.inputs.tables.columns import number_label
from gtml_cli.jobs.distributions import Outcomes
from gtml_cli.specs.ranges import Range
from gtml_cli.specs.values import Weights


class Grid(Sequence[str]):
    """A sequence of labels such as `p=0.5, n=3`, which are made only when asked for."""

    def __init__(self, parameters: dict[str, Range | list[Fraction]]) -> None:
        self.shape = tuple(a.steps if isinstance(a, Range) else len(a) for a in parameters.values())
        limits.GRID_POINTS.enforce(math.prod(self.shape), key=("parameters",))
        limits.GRID_PARAMETERS.enforce(len(self.shape), key=("parameters",))
        self.axes = {name: _points(axis, name) for name, axis in parameters.items()}
        # Each parameter along an axis of its own, so that a formula costs what it depends on.
        self.scope = dict(zip(self.axes, np.ix_(*self.axes.values()), strict=True))

    def __len__(self) -> int:
        return math.prod(self.shape)

    def __getitem__(self, place: Any) -> Any:
        point = zip(self.axes.items(), np.unravel_index(place, self.shape), strict=True)
        return ", ".join(f"{name}={number_label(float(axis[i]))}" for (name, axis), i in point)

    def __iter__(self) -> Iterator[str]:
        parts = ([f"{n}={number_label(x)}" for x in axis.tolist()] for n, axis in self.axes.items())
        return map(", ".join, itertools.product(*parts))

    def prior(self, given: Weights, notes: list[str]) -> Floats:
        if given == "uniform" and given not in self.axes:
            return np.full(len(self), 1 / len(self))
        if not isinstance(given, str):
            return Outcomes(list(self), "hypothesis", notes).distribution(given, "the prior")
        masses = np.broadcast_to(Formula(given).numbers(self.scope), self.shape).ravel()
        if (is_bad := ~(np.isfinite(masses) & (masses >= 0))).any():
            found = f"the prior is {masses[is_bad.argmax()]:g} at {self[is_bad.argmax()]}"
            raise InputError(f"{found}; make it finite and at least 0 on the whole grid")
        if not masses.any():
            raise InputError("the prior is 0 on the whole grid; make it positive somewhere")
        scaled: Floats = masses / masses.max()
        return scaled / float(scaled.sum())

    def truth(self, given: Weights, notes: list[str]) -> Floats:
        if isinstance(given, str) and len(self.axes) == 1 and is_number(given):
            given = dict.fromkeys(self.axes, exact_number(given))
        elif isinstance(given, str) and "=" in given:
            pairs = (part.partition("=") for part in given.split(","))
            given = {name.strip(): exact_number(value) for name, _, value in pairs}
        if not (isinstance(given, dict) and given.keys() & self.axes.keys()):
            return Outcomes(list(self), "hypothesis", notes).distribution(given, "the truth")
        if given.keys() != self.axes.keys():
            raise InputError(f"a grid point has a value for each of {', '.join(self.axes)}")
        shares = np.zeros(self.shape)
        shares[tuple(self._place(name, float(given[name])) for name in self.axes)] = 1
        return shares.ravel()

    def _place(self, name: str, value: float) -> int:
        axis = self.axes[name]
        nearest = int(np.abs(axis - value).argmin())
        if not math.isclose(axis[nearest], value, rel_tol=1e-12):
            hint = f"the nearest value is {number_label(float(axis[nearest]))}"
            raise InputError(f"{name} = {value:g} is not on the grid; {hint}", key=(name,))
        return nearest


def _points(axis: Range | list[Fraction], name: str) -> Floats:
    if not isinstance(axis, Range):
        return np.array(axis, dtype=np.float64)
    # Whole numbers over one denominator, so that the point 0.56 is the float nearest 0.56.
    step = (axis.end - axis.start) / max(axis.steps - 1, 1)
    denominator = math.lcm(axis.start.denominator, step.denominator)
    first, stride = int(axis.start * denominator), int(step * denominator)
    points = np.array([(first + n * stride) / denominator for n in range(axis.steps)])
    if not np.diff(points).all():
        with under("parameters", name):
            raise InputError(f"the steps of {quoted(name)} are too fine to tell apart; use fewer")
    return points
