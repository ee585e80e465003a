"""Folds each block of the path into its rows, its totals and the checks that theory allows."""

from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.evolution.landscape import Path
from gtml_cli.engines.information import NATS_PER_UNIT, kl_divergence
from gtml_cli.engines.weights import Weights, reweight
from gtml_cli.jobs.checks import SimplexCheck, StepCheck
from gtml_cli.jobs.replicate.analysis import Analysis, Reference
from gtml_cli.jobs.replicate.course import Course
from gtml_cli.jobs.replicate.world import PREFIXES
from gtml_cli.report import Check, StepColumn, Steps

# What a step may lose to rounding or to the integrator, as a share of the quantity's size.
_SLACK = 1e-9
# KL may drift this much, as a share of 1 + KL, for each 100 / (range of the payoffs) of time.
_DRIFT = 1e-8


class Rise(NamedTuple):
    """The first step over which KL rose, and the population as that step began."""

    time: float
    shares: Floats
    fitness: Floats


class Tally:
    def __init__(self, course: Course, analysis: Analysis | None, reference: Reference) -> None:
        self._course, self._analysis, self._reference = course, analysis, reference
        self._landscape = course.world.landscape
        with np.errstate(divide="ignore"):
            self._reference_weights = Weights(reference.state, np.log(reference.state))
        self._simplex = SimplexCheck()
        self._growth = StepCheck("-log growth")
        self._kl, self._mean = _Changes(), _Changes()
        self._log_growth, self._type_growth = 0.0, 0.0
        self._last: Path | None = None
        self.rise: Rise | None = None

    def add(self, block: Path) -> Steps:
        world, unit = self._course.world, self._course.spec.unit
        for part in self._landscape.parts:
            self._simplex.add(block.shares[:, part])
        means = self._landscape.mean_fitness(block.shares, block.fitness)
        with np.errstate(over="ignore"):  # logs can double every generation
            kl = kl_divergence(self._reference_weights, block.logs) / NATS_PER_UNIT[unit]
        risen = self._kl.add(kl)
        self._mean.add(means[0])
        if self.rise is None and risen is not None:
            before = block if risen or self._last is None else self._last
            self.rise = Rise(
                block.times[risen], before.shares[risen - 1], before.fitness[risen - 1]
            )
        if self._landscape.environment is not None and self._landscape.mutation is None:
            self._add_growth(block)
        self._last = block
        columns: dict[str, StepColumn] = {
            "time": block.times,
            **world.by_population("state", block.shares),
            **{
                f"{prefix}mean_fitness": mean for prefix, mean in zip(PREFIXES, means, strict=False)
            },
            "kl": kl,
        }
        return Steps(columns, self._course.steps + 1)

    @property
    def kl_decreasing(self) -> bool:
        return self.rise is None and self._kl.last < self._kl.first * (1 - _SLACK) - _SLACK

    def checks(self) -> list[Check]:
        checks = [*self._kl_checks(), *self._fitness_checks()]
        if self._analysis is not None and self._analysis.rest_points:
            checks.append(self._rest_check(self._analysis))
        return [*checks, self._simplex.result()]

    def _kl_checks(self) -> list[Check]:
        payoffs, point, course = self._landscape.payoffs, self._reference.point, self._course
        if payoffs is None or point is None or not (point.state.all() and course.start.all()):
            return []
        size = 1 + self._kl.first
        if point.ess and (not course.spec.discrete or (len(payoffs) == 2 and payoffs.min() > 0)):
            return [_at_most("rise in KL", self._kl.most_rise, _SLACK * size)]
        if self._analysis and self._analysis.is_zero_sum and not course.spec.discrete:
            turns = course.duration * float(np.ptp(np.asarray(self._landscape.relative.payoffs)))
            return [_at_most("drift of KL", self._kl.drift, _DRIFT * size * max(1, turns / 100))]
        return []

    def _fitness_checks(self) -> list[Check]:
        landscape = self._landscape
        if landscape.mutation is not None or len(landscape.sizes) > 1:
            return []
        if landscape.environment is not None:
            return [self._growth.result()]
        payoffs = landscape.payoffs
        if payoffs is None or not np.array_equal(payoffs, payoffs.T):
            return []
        if self._course.spec.discrete and payoffs.min() < 0:
            return []
        allowed = _SLACK * float(np.abs(payoffs).max())
        return [_at_most("fall in mean fitness", self._mean.most_fall, allowed)]

    def _rest_check(self, analysis: Analysis) -> Check:
        landscape = self._landscape
        states = np.array([point.state for point in analysis.rest_points])
        fitness = np.where(states > 0, landscape.fitness(states), 0.0)
        speeds = [
            np.abs(states[:, part] * (fitness[:, part] - mean[:, None])).max()
            for part, mean in zip(
                landscape.parts, landscape.mean_fitness(states, fitness), strict=True
            )
        ]
        return _at_most("speed at the rest points", float(max(speeds)), _SLACK * analysis.scale)

    def _add_growth(self, block: Path) -> None:
        """The population grows at least as much as any one type's founders: Bayes's bound."""
        parents = block.times < self._course.steps
        if not parents.any():
            return
        with np.errstate(divide="ignore"):
            factors = np.log(np.maximum(block.fitness[parents], 0))
            # From the logs, since all the offspring may come from a share that underflows.
            growth = self._log_growth + np.cumsum(reweight(block.logs[parents], factors)[1])
            by_type = self._type_growth + np.cumsum(factors, axis=0)
            best = (by_type + np.log(self._course.start)).max(axis=1)
        self._growth.add(-growth, -best, _SLACK * (block.times[parents] + 1 + np.abs(growth)))
        self._log_growth, self._type_growth = growth[-1], by_type[-1]


class _Changes:
    """How a quantity has moved from step to step, across blocks."""

    def __init__(self) -> None:
        self.first = self.last = np.nan
        self.most_rise = self.most_fall = self.drift = 0.0
        self._started = False

    def add(self, values: Floats) -> int | None:
        """The first place at which it rose by more than rounding."""
        if not self._started:
            self.first = self.last = float(values[0])
            self._started = True
        before = np.concatenate([[self.last], values[:-1]])
        with np.errstate(invalid="ignore", over="ignore"):
            changes = np.where(values == before, 0.0, values - before)
            self.drift = float(np.maximum(self.drift, np.abs(values - self.first).max()))
            has_risen = changes > _SLACK * (1 + np.abs(before))
        self.most_rise = float(np.maximum(self.most_rise, changes.max()))
        self.most_fall = float(np.maximum(self.most_fall, -changes.min()))
        self.last = float(values[-1])
        return int(has_risen.argmax()) if has_risen.any() else None


def _at_most(name: str, value: float, bound: float) -> Check:
    return Check(name, value + 0.0, bound, value <= bound)
