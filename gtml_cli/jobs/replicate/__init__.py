"""`gtml replicate`: a population's path, and where it can rest."""

import functools
from collections import deque
from collections.abc import Iterable
from typing import Any

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.evolution.basins import Basin
from gtml_cli.engines.evolution.landscape import Path
from gtml_cli.jobs.recorder import Recorder
from gtml_cli.jobs.replicate import view
from gtml_cli.jobs.replicate.analysis import analyse, analysis_fields, choose_reference
from gtml_cli.jobs.replicate.course import Course, plan_course
from gtml_cli.jobs.replicate.tally import Tally
from gtml_cli.jobs.replicate.world import PREFIXES, World, load_world
from gtml_cli.report import OnBlock, Report
from gtml_cli.specs.replicate import ReplicateSpec

# A path of up to this many shares is kept from the first pass, and not run again.
_KEPT_CELLS = 2**21


def run(spec: ReplicateSpec, on_block: OnBlock) -> Report:
    world = load_world(spec)
    course = plan_course(spec, world)
    width = len(course.start) + 4
    recorder = Recorder(spec.points, course.steps + 1, width, on_block, has_start=True)
    analysis = analyse(spec, world)
    passes = _Passes(course)
    reference = choose_reference(spec, world, analysis, functools.cache(passes.end))
    tally = Tally(course, analysis, reference)
    for block in passes.path():
        recorder.add(steps := tally.add(block))

    points = analysis.rest_points if analysis else []
    basins = course.basins(spec.starts, points) if spec.starts else None
    means = (f"{prefix}mean_fitness" for prefix in PREFIXES[: len(world.labels)])
    dynamic = "discrete" if spec.discrete else "continuous"
    fields = {
        "dynamic": dynamic,
        **world.by_population("final", block.shares[-1]),
        **{name: float(steps.numbers(name)[-1]) for name in means},
        **world.by_population("start", course.start),
        **world.by_population("reference", reference.state),
        "reference_kind": reference.kind,
        "kl": float(steps.numbers("kl")[-1]),
        "kl_decreasing": tally.kl_decreasing,
        **analysis_fields(world, analysis),
        **_basin_fields(world, basins, spec.starts or 0),
    }
    outcome = view.Outcome(course, analysis, reference, basins, fields)
    chart = recorder.for_charts()
    return Report(
        title=spec.title or world.title or "",
        subject=world.subject,
        fields=fields,
        checks=tally.checks(),
        notes=world.notes + view.rise_notes(outcome, tally.rise),
        sections=view.sections(outcome, recorder.for_terminal(), chart),
        panels=view.panels(outcome, chart) if spec.plot else [],
        trajectory=recorder.trajectory(),
        settings={"dynamic": dynamic, "generations" if spec.discrete else "time": course.duration},
    )


class _Passes:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._kept: list[Path] = []

    def end(self) -> Floats:
        if self._course.steps * len(self._course.start) <= _KEPT_CELLS:
            self._kept = list(self._course.path())
        final: Floats = deque(self.path(), maxlen=1)[0].shares[-1]
        return final

    def path(self) -> Iterable[Path]:
        return self._kept or self._course.path()


def _basin_fields(world: World, basins: list[Basin] | None, starts: int) -> dict[str, Any]:
    if basins is None:
        return dict.fromkeys(["basins", "unsettled"])
    return {
        "basins": [
            world.as_mappings("state", state) | {"share": count / starts, "isolated": isolated}
            for state, count, isolated in basins
        ],
        "unsettled": (starts - sum(basin.starts for basin in basins)) / starts,
    }
