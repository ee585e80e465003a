"""Checks that several commands share. Each looks only at what a run put out."""

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.games.bounds import Bounds
from gtml_cli.report import Check

_SIMPLEX_TOLERANCE = 1e-9


def gap_check(bounds: Bounds, tolerance: float) -> Check:
    allowed = tolerance * bounds.span
    return Check("duality gap", bounds.gap, allowed, bounds.gap <= allowed)


def first_best(totals: Floats) -> int:
    """The first place whose total loss is least, however the sums were rounded."""
    return int((totals <= totals.min() * (1 + 1e-12)).argmax())


class SimplexCheck:
    """Every distribution shown to it is at least 0 and sums to 1."""

    def __init__(self, *distributions: Floats) -> None:
        self._error = 0.0
        for distribution in distributions:
            self.add(distribution)

    def add(self, distributions: Floats) -> None:
        sums = np.einsum("...i->...", distributions)
        error = max(float(np.abs(sums - 1).max()), -float(distributions.min()))
        self._error = max(self._error, error if error == error else np.inf)

    def result(self) -> Check:
        holds = self._error <= _SIMPLEX_TOLERANCE
        return Check("normalisation error", self._error, _SIMPLEX_TOLERANCE, holds)


class StepCheck:
    """value <= bound at every step. It reports the last step, or else the first that failed."""

    def __init__(self, name: str) -> None:
        self._latest = Check(name, 0.0, 0.0, True)

    def add(self, values: Floats, bounds: Floats, rounding: Floats | float) -> None:
        if self._latest.holds:
            within = values <= bounds + rounding
            step = -1 if within.all() else int(within.argmin())
            verdict = float(values[step]), float(bounds[step]), bool(within[step])
            self._latest = Check(self._latest.name, *verdict)

    def result(self) -> Check:
        return self._latest
