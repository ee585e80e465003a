"""What a population evolves under. Two populations are one list of types, in two parts."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats


class Path(NamedTuple):
    """A block of states, one row a time."""

    times: Floats
    shares: Floats
    logs: Floats
    fitness: Floats


class UnfitError(ValueError):
    """A fitness that the dynamic cannot use. A `place` of None is the mean fitness."""

    def __init__(self, time: float, place: int | None, fitness: float) -> None:
        super().__init__(time, place, fitness)
        self.time, self.place, self.fitness = time, place, fitness


@dataclass(frozen=True)
class Landscape:
    """One of `payoffs`, `formula` and `environment` gives the fitnesses."""

    sizes: tuple[int, ...]  # how many types each population has
    payoffs: Floats | None = None
    formula: Callable[[Floats], Floats] | None = None  # of a state, or of a block of them
    environment: Floats | None = None  # a row a generation
    mutation: Floats | None = None  # row j: the types of the offspring of j
    background: float = 0.0  # added to the formula; the tables already hold theirs
    # The payoffs of `relative`, from a caller that has more digits than `payoffs` does.
    relative_payoffs: Callable[[], Floats] | None = None

    @functools.cached_property
    def parts(self) -> list[slice]:
        return parts_of(self.sizes)

    @functools.cached_property
    def relative(self) -> Landscape:
        """The same continuous dynamic without what all types get alike, which would cost digits."""
        if self.mutation is not None:
            return self
        if self.payoffs is None:
            return replace(self, background=0.0)
        if self.relative_payoffs is not None:
            return replace(self, payoffs=self.relative_payoffs())
        blocks = [self.payoffs[part] for part in self.parts]
        return replace(self, payoffs=np.vstack([block - block.max(axis=0) for block in blocks]))

    def fitness(self, shares: Floats) -> Floats:
        if self.formula is not None:
            return self.formula(shares) + self.background
        assert self.payoffs is not None
        return (self.payoffs @ shares.T).T  # keeps a block's layout in memory

    def mean_fitness(self, shares: Floats, fitness: Floats) -> list[Floats]:
        """Of each population."""
        return [
            np.einsum("...i,...i->...", shares[..., part], fitness[..., part])
            for part in self.parts
        ]

    def random_states(self, count: int, rng: np.random.Generator, evenness: float = 1) -> Floats:
        """Uniform over all interior states; a greater `evenness` keeps away from the boundary."""
        return np.hstack([rng.dirichlet(np.full(size, evenness), count) for size in self.sizes])


def parts_of(sizes: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in itertools.pairwise([0, *itertools.accumulate(sizes)])]


def joined_payoffs(row: Floats, column: Floats) -> Floats:
    """One matrix for two populations, in which each meets only the other."""
    height, width = row.shape
    joined = np.zeros((height + width, height + width), row.dtype)
    joined[:height, height:], joined[height:, :height] = row, column.T
    return joined


def even_mutation(sizes: Sequence[int], chance: float) -> Floats:
    """An offspring is, with this chance, of one of its population's other types."""
    mutation = np.zeros((sum(sizes), sum(sizes)))
    for part, size in zip(parts_of(sizes), sizes, strict=True):
        mutation[part, part] = chance / max(size - 1, 1)
        np.fill_diagonal(mutation[part, part], 1 - chance if size > 1 else 1)
    return mutation


def refuse_unfit(times: Floats, fitness: Floats, least: float = -np.inf) -> None:
    """Raises for the first fitness that is not finite, or is below `least`."""
    low, high = fitness.min(), fitness.max()
    if not (-np.inf < low and high < np.inf and low >= least):
        rows = np.atleast_2d(fitness)
        row, place = np.argwhere(~(np.isfinite(rows) & (rows >= least)))[0].tolist()
        raise UnfitError(np.broadcast_to(times, len(rows))[row], place, rows[row, place])
