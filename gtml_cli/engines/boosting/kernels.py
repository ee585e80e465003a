"""The passes over rows that boosting is made of. `loops.py` gives each a compiled body."""

from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.boosting import loops
from gtml_cli.engines.boosting.scores import predictions
from gtml_cli.engines.compiled import compiled_as


@compiled_as(loops.bin_places)
def bin_places(values: Floats, tops: Floats, first: int, codes: Any) -> None:
    """`first` for a gap, and on from there by the first of `tops` that a value does not pass."""
    codes[:] = np.where(np.isnan(values), first, first + 1 + tops.searchsorted(values))


@compiled_as(loops.tally)
def tally(codes: Any, rows: Any, labels: Any, units: Any, bins: Indices, scratch: Any) -> Floats:
    """The weight that `rows` put in each of `bins`, by [against, for], score and bin.

    A row is for the score of its label, and against the others; with one score, label 1 is for.
    """
    count, width = len(scratch), units.shape[1]
    cells, units, labels = codes[rows], units[rows], labels[rows] - np.intp(width == 1)
    sums = np.empty((2, width, len(bins)))
    for score in range(width):
        places = (cells + np.where(labels == score, count, 0)[:, None]).ravel()
        both = np.bincount(places, units[:, score].repeat(cells.shape[1]), 2 * count)
        sums[:, score] = both.reshape(2, count).take(bins, axis=1)
    return sums


@compiled_as(loops.partition)
def partition(rows: Any, codes: Any, first: int, is_yes: Any) -> tuple[Any, Any]:
    """The rows whose bin, counted from `first`, is a yes; and the rest."""
    answers = is_yes[codes[rows] - first]
    return rows.compress(answers), rows.compress(~answers)


@compiled_as(loops.mark)
def mark(keys: Any, rows: Any, key: int) -> None:
    keys[rows] = key


@compiled_as(loops.look_up)
def look_up(table: Floats, keys: Any, first: int) -> Floats:
    """The table's row for each key, counted from `first`, end to end."""
    found: Floats = table.take(keys - first, axis=0)
    return found.ravel()


@compiled_as(loops.count_mistakes)
def count_mistakes(scores: Floats, labels: Any) -> int:
    """`scores` has each row's scores, end to end."""
    return int(np.count_nonzero(predictions(scores.reshape(len(labels), -1)) != labels))


@compiled_as(loops.occupied)
def occupied(sums: Floats, bins: Indices) -> tuple[Floats, Indices]:
    """Without the bins that hold no weight."""
    is_used = sums[0, 0] + sums[1, 0] > 0
    return sums.compress(is_used, axis=2), bins.compress(is_used)


@compiled_as(loops.running_sums)
def running_sums(left: Floats, right: Floats, order: Indices, ends: Indices) -> Any:
    """Of each, in `order`, starting anew after each of `ends`. Every run has the same total."""
    ordered = np.array([left.take(order), right.take(order)])
    ordered[:, ends[:-1]] -= ordered[:, : ends[0]].sum(axis=1, keepdims=True)
    return ordered.cumsum(axis=1)


@compiled_as(loops.ranking)
def ranking(values: Floats) -> Indices:
    """The places from least to greatest, with equals in their order."""
    return values.argsort(kind="stable")


@compiled_as(loops.first_at_most)
def first_at_most(values: Any, ceiling: float) -> int:
    return int((values <= ceiling).argmax())
