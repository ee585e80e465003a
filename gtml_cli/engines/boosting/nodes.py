"""Splits nodes, and then their children. A node is a plain tuple, which numba reads fastest."""

from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices, at_least, largest, store, total
from gtml_cli.engines.boosting.cuts import Layout, best_cut
from gtml_cli.engines.boosting.kernels import mark, occupied, partition, tally
from gtml_cli.engines.compiled import compilable

# Its rows; the weight in each bin that they occupy; those bins; its whole weight; the levels left
# below it; and the first of its leaves' keys. Weights are by [against, for] and score.
type Node = tuple[Any, Floats, Indices, Floats, int, int]
# The bins by column and by row, the labels, and the weights in units.
type Cells = tuple[Any, Any, Any, Any]
# A node's key and levels, and the key of its no; the column, and whether each of its bins is a
# yes; the bins either side of a threshold; whether it had gaps, and where they go; and the gain.
type Cut = tuple[int, int, int, int, Any, int, int, bool, bool, float]


def grow(
    first: Node,
    most: int,
    cells: Cells,
    layout: Layout,
    by_error: bool,
    scratch: Any,
    keys: Any,
    leaves: Floats,
) -> tuple[list[Cut], list[Node]]:
    """Takes up to `most` nodes, and gives the cuts made and the nodes left. A leaf puts its key
    in `keys` for each of its rows, and its weight in `leaves` at that key.

    Only a last split is chosen `by_error`: that criterion is blind to what comes next.
    """
    cuts, waiting = [], [first]
    while waiting and most:
        most -= 1
        rows, sums, bins, whole, depth, key = waiting.pop()
        places, gain = bins[:0], 0.0
        if depth and total(np.minimum(whole[0], whole[1])) > 0:
            places, gain = best_cut(sums, bins, whole, layout, by_error and depth == 1)
        if not len(places):
            store(leaves[key].ravel(), whole.ravel())
            mark(keys, rows, key)
            continue
        column = layout[0][bins[places[0]]]
        is_yes, yes, below, above, saw_gaps, gaps_yes = _sides(sums, bins, whole, places, layout)
        yes_rows, no_rows = partition(rows, cells[0][column], layout[2][column], is_yes)
        no_key = key + (1 if depth == 1 else min(2 ** (depth - 1), len(yes_rows)))
        cuts.append((key, depth, no_key, column, is_yes, below, above, saw_gaps, gaps_yes, gain))
        yes_bins = no_bins = sums, bins
        if depth > 1:  # the side with fewer rows is tallied, and the other has what is left
            is_fewer = len(yes_rows) <= len(no_rows)
            fewer = yes_rows if is_fewer else no_rows
            part = tally(cells[1], fewer, cells[2], cells[3], bins, scratch)
            rest = (sums.ravel() - part.ravel()).reshape(sums.shape)
            yes_bins = occupied(part if is_fewer else rest, bins)
            no_bins = occupied(rest if is_fewer else part, bins)
        no = (whole.ravel() - yes.ravel()).reshape(whole.shape)
        waiting.append((no_rows, no_bins[0], no_bins[1], no, depth - 1, no_key))
        waiting.append((yes_rows, yes_bins[0], yes_bins[1], yes, depth - 1, key))
    return cuts, waiting


@compilable
def _sides(
    sums: Floats, bins: Indices, whole: Floats, places: Indices, layout: Layout
) -> tuple[Any, Floats, int, int, bool, bool]:
    columns, categorical, firsts = layout
    column = columns[bins[places[0]]]
    first = firsts[column]
    start, end = np.searchsorted(bins, firsts[column : column + 2])
    is_yes = np.zeros(firsts[column + 1] - first, np.bool_)
    mark(is_yes, bins[places] - first, True)
    saw_gaps, yes = bins[start] == first, _weight_of(sums, places)
    # Where no gap was seen, one goes with the weight.
    gaps_yes = is_yes[0] if saw_gaps else 2 * total(yes.ravel()) > total(whole.ravel())
    # Categories are listed on the side without the gaps, so that what is unknown is a gap too.
    if gaps_yes if categorical[column] else is_yes[bins[end - 1] - first]:
        places = start + at_least(~is_yes[bins[start:end] - first], True)
        mark(is_yes, bins[start:end] - first, False)
        mark(is_yes, bins[places] - first, True)
        yes, gaps_yes = _weight_of(sums, places), not gaps_yes
    below = largest(places)
    return is_yes, yes, bins[below], bins[min(below + 1, end - 1)], saw_gaps, gaps_yes


@compilable
def _weight_of(sums: Floats, places: Indices) -> Floats:
    weight = np.empty((2, sums.shape[1]))
    for side in range(2):
        for score in range(sums.shape[1]):
            weight[side, score] = total(sums[side, score][places])
    return weight
