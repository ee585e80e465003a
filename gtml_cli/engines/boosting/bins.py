"""Training rows as numbered bins. Each column has a bin for gaps, then its values in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gtml_cli.engines.arrays import Floats, Indices, Truths
from gtml_cli.engines.boosting.categories import usable_categories
from gtml_cli.engines.boosting.kernels import bin_places
from gtml_cli.engines.boosting.team import Team

Codes = NDArray[np.unsignedinteger[Any]]


@dataclass(frozen=True)
class _Picked:
    """Some rows of a column, which are copied only when they are looked at."""

    values: Floats
    rows: Indices

    def __getitem__(self, places: Any) -> Floats:
        picked: Floats = self.values[self.rows[places]]
        return picked


class Examples(NamedTuple):
    columns: Sequence[Any]  # each gives floats when it is indexed
    categorical: Sequence[bool]
    labels: Indices
    classes: int

    def take(self, rows: Indices) -> Examples:
        return self._replace(columns=[c[rows] for c in self.columns], labels=self.labels[rows])

    def view(self, rows: Indices) -> Examples:
        """As `take`, without a copy of the table. Training reads each column only a few times."""
        columns = [_Picked(column, rows) for column in self.columns]
        return self._replace(columns=columns, labels=self.labels[rows])


@dataclass
class Bins:
    by_column: Codes  # each cell's bin, a row a column
    by_row: Codes
    firsts: Indices  # each column's bin for gaps, and then the number of bins
    categorical: Truths  # of each column
    # Of each bin: its column, and its least and greatest value.
    column: Indices
    low: Floats
    high: Floats
    merged: list[int]  # the columns in which some bin holds several numbers
    pooled: list[int]  # the columns in which some categories count as gaps

    def threshold(self, below: int, above: int) -> float:
        """Halfway between two bins, in few digits if floats allow."""
        low, high = float(self.high[below]), float(self.low[above])
        middle = low / 2 + high / 2
        return next((x for x in (float(f"{middle:.14g}"), middle) if low <= x < high), low)


def make_bins(examples: Examples, most: int | None, team: Team, keep_all: bool = False) -> Bins:
    """A column of numbers gets at most `most` bins, of about equal size; None is one a value.

    Unless `keep_all`, categories that could only serve to memorise rows count as gaps.
    """
    columns, categorical = examples.columns, examples.categorical

    def ends_of(place: int) -> tuple[Floats, Floats]:
        if keep_all or not categorical[place]:
            return bin_ends(columns[place][:], None if categorical[place] else most)
        kept = usable_categories(columns[place][:], examples.labels, examples.classes)
        return kept, kept

    ends = team.map(ends_of, range(len(columns)))
    firsts = np.cumsum([0, *(len(low) + 1 for low, _ in ends)])
    codes = np.empty((len(columns), len(examples.labels)), np.min_scalar_type(max(firsts[-1], 256)))
    find = team.ready(bin_places)

    def fill(place: int) -> bool:
        """True if a value was put among the gaps."""
        values, (_, high) = np.ascontiguousarray(columns[place][:]), ends[place]
        is_pooled = False
        if categorical[place]:
            is_other = ~np.isin(values, high) & ~np.isnan(values)
            values, is_pooled = np.where(is_other, np.nan, values), bool(is_other.any())
        find(values, high, firsts[place], codes[place])
        return is_pooled

    is_pooled = team.map(fill, range(len(columns)))
    column = np.repeat(np.arange(len(columns)), np.diff(firsts))
    low, high = (np.concatenate([np.append(np.nan, each[k]) for each in ends]) for k in (0, 1))
    return Bins(
        *(codes, codes.T.copy(), firsts, np.array(categorical), column, low, high),
        merged=[place for place, (low, high) in enumerate(ends) if (low != high).any()],
        pooled=np.flatnonzero(is_pooled).tolist(),
    )


def bin_ends(values: Floats, most: int | None) -> tuple[Floats, Floats]:
    """The least and the greatest value of each bin."""
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    if not len(ordered):
        return ordered, ordered
    starts = np.append(0, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)
    if most is not None and len(starts) > most:
        # A value that fills many bins' worth of rows takes only one, and leaves them to the rest.
        sizes = np.minimum(np.diff(starts, append=len(ordered)), len(ordered) / most)
        quantiles = ((np.cumsum(sizes) - sizes / 2) * (most / sizes.sum())).astype(np.intp)
        starts = starts[np.diff(quantiles, prepend=-1) > 0]
    return ordered[starts], ordered[np.append(starts[1:], len(ordered)) - 1]
