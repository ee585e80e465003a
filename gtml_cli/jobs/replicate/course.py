"""The dynamic that a spec asks for, and a message for each way that it can fail."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.evolution.basins import Basin, basins, settled_ends
from gtml_cli.engines.evolution.continuous import flow
from gtml_cli.engines.evolution.discrete import generations
from gtml_cli.engines.evolution.integration import StalledError
from gtml_cli.engines.evolution.landscape import Path, UnfitError
from gtml_cli.engines.evolution.stability import RestPoint
from gtml_cli.errors import InputError, counted, quoted
from gtml_cli.inputs.source import Source
from gtml_cli.jobs.replicate.world import World
from gtml_cli.report import number_text
from gtml_cli.specs.replicate import DEFAULT_DURATION, ReplicateSpec

_INTERVALS = 1000


@dataclass
class Course:
    spec: ReplicateSpec
    world: World
    start: Floats
    duration: float
    steps: int  # the rows after the first
    rng: np.random.Generator

    def path(self) -> Iterator[Path]:
        landscape = self.world.landscape
        with self._explained(""):
            if self.spec.discrete:
                yield from generations(landscape, self.start, self.steps)
            else:
                yield from flow(landscape, self.start, self.duration, self.steps)

    def basins(self, count: int, rest_points: list[RestPoint]) -> list[Basin]:
        landscape = self.world.landscape
        limits.MATRIX_CELLS.enforce(count * len(self.start), key=("starts",))
        starts = landscape.random_states(count, self.rng)
        with self._explained(" from one of the starts"):
            ends = list(settled_ends(landscape, starts, self.duration, self.spec.discrete))
        return basins(np.vstack(ends), rest_points)

    @contextlib.contextmanager
    def _explained(self, whence: str) -> Iterator[None]:
        try:
            yield
        except StalledError as stalled:
            reached = f"time {number_text(stalled.time)} of {number_text(self.duration)}"
            most = f"{limits.EVALUATIONS.most:,} evaluations"
            cause = f"the shares keep changing too fast to follow in {most}"
            cure = "ask for less time, or scale the fitnesses down and smooth out any jumps"
            message = f"the run{whence} got no further than {reached}: {cause}; {cure}"
            raise InputError(message, key=("time",)) from None
        except UnfitError as unfit:
            raise self._unfit(unfit, whence) from None

    def _unfit(self, unfit: UnfitError, whence: str) -> InputError:
        spec, key = self.spec, self.spec.landscape_key
        clock = "generation" if spec.discrete else "time"
        labels = [label for labels in self.world.labels for label in labels]
        whose = "the mean fitness"
        place: tuple[str | int, ...] = ()
        if unfit.place is not None:
            whose = f"the fitness of {quoted(labels[unfit.place])}"
            place = (labels[unfit.place] if isinstance(spec.fitness, dict) else unfit.place,)
        found = f"at {clock} {number_text(unfit.time)}{whence}, {whose} is"
        if not math.isfinite(unfit.fitness):
            value = "not a number" if math.isnan(unfit.fitness) else "infinite"
            cure = "guard its formula with if or max" if spec.fitness else "rescale the numbers"
            return InputError(f"{found} {value}; {cure}", key=(key, *place))
        needs = "discrete time" if spec.discrete else "mutation"
        need = "a positive mean" if unfit.place is None else "fitnesses of 0 or more"
        message = f"{found} {number_text(unfit.fitness)}, but {needs} needs {need}"
        message += f"; {self._background_cure(unfit.fitness)}"
        if (table := self.world.table) is None:
            return InputError(message, key=(key, *place))
        file = spec.environment.name if isinstance(spec.environment, Source) else None
        return InputError(message, file, table.line(int(unfit.time)), (key, int(unfit.time)))

    def _background_cure(self, seen: float) -> str:
        landscape = self.world.landscape
        known = landscape.payoffs if landscape.environment is None else landscape.environment
        verb = "works"
        if known is None:
            verb = "should work"
            vertices = np.eye(len(self.start))
            known = landscape.fitness(np.vstack([vertices, landscape.random_states(999, self.rng)]))
        least = min(seen, float(known[np.isfinite(known)].min(initial=np.inf)))
        needed = float(self.spec.background) - least
        enough = number_text(math.floor(needed * (1 + 1e-5 * (needed > 1e14))) + 1)
        return f"background: {enough} {verb}, though any background changes the path"


def plan_course(spec: ReplicateSpec, world: World) -> Course:
    rng = np.random.default_rng(spec.seed)
    start = _start(spec, world, rng)
    if not spec.discrete:
        # A whole number of intervals between the points asked for gives round times.
        gaps = max(spec.points - 1, 1) if isinstance(spec.points, int) else 1
        steps = gaps * math.ceil(_INTERVALS / gaps)
        return Course(spec, world, start, spec.time or DEFAULT_DURATION, steps, rng)
    rows = None if world.table is None else len(world.table.values)
    steps = spec.generations or rows or DEFAULT_DURATION
    if rows and steps > rows:
        message = f"the environment has only {counted(rows, 'row')}; ask for no more generations"
        raise InputError(message, key=("generations",))
    return Course(spec, world, start, steps, steps, rng)


def _start(spec: ReplicateSpec, world: World, rng: np.random.Generator) -> Floats:
    landscape = world.landscape
    start: Floats = landscape.random_states(1, rng, evenness=4)[0]
    if landscape.environment is not None:
        start[:] = 1 / len(start)
    for part, stated in zip(landscape.parts, world.stated(spec, "start"), strict=True):
        if stated is not None:
            start[part] = stated
    if landscape.mutation is None and (start == 0).any():
        labels = [label for labels in world.labels for label in labels]
        first, *others = (labels[place] for place in np.flatnonzero(start == 0))
        who = quoted(first) + (f" and {len(others):,} more start" if others else " starts")
        world.notes.append(f"{who} at 0, and without mutation a share of 0 stays 0.")
    return start
