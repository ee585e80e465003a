"""The best way to cut a node in two, from the weight in each of its bins."""

from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices, at_least, smallest, store, total
from gtml_cli.engines.boosting.kernels import first_at_most, ranking, running_sums
from gtml_cli.engines.compiled import compilable

# Costs closer than this share of the node's weight are a tie, which the first cut wins.
_TIE = 1e-13
# Each bin's column, whether each column holds categories, and each column's first bin.
Layout = tuple[Indices, Any, Indices]


@compilable
def leaf_cost(against: Any, in_favour: Any, by_error: bool) -> Any:
    """The weight that a leaf gets wrong, or else half its part of the normaliser Z."""
    return np.minimum(against, in_favour) if by_error else np.sqrt(against * in_favour)


@compilable
def best_cut(
    sums: Floats, bins: Indices, whole: Floats, layout: Layout, by_error: bool
) -> tuple[Indices, float]:
    """The places in `bins` of one side of the cheapest cut, and the cost that it saves.

    Every cut worth trying is the start of some ordering of a column's bins: numbers in order, with
    the gaps first or last; and categories by their share of weight for a score, which holds the
    best subset when there is one score. There are no places if no column has two bins.
    """
    order, ends = _orderings(sums, bins, layout)
    costs = np.zeros(len(order))
    for score in range(sums.shape[1]):
        against, in_favour = running_sums(sums[0, score], sums[1, score], order, ends)
        costs += leaf_cost(against, in_favour, by_error)
        costs += leaf_cost(whole[0, score] - against, whole[1, score] - in_favour, by_error)
    uncut = costs[-1]
    for end in ends:
        costs[end - 1] = np.inf
    least = smallest(costs)
    if least == np.inf:
        return order[:0], 0.0
    last = first_at_most(costs, least + _TIE * total(whole.ravel()))
    run = first_at_most(-ends, -last - 1)
    return order[ends[run - 1] if run else 0 : last + 1], max(uncut - least, 0.0)


@compilable
def _orderings(sums: Floats, bins: Indices, layout: Layout) -> tuple[Indices, Indices]:
    """Orderings of single columns' places, end to end, and where each ends."""
    _, categorical, firsts = layout
    starts = np.searchsorted(bins, firsts)
    has_gaps = bins[starts[:-1]] == firsts[:-1]
    more = (has_gaps | categorical) & (starts[1:] - starts[:-1] > 2)
    repeats = more * (1 + categorical * (sums.shape[1] - 1))
    order = np.arange(len(bins) + int(total(repeats * (starts[1:] - starts[:-1]))))
    ends = np.empty(len(more) + int(total(repeats)), np.intp)
    store(ends[: len(more)], starts[1:])
    run = len(more)
    for column in at_least(repeats, 1):
        start, end = starts[column], starts[column + 1]
        for score in range(repeats[column]):
            ends[run] = ends[run - 1] + end - start
            places = order[ends[run - 1] : ends[run]]
            if categorical[column]:
                against, in_favour = sums[0, score, start:end], sums[1, score, start:end]
                store(places, start + ranking(in_favour / (against + in_favour)))
            else:
                store(places, np.arange(start + 1, end + 1))
                places[-1] = start
            run += 1
    return order, ends
