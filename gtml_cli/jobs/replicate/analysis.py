"""Where the population can rest, and which state KL is measured from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.evolution.stability import RestPoint
from gtml_cli.jobs.replicate.world import World
from gtml_cli.specs.replicate import ANALYSED_UNASKED, ReplicateSpec
lazy from gtml_cli.engines.evolution.ess import rationals
lazy from gtml_cli.engines.evolution.exact import exact_rest_points, is_zero_sum
lazy from gtml_cli.engines.evolution.numerical import numerical_rest_points, typical_fitness


@dataclass
class Analysis:
    rest_points: list[RestPoint]
    scale: float  # how large fitnesses are
    is_zero_sum: bool = False

    @property
    def ess(self) -> list[RestPoint]:
        return [point for point in self.rest_points if point.ess]


class Reference(NamedTuple):
    state: Floats
    kind: str  # given, ess, rest point or final
    point: RestPoint | None = None


def analyse(spec: ReplicateSpec, world: World) -> Analysis | None:
    landscape, count = world.landscape, sum(world.landscape.sizes)
    if spec.analyse is False or landscape.mutation is not None or world.table is not None:
        return None
    if count > ANALYSED_UNASKED and not spec.analyse:
        if count <= limits.ANALYSED_TYPES.most:
            world.notes.append(f"Above {ANALYSED_UNASKED} types, rest points come with --analyse.")
        return None
    limits.ANALYSED_TYPES.enforce(count, key=("analyse",))
    if world.fractions is None:
        limits.ANALYSED_FORMULAS.enforce(count, key=("analyse",))
        world.notes.append(
            "For formulas, the rest points and their verdicts are numerical: some may be missed."
        )
        return Analysis(
            numerical_rest_points(landscape, spec.discrete), typical_fitness(landscape)[1]
        )

    payoffs = rationals(world.fractions())
    points = exact_rest_points(payoffs, landscape.sizes, spec.discrete)
    if not world.is_rational:
        world.notes.append("A payoff is irrational, so the verdicts are for its nearest float.")
        points = [point._replace(exact=None) for point in points]
    return Analysis(points, float(np.abs(payoffs).max()), is_zero_sum(payoffs, landscape.parts))


def choose_reference(
    spec: ReplicateSpec, world: World, analysis: Analysis | None, end: Callable[[], Floats]
) -> Reference:
    """`end` runs a first pass, and is called only if the choice depends on it."""
    points = analysis.rest_points if analysis else []
    stated = world.stated(spec, "reference")
    if all(part is None for part in stated):
        return _automatic(points, end)
    state = np.concatenate(
        [
            _automatic(points, end).state[part] if shares is None else shares
            for part, shares in zip(world.landscape.parts, stated, strict=True)
        ]
    )
    same = (point for point in points if np.abs(point.state - state).max() < 1e-15)
    return Reference(state, "given", next(same, None))


def _automatic(points: list[RestPoint], end: Callable[[], Floats]) -> Reference:
    kind, candidates = "ess", [point for point in points if point.ess]
    if not candidates:
        kind, candidates = "rest point", [point for point in points if point.state.all()]
    if not candidates:
        return Reference(end(), "final")
    nearest = candidates[0]
    if len(candidates) > 1:
        final = end()
        nearest = min(candidates, key=lambda point: float(np.linalg.norm(point.state - final)))
    return Reference(nearest.state, kind, nearest)


def analysis_fields(world: World, analysis: Analysis | None) -> dict[str, Any]:
    states = np.array([point.state for point in analysis.ess] if analysis else [])
    ess = _listed(world, "ess", states if analysis else None)
    return ess | {"rest_points": analysis and [_entry(world, p) for p in analysis.rest_points]}


def as_text(numbers: Any) -> Any:
    """Exact rationals as "2/3"."""
    return np.frompyfunc(str, 1, 1)(numbers)


def _entry(world: World, point: RestPoint) -> dict[str, Any]:
    exact = dict.fromkeys(world.by_population("exact", point.state))
    pairs = [[value.real + 0.0, value.imag + 0.0] for value in point.eigenvalues or []]
    entry = {
        **world.as_mappings("state", point.state),
        **(exact if point.exact is None else world.as_mappings("exact", as_text(point.exact))),
        "nash": point.nash,
        "ess": point.ess,
        "isolated": point.isolated,
        "eigenvalues": None if point.eigenvalues is None else pairs,
        "stability": point.stability,
    }
    for name, corners in ("corners", point.corners), ("nash_corners", point.nash_corners):
        entry |= _listed(world, name, None if corners is None else corners.astype(float))
    return entry


def _listed(world: World, name: str, states: Floats | None) -> dict[str, Any]:
    keys = world.by_population(name, np.zeros(sum(world.landscape.sizes)))
    if states is None:
        return dict.fromkeys(keys)
    mappings = [world.as_mappings(name, state) for state in states]
    return {key: [each[key] for each in mappings] for key in keys}
