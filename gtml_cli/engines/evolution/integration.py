"""Follows a field of growth rates through time, for one state or for a block of them."""

import contextlib
import warnings
from collections.abc import Callable, Iterator

import numpy as np
lazy from scipy.integrate import DOP853, ODEintWarning, odeint

from gtml_cli import limits
from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.evolution.landscape import UnfitError

# An explicit method gets this many evaluations first, on a system too large for LSODA's Jacobians
# to be cheap. If they do not finish it, it is likely to be stiff.
_EXPLICIT_FROM, _EXPLICIT_EVALUATIONS = 60, 6000
# A run is stuck, as at a jump in a formula, if a lap of evaluations covers so little of it.
_LAP, _LEAST_PROGRESS = 20_000, 1e-8
# The methods square their steps, so a run whose length is outside these is timed in its own unit.
_USUAL_LENGTHS = 1e-30, 1e30


class StalledError(ValueError):
    """The integration got no further than `time`."""

    def __init__(self, time: float) -> None:
        super().__init__(time)
        self.time = time


class Integrator:
    def __init__(self, rates: Callable[[Floats, float], Floats], tolerance: float) -> None:
        self._rates, self._tolerance = rates, tolerance
        self._evaluations = 0
        self._time = self._lap_time = 0.0

    def __call__(self, start: Floats, times: Floats) -> Floats:
        """The state at each of `times`, of which the first is that of `start`."""
        unit = abs(float(times[-1]))
        if _USUAL_LENGTHS[0] < unit < _USUAL_LENGTHS[1]:
            return self._follow(start, times)
        scaled = Integrator(lambda x, time: unit * self._rates(x, unit * time), self._tolerance)
        try:
            return scaled._follow(start, times / unit)
        except StalledError as stalled:
            raise StalledError(unit * stalled.time) from None

    def _follow(self, start: Floats, times: Floats) -> Floats:
        rows, reached = [start], (times[0], start)
        with np.errstate(all="ignore"):
            if start.size >= _EXPLICIT_FROM:
                # A long trial step may stray to where the fitnesses are not defined.
                with contextlib.suppress(UnfitError):
                    for reached, passed in self._explicit_steps(start, times):  # noqa: B007
                        rows += passed
            if len(rows) < len(times):
                rows.extend(self._lsoda(reached[1], np.append(reached[0], times[len(rows) :]))[1:])
        return np.array(rows)

    def _explicit_steps(
        self, start: Floats, times: Floats
    ) -> Iterator[tuple[tuple[float, Floats], list[Floats]]]:
        """After each step of DOP853: where it is, and the states at the times that it passed."""

        def shaped(flat: Floats) -> Floats:
            # Sums over a few types are quick only if each type's numbers lie together.
            return flat.reshape(start.shape, order="F")

        def derivative(time: float, flat: Floats) -> Floats:
            return self._evaluate(shaped(flat), time, times[-1]).ravel("F")

        tolerances = {"rtol": self._tolerance, "atol": self._tolerance}
        method, done = DOP853(derivative, times[0], start.ravel("F"), times[-1], **tolerances), 1
        while done < len(times) and self._evaluations < _EXPLICIT_EVALUATIONS:
            if method.step() is not None:
                return
            passed = times[done : times.searchsorted(method.t, "right")]
            done += len(passed)
            states = method.dense_output()(passed).T if len(passed) else []
            yield (method.t, shaped(method.y)), list(map(shaped, states))

    def _lsoda(self, start: Floats, times: Floats) -> Floats:
        """It turns implicit where the payoffs make the system stiff."""

        def derivative(flat: Floats, time: float) -> Floats:
            state = np.asfortranarray(flat.reshape(start.shape))
            return self._evaluate(state, time, times[-1]).ravel()

        # A block is one system, start by start, so that its Jacobian is banded.
        band, tolerance = start.shape[1] - 1 if start.ndim > 1 else None, self._tolerance
        options = {"rtol": tolerance, "atol": tolerance, "ml": band, "mu": band, "mxstep": 2**30}
        try:
            with warnings.catch_warnings(action="error", category=ODEintWarning):
                rows: Floats = odeint(derivative, start.ravel(), times, tcrit=times[-1:], **options)
        except ODEintWarning:
            raise StalledError(self._time) from None
        if not np.isfinite(rows).all():
            raise StalledError(times[np.isfinite(rows).all(axis=1).argmin() - 1])
        return rows.reshape(len(times), *start.shape)

    def _evaluate(self, state: Floats, time: float, end: float) -> Floats:
        self._evaluations, self._time = self._evaluations + 1, time
        if self._evaluations % _LAP == 0:
            is_stuck = abs(time - self._lap_time) < _LEAST_PROGRESS * abs(end)
            if is_stuck or self._evaluations >= limits.EVALUATIONS.most:
                raise StalledError(time)
            self._lap_time = time
        return self._rates(state, time)
