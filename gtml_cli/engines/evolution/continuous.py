"""Continuous time: d ln x / dt = f - mean f. In logs, shares stay positive and sum to 1."""

import math
from collections.abc import Iterator

import numpy as np

from gtml_cli.engines.arrays import Floats, Truths
from gtml_cli.engines.evolution.integration import Integrator
from gtml_cli.engines.evolution.landscape import Landscape, Path, refuse_unfit
from gtml_cli.engines.weights import Weights, reweight

TOLERANCE = 1e-12
_BASIN_TOLERANCE = 1e-7
_FIRST_MUTANTS, _LEAST_REACH = 1e-30, 1e-300
_MIXES_TRIED = 100
_BLOCK_CELLS = 2**20
_NO_FACTOR = np.zeros(())


def flow(
    landscape: Landscape,
    start: Floats,
    time: float,
    intervals: int,
    tolerance: float = TOLERANCE,
) -> Iterator[Path]:
    """The states at `intervals` + 1 evenly spaced times, from 0 to `time`."""
    logs = _first_logs(landscape, start)
    field = _Field(landscape, logs == -np.inf)
    integrate = Integrator(field.growth, tolerance)
    logs[logs == -np.inf] = 0.0  # the field leaves these out, and the integrator needs a number
    size = max(1, _BLOCK_CELLS // len(start))
    mantissa, exponent = math.frexp(time)  # multiplying first gives round times, but may overflow
    for first in range(0, intervals, size):
        steps = np.arange(first, min(first + size, intervals) + 1)
        times = np.ldexp(steps * mantissa / intervals, exponent)
        rows = integrate(logs, times)
        logs = rows[-1]
        shares, log_shares = field.state(rows)
        if first == 0:
            with np.errstate(divide="ignore"):
                shares[0], log_shares[0] = start, np.log(start)
        fitness = landscape.fitness(shares)
        fitness[~np.isfinite(fitness) & (log_shares == -np.inf)] = 0.0
        refuse_unfit(times, fitness)
        yield Path(*(column[first > 0 :] for column in (times, shares, log_shares, fitness)))


def after_time(landscape: Landscape, starts: Floats, time: float) -> tuple[Floats, Floats]:
    """Where each of a block of interior starts ends, and how fast each log share then grows."""
    field = _Field(landscape)
    logs = Integrator(field.growth, _BASIN_TOLERANCE)(np.log(starts), np.array([0, time]))[-1]
    with np.errstate(all="ignore"):
        return field.state(logs).shares, field.growth(logs, time)


def growth_rates(landscape: Landscape, states: Floats) -> Floats:
    """d ln x / dt at a block of interior states, whatever their fitnesses."""
    with np.errstate(all="ignore"):
        return _Field(landscape).growth(np.log(states))


class _Field:
    """The growth rates of log shares, for a state or a block of them."""

    def __init__(self, landscape: Landscape, absent: Truths | None = None) -> None:
        self._absent = absent if absent is not None and absent.any() else None
        self._mutation = landscape.mutation
        if landscape.mutation is not None:
            self._faithful = landscape.mutation.diagonal()
            self._mutation = landscape.mutation - np.diag(self._faithful)
        self._landscape = landscape.relative

    def state(self, logs: Floats) -> Weights:
        if self._absent is not None:
            logs = np.where(self._absent, -np.inf, logs)
        parts = [reweight(logs[..., part], _NO_FACTOR)[0] for part in self._landscape.parts]
        if len(parts) == 1:
            return parts[0]
        return Weights(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)))

    def growth(self, logs: Floats, time: float | None = None) -> Floats:
        """Given the `time` to blame, it refuses fitnesses that the dynamic cannot use."""
        shares, logs = self.state(logs)
        fitness = self._landscape.fitness(shares)
        if self._absent is not None:
            fitness[..., self._absent] = 0.0
        if time is not None and (self._mutation is not None or self._landscape.formula is not None):
            refuse_unfit(np.array(time), fitness, -np.inf if self._mutation is None else 0.0)
        means = self._landscape.mean_fitness(shares, fitness)
        rates = fitness if self._mutation is None else self._births(shares, logs, fitness)
        for part, mean in zip(self._landscape.parts, means, strict=True):
            rates[..., part] -= mean[..., None]
        if self._absent is not None:
            rates[..., self._absent] = 0.0
        return rates

    def _births(self, shares: Floats, logs: Floats, fitness: Floats) -> Floats:
        """Per head. A type's own offspring are kept apart, since its share may underflow."""
        assert self._mutation is not None
        arrivals = (shares * fitness) @ self._mutation
        births: Floats = fitness * self._faithful + np.exp(np.log(arrivals) - logs)
        return births


def _first_logs(landscape: Landscape, start: Floats) -> Floats:
    """A type that a chain of mutations leads to starts as a trace, far below its first arrivals."""
    reach = start.copy()
    while landscape.mutation is not None and not reach.all():
        parents = _fertile(landscape, start, reach > 0)
        is_new = (reach == 0) & (landscape.mutation[parents] > 0).any(axis=0)
        if not is_new.any():
            break
        reach[is_new] = np.maximum((reach * parents) @ landscape.mutation, _LEAST_REACH)[is_new]
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(reach) + (start == 0) * math.log(_FIRST_MUTANTS)
    return logs


def _fertile(landscape: Landscape, start: Floats, present: Truths) -> Truths:
    """The present types that have offspring at the start or, unless none has, in some other mix."""
    states = landscape.random_states(_MIXES_TRIED, np.random.default_rng(0), 0.3) * present
    for part in landscape.parts:
        states[:, part] /= states[:, part].sum(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        breeds = landscape.fitness(np.vstack([start, states])) != 0
    fertile: Truths = present & breeds.any(axis=0) & breeds[0, start > 0].any()
    return fertile
