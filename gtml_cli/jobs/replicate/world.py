"""The populations and their fitnesses, set up from a spec."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.evolution.landscape import Landscape, even_mutation, joined_payoffs
from gtml_cli.errors import InputError, counted, quoted, under
from gtml_cli.inputs.matrix import Matrix
from gtml_cli.inputs.parameters import Parameters
from gtml_cli.inputs.source import Source, origin
from gtml_cli.jobs.distributions import Outcomes
from gtml_cli.jobs.games import labels_for, load_entries
from gtml_cli.jobs.replicate.fitness import fitness_function
from gtml_cli.report import Labelled, number_text
from gtml_cli.specs.replicate import ReplicateSpec
from gtml_cli.specs.values import Weights

# A key or field of the second population has the first one's name, after this.
PREFIXES = ("", "column_")
# Differences below this share of the payoffs keep fewer digits than the integrator does.
_BLURRED_BELOW = 1e-4


@dataclass
class World:
    landscape: Landscape
    labels: list[list[str]]  # of each population's types
    subject: str
    notes: list[str]
    title: str | None = None
    # The payoffs as Fractions, background included, and whether they are the user's own numbers.
    fractions: Callable[[], Any] | None = None
    is_rational: bool = False
    table: Matrix | None = None  # of an environment

    def by_population(self, name: str, values: Any) -> dict[str, Labelled]:
        parts = zip(PREFIXES, self.labels, self.landscape.parts, strict=False)
        return {
            prefix + name: Labelled(labels, values[..., part]) for prefix, labels, part in parts
        }

    def as_mappings(self, name: str, values: Any) -> dict[str, dict[str, Any]]:
        return {key: part.as_dict() for key, part in self.by_population(name, values).items()}

    def stated(self, spec: ReplicateSpec, name: str) -> list[Floats | None]:
        """Each population's part of a state in the spec; None where that is auto."""
        parts: list[Floats | None] = []
        for prefix, labels in zip(PREFIXES, self.labels, strict=False):
            weights: Weights = getattr(spec, prefix + name)
            with under(prefix + name):
                types = Outcomes(labels, "type", self.notes)
                named = prefix + name, ("auto", "uniform")
                parts.append(None if weights == "auto" else types.distribution(weights, *named))
        return parts


def load_world(spec: ReplicateSpec) -> World:
    parameters = Parameters(spec.parameters)
    if spec.fitness is not None:
        labels, formula = fitness_function(spec, parameters)
        landscape = Landscape((len(labels),), formula=formula, background=float(spec.background))
        world = World(
            landscape, [labels], f"fitness formulas for {counted(len(labels), 'type')}", []
        )
    elif spec.environment is not None:
        table = load_entries(spec, "environment", parameters)
        height, width = table.values.shape
        landscape = Landscape((width,), environment=table.values + float(spec.background))
        subject = f"an environment of {height:,} x {width:,} fitnesses{origin(spec.environment)}"
        labels = labels_for("types", spec.types, table.columns, width)
        world = World(landscape, [labels], subject, table.notes, table=table)
    else:
        world = _game(spec, parameters)
    if len(world.labels) == 1:
        second = ("column_types", "column_start", "column_reference")
        spec.refuse(dict.fromkeys(second, "without column_payoffs"))
    if spec.mutation:
        world.landscape = dataclasses.replace(
            world.landscape, mutation=_mutation(spec, parameters, world)
        )
    world.notes += parameters.notes()
    return world


def _game(spec: ReplicateSpec, parameters: Parameters) -> World:
    matrix = load_entries(spec, "payoffs", parameters)
    theirs = matrix.column_payoffs
    height, width = matrix.values.shape
    subject = f"{height:,} x {width:,} payoffs"
    if theirs is None:
        if height != width:
            cure = "make it square, or add column_payoffs for two populations"
            found = f"payoffs is {height:,} x {width:,}, but each type needs a row and a column"
            raise InputError(f"{found}; {cure}", key=("payoffs",))
        _refuse_reordered(matrix.rows, matrix.columns, "payoffs", "columns", "its rows")
        matrices, labels = (
            [matrix],
            [labels_for("types", spec.types, matrix.rows or matrix.columns, height)],
        )
    else:
        limits.MATRIX_CELLS.enforce((height + width) ** 2, key=("payoffs",))
        matrices, subject = [matrix, theirs], f"two populations, {subject}"
        labels = [
            labels_for("types", spec.types, matrix.rows, height),
            labels_for("column_types", spec.column_types, matrix.columns, width),
        ]

    def joined(entries: list[Any]) -> Any:
        return joined_payoffs(*entries) if len(entries) > 1 else entries[0]

    def fractions() -> Any:
        tables = [
            each.exact() if each.exact else np.frompyfunc(Fraction, 1, 1)(each.values)
            for each in matrices
        ]
        return joined([np.array(table, dtype=object) + spec.background for table in tables])

    def relative() -> Any:
        return joined([_less_best_reply(each, axis) for axis, each in enumerate(matrices)])

    payoffs = joined([each.values + float(spec.background) for each in matrices])
    return World(
        Landscape(tuple(map(len, labels)), payoffs=payoffs, relative_payoffs=relative),
        labels,
        subject + origin(spec.payoffs),
        matrix.notes,
        matrix.title,
        fractions,
        all(each.exact for each in matrices),
    )


def _less_best_reply(matrix: Matrix, axis: int) -> Floats:
    """Each payoff less the best along `axis`: in fractions, if floats would blur the difference."""
    values: Any = matrix.values
    if matrix.exact and np.ptp(values, axis).max() < _BLURRED_BELOW * np.abs(values).max():
        values = np.array(matrix.exact(), dtype=object)
    return np.asarray(values - values.max(axis, keepdims=True), np.float64)


def _refuse_reordered(usual: Any, given: Any, key: str, what: str, other: str) -> None:
    if usual and given and set(usual) == set(given) and list(usual) != list(given):
        message = f"{key} has its {what} in another order than {other}; use one order"
        raise InputError(message, key=(key,))


def _mutation(spec: ReplicateSpec, parameters: Parameters, world: World) -> Floats:
    sizes = world.landscape.sizes
    limits.MATRIX_CELLS.enforce(sum(sizes) ** 2, key=("mutation",))
    if isinstance(spec.mutation, float):
        return even_mutation(sizes, spec.mutation)
    if len(sizes) > 1:
        raise InputError("with two populations, give mutation as one chance", key=("mutation",))
    matrix = load_entries(spec, "mutation", parameters)
    if matrix.values.shape != (sizes[0], sizes[0]):
        found = "mutation is {:,} x {:,}".format(*matrix.values.shape)
        message = f"{found} for {counted(sizes[0], 'type')}; give each a row and a column"
        raise InputError(message, key=("mutation",))
    for names in matrix.rows, matrix.columns:
        _refuse_reordered(world.labels[0], names, "mutation", "types", spec.landscape_key)
    for place, (label, row) in enumerate(zip(world.labels[0], matrix.values, strict=True)):
        if row.min() < 0 or not math.isclose(row.sum(), 1, abs_tol=1e-3):
            problem = (
                "has a negative entry" if row.min() < 0 else f"sums to {number_text(row.sum())}"
            )
            cure = "each row gives the chances of one parent's offspring, which sum to 1"
            message = f"the row of mutation for {quoted(label)} {problem}; {cure}"
            file = spec.mutation.name if isinstance(spec.mutation, Source) else None
            raise InputError(message, file, matrix.line(place), ("mutation", place))
    world.notes += matrix.notes
    mutation: Floats = matrix.values / matrix.values.sum(axis=1, keepdims=True)
    return mutation
