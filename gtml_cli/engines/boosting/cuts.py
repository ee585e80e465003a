"""The best way to cut a node in two, from the weight in each of its bins."""

from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices, Truths, at_least, smallest, total
from gtml_cli.engines.compiled import compilable

# Costs closer than this share of the node's weight are a tie, which the first cut wins.
_TIE = 1e-13


@compilable
def leaf_cost(against: Any, in_favour: Any, by_error: bool) -> Any:
    """The weight that a leaf gets wrong, or else half its part of the normaliser Z."""
    return np.minimum(against, in_favour) if by_error else np.sqrt(against * in_favour)


def best_cut(
    sums: Floats,
    bins: Indices,
    column: Indices,
    categorical: Truths,
    firsts: Indices,
    by_error: bool,
) -> tuple[Indices, Floats, float]:
    """The places in `bins` of one side of the cheapest cut, its weights, and the cost it saves.

    Every cut worth trying is the start of some ordering of a column's bins: numbers in order, with
    the gaps first or last; and categories by their share of weight for a score, which holds the
    best subset when there is one score. There are no places if no column has two bins.
    """
    width = sums.shape[1]
    starts = np.searchsorted(bins, firsts)
    whole = sums[:, :, : starts[1]].sum(axis=2)
    order, ends = _orderings(sums, bins, column, categorical, firsts, starts)
    costs = np.zeros(len(order))
    for score in range(width):
        against = _running(sums[0, score], order, ends, whole[0, score])
        in_favour = _running(sums[1, score], order, ends, whole[1, score])
        costs += leaf_cost(against, in_favour, by_error)
        costs += leaf_cost(whole[0, score] - against, whole[1, score] - in_favour, by_error)
    uncut = costs[-1]
    costs[ends - 1] = np.inf
    least = smallest(costs)
    if least == np.inf:
        return order[:0], whole, 0.0
    last = at_least(-costs, -least - _TIE * total(whole.ravel()))[0]
    run = np.searchsorted(ends, last + 1)
    places = order[ends[run - 1] if run else 0 : last + 1]
    return places, sums[:, :, places].sum(axis=2), max(uncut - least, 0.0)


@compilable
def _orderings(
    sums: Floats,
    bins: Indices,
    column: Indices,
    categorical: Truths,
    firsts: Indices,
    starts: Indices,
) -> tuple[Indices, Indices]:
    """Orderings of single columns' places, end to end, and where each ends."""
    orders, sizes = [np.arange(len(bins))], [np.diff(starts)]
    leading = bins[starts[:-1]]
    has_gaps = (leading == firsts[:-1]) & ~categorical[leading] & (sizes[0] > 2)
    if has_gaps.any():
        gaps_last = orders[0] + 1
        gaps_last[starts[1:] - 1] = starts[:-1]
        orders.append(gaps_last[has_gaps[column[bins]]])
        sizes.append(sizes[0][has_gaps])
    has_subsets = categorical[leading] & (sizes[0] > 2)
    if has_subsets.any():
        places = orders[0][has_subsets[column[bins]]]
        for score in range(sums.shape[1]):
            against, in_favour = sums[0, score][places], sums[1, score][places]
            keys = 2 * column[bins[places]] + in_favour / (against + in_favour)
            orders.append(places[np.argsort(keys, kind="mergesort")])
            sizes.append(sizes[0][has_subsets])
    return _joined(orders), np.cumsum(_joined(sizes))


@compilable
def _joined(parts: list[Indices]) -> Indices:
    joined = parts[0]
    for part in parts[1:]:
        joined = np.concatenate((joined, part))
    return joined


@compilable
def _running(weights: Floats, order: Indices, ends: Indices, whole: float) -> Floats:
    """Cumulative sums that start anew in each ordering, since each adds up to `whole` exactly."""
    ordered = weights[order]
    ordered[ends[:-1]] -= whole
    return np.cumsum(ordered)


def occupied(sums: Floats, bins: Indices) -> tuple[Floats, Indices]:
    """Without the bins that hold no row."""
    places = at_least(sums[0, 0] + sums[1, 0], 1.0)
    if len(places) == len(bins):
        return sums, bins
    kept = np.empty((2, sums.shape[1], len(places)))
    for side in range(2):
        for score in range(sums.shape[1]):
            kept[side, score] = sums[side, score][places]
    return kept, bins[places]
