"""What `gtml replicate` shows and draws."""

from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.evolution.basins import Basin
from gtml_cli.engines.evolution.stability import RestPoint
from gtml_cli.errors import counted
from gtml_cli.jobs.replicate.analysis import Analysis, Reference, as_text
from gtml_cli.jobs.replicate.course import Course
from gtml_cli.jobs.replicate.tally import Rise
from gtml_cli.jobs.replicate.world import PREFIXES, World
from gtml_cli.report import (
    Labelled,
    Lines,
    Panel,
    Section,
    Shares,
    SideBySide,
    Steps,
    TextTable,
    heaviest,
    number_text,
    weight_lines,
)
lazy from gtml_cli.jobs.replicate.portrait import portrait

_MOST_ROWS, _MOST_TYPES, _LONGEST_FRACTION, _LONGEST_LABEL = 10, 8, 11, 24
_REFERENCES = {
    "given": "the given reference",
    "ess": "the ESS",
    "rest point": "the interior rest point",
    "final": "the final state",
}


class Outcome(NamedTuple):
    course: Course
    analysis: Analysis | None
    reference: Reference
    basins: list[Basin] | None
    fields: dict[str, Any]


def sections(outcome: Outcome, rows: Steps, chart: Steps) -> list[Section]:
    fields, world = outcome.fields, outcome.course.world
    tables = [
        Shares(
            prefix.replace("_", " ") + "type",
            labels,
            {name: fields[prefix + name].values for name in ("final", "start")},
        )
        for prefix, labels in zip(PREFIXES, world.labels, strict=False)
    ]
    shown: list[Section] = [_answer(outcome, chart), SideBySide(tables)]
    if outcome.analysis is not None:
        shown.append(_rest_table(world, outcome.analysis.rest_points))
    if outcome.basins is not None:
        shown.append(_basin_table(outcome, outcome.basins))
    is_constant = np.ptp(np.nan_to_num(chart.numbers("kl"))) < 1e-6
    return [*shown, rows, *([] if is_constant else [_kl_lines(outcome, chart)])]


def panels(outcome: Outcome, chart: Steps) -> list[Panel]:
    clock, times = _clock(outcome), chart.numbers("time")
    shares = [
        weight_lines(times, column, clock, name.replace("state", "share").replace("_", " "))
        for name, column in chart.columns.items()
        if isinstance(column, Labelled)
    ]
    points = outcome.analysis.rest_points if outcome.analysis else []
    return [*shares, _kl_lines(outcome, chart), *portrait(outcome.course, points)]


def rise_notes(outcome: Outcome, rise: Rise | None) -> list[str]:
    """Why KL to an ESS rose, which the usual account says it cannot."""
    point, landscape = outcome.reference.point, outcome.course.world.landscape
    if rise is None or point is None or not point.ess:
        return []
    rose = f"KL to the ESS rose at {_clock(outcome)} {number_text(rise.time)}."
    if not outcome.course.spec.discrete or len(landscape.sizes) > 1:
        return [f"{rose} It need fall only near an ESS, and the population was not near enough."]
    present = point.state > 0
    with np.errstate(divide="ignore"):
        geometric = float(np.exp(point.state[present] @ np.log(rise.fitness[present])))
    note = (
        f"{rose} In discrete time it falls only if the geometric mean of the fitnesses, weighted "
        f"by the ESS, beats the mean fitness: they were {number_text(geometric)} and "
        f"{number_text(float(rise.shares @ rise.fitness))}."
    )
    rates = np.array(point.eigenvalues or [], complex) - 1
    if (rates := rates[(rates.real < 0) & (np.abs(rates + 1) >= 1 - 1e-12)]).size:
        # A background b divides each rate by (mean + b) / mean.
        mean = point.state[present] @ landscape.fitness(point.state)[present]
        extra = mean * (np.abs(rates) ** 2 / (-2 * rates.real) - 1).max()
        needed = number_text(float(outcome.course.spec.background) + extra)
        note += f" The steps overshoot; a background above {needed} makes the ESS stable."
    return [note]


def _clock(outcome: Outcome) -> str:
    return "generation" if outcome.course.spec.discrete else "time"


def _kl_lines(outcome: Outcome, chart: Steps) -> Lines:
    label = f"KL from {_REFERENCES[outcome.reference.kind]} ({outcome.course.spec.unit})"
    return Lines(_clock(outcome), label, chart.numbers("time"), {"KL": chart.numbers("kl")})


def _answer(outcome: Outcome, chart: Steps) -> str:
    course, fields = outcome.course, outcome.fields
    when = f"At time {number_text(course.duration)}"
    if course.spec.discrete:
        when = f"After {counted(course.steps, 'generation')}"
    means = [number_text(fields[f"{p}mean_fitness"]) for p in PREFIXES[: len(course.world.labels)]]
    text = f"{when} the mean fitness is {' and '.join(means)}."
    if outcome.analysis is not None:
        ess = outcome.analysis.ess
        if len(ess) == 1:
            text += f" The one ESS is {_point_text(course.world, ess[0])}."
        else:
            text += f" There are {len(ess)} ESSs." if ess else " There is no ESS."
    source = _REFERENCES[outcome.reference.kind]
    if outcome.reference.kind == "ess" and outcome.analysis and len(outcome.analysis.ess) > 1:
        source += " nearest the end"
    first, last = (number_text(kl) for kl in chart.numbers("kl")[[0, -1]])
    if fields["kl_decreasing"]:
        change = f"fell steadily from {first} to {last}"
    else:
        change = f"began and ended at {first}" if first == last else f"went from {first} to {last}"
    return f"{text} KL from {source} {change} {course.spec.unit}."


def _rest_table(world: World, points: list[RestPoint]) -> TextTable:
    if len(points) > _MOST_ROWS:
        points = sorted(points, key=lambda p: (not p.ess, p.stability != "stable", not p.nash))
    rows = [
        [_point_text(world, point), _nash_text(point), point.stability, _yes(point.ess)]
        for point in points[:_MOST_ROWS]
    ]
    more = [[f"({len(points) - len(rows):,} more)", "", "", ""]] * (len(points) > len(rows))
    return TextTable(["at rest", "Nash", "stability", "ESS"], rows + more)


def _basin_table(outcome: Outcome, basins: list[Basin]) -> TextTable:
    world, starts = outcome.course.world, outcome.course.spec.starts or 1
    known = outcome.analysis.rest_points if outcome.analysis else []
    names = {id(point.state): point for point in known}
    counts = [
        (
            _point_text(world, names[id(state)])
            if id(state) in names
            else _state_text(world, state),
            count,
        )
        for state, count, _ in basins[:_MOST_ROWS]
    ]
    if others := basins[_MOST_ROWS:]:
        counts.append((f"({len(others):,} more)", sum(basin.starts for basin in others)))
    counts.append(("(unsettled)", starts - sum(basin.starts for basin in basins)))
    rows = [[name, number_text(count / starts)] for name, count in counts if count]
    return TextTable([f"where {counted(starts, 'random start')} end", "share"], rows)


def _nash_text(point: RestPoint) -> str:
    if point.corners is None or point.nash_corners is None or not point.nash:
        return _yes(point.nash)
    return "yes" if np.array_equal(point.corners, point.nash_corners) else "in part"


def _point_text(world: World, point: RestPoint) -> str:
    is_exact = point.exact is not None
    if point.corners is not None and len(point.corners) == 2:
        ends = (
            _state_text(world, end.astype(float), end if is_exact else None)
            for end in point.corners
        )
        return "the line from {} to {}".format(*ends)
    text = _state_text(world, point.state, point.exact)
    is_whole = point.corners is not None or not (
        point.isolated or is_exact or point.state.max() == 1
    )
    return f"a continuum through {text}" if is_whole else text


def _state_text(world: World, state: Any, exact: Any = None) -> str:
    """The types that are present: `hawk 2/3, dove 1/3`."""
    shares = [number_text(share, 4) for share in state]
    if exact is not None and max(map(len, as_text(exact))) <= _LONGEST_FRACTION:
        shares = list(as_text(exact))
    texts = []
    for labels, part in zip(world.labels, world.landscape.parts, strict=True):
        present = np.flatnonzero(state[part] > (0 if exact is not None else 1e-6))
        shown = sorted(present[heaviest(state[part][present], _MOST_TYPES)])
        names = [_type_name(labels[place]) for place in shown]
        cells = [f"{name} {shares[part][place]}" for name, place in zip(names, shown, strict=True)]
        cells += [f"{len(present) - len(shown):,} more"] * (len(present) > len(shown))
        texts.append(f"all {names[0]}" if len(present) == 1 else ", ".join(cells))
    return " | ".join(texts)


def _type_name(label: str) -> str:
    if label.isdigit():
        return f"#{label}"
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 3] + "..."


def _yes(holds: bool) -> str:
    return "yes" if holds else "no"
