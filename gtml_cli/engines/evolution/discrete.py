"""Generations: x' = x f / mean f, which is the one update with fitness as the factor."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gtml_cli.engines.arrays import (
    Floats,
    Indices,
    at_least,
    decay,
    largest,
    log,
    mix,
    smallest,
    store,
    total,
)
from gtml_cli.engines.blocks import Loop, in_blocks
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.evolution.landscape import Landscape, Path, UnfitError, refuse_unfit
from gtml_cli.engines.weights import Weights, proportional, reweight

# A fitness below this may have lost shares that underflow, so it is worked out from their logs.
_FAINT = 1e-280
_LEAST_FLOAT, _MOST_FLOAT = 5e-324, 1.7e308
# The fitnesses, and their logs, which are -inf for any that is not positive.
Fitness = tuple[Floats, Floats]


def generations(
    landscape: Landscape, start: Floats, count: int, compile_after: int | None = None
) -> Iterator[Path]:
    """The start, and the state after each of `count` generations.

    >>> doubling = Landscape((2,), payoffs=np.array([[2.0, 2.0], [1.0, 1.0]]))
    >>> next(generations(doubling, np.array([0.5, 0.5]), 2)).shares[-1]
    array([0.8, 0.2])
    """
    population, heredity = _population(start), _heredity(landscape)
    source: Any
    if landscape.environment is not None:
        loop, source = _loop(_in_environment), np.ascontiguousarray(landscape.environment)
    elif landscape.payoffs is not None:
        loop, source = _loop(_in_game), np.ascontiguousarray(landscape.payoffs.T)
    else:
        loop, source, compile_after = _loop(_by_formula), landscape.fitness, count + 1

    def advance(fill: Loop, steps: range) -> Path:
        block = Path(np.array(steps), *np.empty((3, len(steps), len(start))))
        with np.errstate(invalid="ignore"):
            fill(source, population, *heredity, block)
            _refuse_barren(landscape, block, parents=count - steps.start)
        return block

    return in_blocks(loop, advance, count + 1, len(start), compile_after)


def after_generations(landscape: Landscape, starts: Floats, count: int) -> tuple[Floats, Floats]:
    """Where each of a block of starts ends, and how fast each log share is then growing."""
    population, heredity = _population(starts), _heredity(landscape)
    with np.errstate(all="ignore"):
        for generation in range(count):
            before = population.logs.copy(order="K")
            fitness, logs = _with_logs(landscape.fitness(population.shares))
            if landscape.payoffs is not None and fitness.min() < _FAINT:
                faint = np.flatnonzero(fitness.min(axis=0) < _FAINT)
                _refine(landscape.payoffs.T, population.logs, faint, fitness, logs)
            times = np.full(len(starts), generation)
            _refuse_barren(landscape, Path(times, *population, fitness), len(starts))
            _reproduce(population, logs, *heredity)
        return population.shares, np.nan_to_num(population.logs - before)


def _population(shares: Floats) -> Weights:
    shares = np.array(shares, np.float64, order="F")
    with np.errstate(divide="ignore"):
        return Weights(shares, np.log(shares))


def _heredity(landscape: Landscape) -> tuple[Indices, Floats]:
    """Where the populations begin and end, and the mutation matrix, empty for none."""
    mutation = np.empty((0, 0)) if landscape.mutation is None else landscape.mutation
    return np.cumsum([0, *landscape.sizes]), np.ascontiguousarray(mutation)


@compilable
def _reproduce(population: Weights, log_fitness: Floats, edges: Indices, mutation: Floats) -> None:
    for number in range(len(edges) - 1):
        first, end = edges[number], edges[number + 1]
        weights, _ = reweight(population.logs[..., first:end], log_fitness[..., first:end])
        if len(mutation):
            # Whole rows, since numba does not vectorise over a slice of columns.
            weights = proportional(mix(weights.shares, mutation[first:end])[..., first:end])
        store(population.shares[..., first:end], weights.shares)
        store(population.logs[..., first:end], weights.logs)


@compilable
def _with_logs(fitness: Floats) -> Fitness:
    return fitness, log(np.maximum(fitness, 0.0))


@compilable
def _refine(
    columns: Floats, log_shares: Floats, places: Indices, fitness: Floats, logs: Floats
) -> None:
    """Sums each of these fitnesses as a multiple of the largest share that it depends on."""
    for place in places:
        terms = np.where(columns[:, place] != 0, log_shares, -np.inf)
        top = np.maximum(largest(terms), -_MOST_FLOAT)
        sums = total(decay(terms - top) * columns[:, place])
        size = top + np.log(np.abs(sums))
        fitness[..., place : place + 1] = np.sign(sums) * np.maximum(np.exp(size), _LEAST_FLOAT)
        logs[..., place : place + 1] = size + np.log(1.0 * (sums > 0))


@compilable
def _in_game(columns: Floats, population: Weights, generation: int) -> Fitness:
    fitness, logs = _with_logs(mix(population.shares, columns))
    if smallest(fitness) < _FAINT:
        faint = at_least((fitness < _FAINT) & (population.logs > -np.inf), True)
        _refine(columns, population.logs, faint, fitness, logs)
    return fitness, logs


@compilable
def _in_environment(table: Floats, population: Weights, generation: int) -> Fitness:
    return _with_logs(table[min(generation, len(table) - 1)])


def _by_formula(formula: Any, population: Weights, generation: int) -> Fitness:
    """A formula need have no value for a type that is absent."""
    fitness = formula(population.shares)
    return _with_logs(np.where(np.isfinite(fitness) | (population.logs > -np.inf), fitness, 0.0))


@functools.cache
def _loop(fitness_of: Callable[[Any, Weights, int], Fitness]) -> Loop:
    def fill(source: Any, now: Weights, edges: Indices, mutation: Floats, block: Path) -> None:
        for row in range(len(block.times)):
            fitness, logs = fitness_of(source, now, block.times[row])
            store(block.shares[row], now.shares)
            store(block.logs[row], now.logs)
            store(block.fitness[row], fitness)
            _reproduce(now, logs, edges, mutation)

    return fill


def _refuse_barren(landscape: Landscape, block: Path, parents: int) -> None:
    """The first `parents` rows reproduce, so they need f >= 0 and a positive mean."""
    if block.fitness.min() > 0 and block.fitness.max() < np.inf:
        return
    fitness = np.where(block.logs > -np.inf, block.fitness, 0.0)
    if parents > 0:
        is_barren = np.any([~(fitness[:parents, part] > 0).any(1) for part in landscape.parts], 0)
        end = int(is_barren.argmax()) + 1 if is_barren.any() else parents
        refuse_unfit(block.times[:end], fitness[:end], least=0.0)
        if is_barren.any():
            raise UnfitError(block.times[end - 1], None, 0.0)
    refuse_unfit(block.times, fitness)
