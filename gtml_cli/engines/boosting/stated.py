"""The weak learner that picks one of a fixed set of hypotheses, each a column of categories."""

from collections.abc import Sequence

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.boosting.cuts import leaf_cost
from gtml_cli.engines.boosting.growth import Reply, Tallier
from gtml_cli.engines.boosting.sample import UNITS
from gtml_cli.engines.boosting.trees import Branch, Split


class Chooser:
    def __init__(self, tallier: Tallier, names_classes: Sequence[bool], by_error: bool) -> None:
        """A hypothesis that `names_classes` has their numbers as its categories, and is held to
        its word `by_error`. The answers of any other vote for whatever has most weight."""
        self._tallier, self._bins, self._by_error = tallier, tallier.bins, by_error
        self._is_held = np.array(names_classes) & by_error

    def __call__(self) -> Reply:
        bins, found = self._bins, self._tallier.sums()
        width, starts = found.shape[1], bins.firsts[:-1]
        sums = np.zeros((bins.firsts[-1], 2, width))
        sums[self._tallier.occupied] = found.transpose(2, 0, 1)
        against, in_favour = sums[:, 0], sums[:, 1]
        is_for = bins.low[:, None] == np.arange(width) + (width == 1)
        signs = np.where(
            self._is_held[bins.column, None], 2 * is_for - 1, np.sign(in_favour - against)
        )
        signs[starts] = 0  # with no answer, a hypothesis abstains
        costs = (against + in_favour - signs * (in_favour - against)) / 2
        if not self._by_error:
            costs = np.where(signs != 0, leaf_cost(against, in_favour, False), costs)
        totals = np.add.reduceat(costs.sum(axis=1), starts)
        column = int((totals <= totals.min() + 1e-13 * UNITS).argmax())

        first, end = bins.firsts[column : column + 2].tolist()
        leaves, weights = np.arange(end - first), sums[first:end]
        whole = weights.sum(axis=0)
        gain = leaf_cost(whole[0], whole[1], self._by_error).sum() - totals[column]
        answers = _by_halves(column, bins.low[first:end], leaves[1:]) if end - first > 1 else 0
        known = Split(column, members=tuple(bins.low[first + 1 : end].astype(int).tolist()))
        root = Branch(known, answers, 0, max(float(gain), 0.0) / UNITS)
        return Reply(root, weights, bins.by_column[column], first, leaves, signs[first:end])


def _by_halves(column: int, categories: Floats, leaves: Indices) -> Branch | int:
    if len(leaves) == 1:
        return int(leaves[0])
    no, yes = np.array_split(leaves, 2)
    split = Split(column, members=tuple(categories[yes].astype(int).tolist()))
    return Branch(split, _by_halves(column, categories, yes), _by_halves(column, categories, no))
