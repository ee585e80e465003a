"""The weak learner that grows a tree, greedily, to a given depth."""

import itertools
import threading
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.boosting import cuts, kernels
from gtml_cli.engines.boosting.bins import Bins
from gtml_cli.engines.boosting.sample import UNITS, Sample
from gtml_cli.engines.boosting.team import Team
from gtml_cli.engines.boosting.trees import Branch, Split

# A subtree is worth handing to another thread if it has this many weights to tally.
_SHARED_CELLS = 200_000


class Reply(NamedTuple):
    """A weak learner's rule, before it has votes."""

    root: Branch | int
    weights: Floats  # by leaf, [against, for] and score, in units
    # A key for each row, and the leaf of each key, counted from `first`.
    keys: Any
    first: int
    leaves: Indices
    signs: Floats | None = None  # what each leaf votes for, if the rule itself says


class Node(NamedTuple):
    rows: Any
    sums: Floats
    bins: Indices  # those that its rows occupy


class Tallier:
    """The weight in each bin, for all the rows or for some."""

    def __init__(self, bins: Bins, sample: Sample, team: Team) -> None:
        self.bins, self._sample, self._team = bins, sample, team
        self._tally, self._occupied = team.ready(kernels.tally), team.ready(cuts.occupied)
        self._rows = np.arange(len(sample.labels), dtype=np.uint32)
        self._every_bin = np.arange(bins.firsts[-1])
        self._own = threading.local()

    def root(self) -> Node:
        def tally(span: tuple[int, int]) -> Floats:
            self._sample.count_units(*span)
            return self.sums(self._rows[slice(*span)], self._every_bin)

        sums, *others = self._team.map(tally, self._sample.row_spans())
        for other in others:
            sums += other
        root = self.node(self._rows, sums, self._every_bin)
        self._every_bin = root.bins
        return root

    def sums(self, rows: Any, bins: Indices) -> Floats:
        labels, units = self._sample.labels, self._sample.units
        if not hasattr(self._own, "scratch"):
            self._own.scratch = np.zeros((self.bins.firsts[-1], 2 * units.shape[1]))
        return self._tally(self.bins.by_row, rows, labels, units, bins, self._own.scratch)

    def node(self, rows: Any, sums: Floats, bins: Indices) -> Node:
        return Node(rows, *self._occupied(sums, bins))


class TreeGrower:
    def __init__(self, tallier: Tallier, team: Team, depth: int, by_error: bool) -> None:
        """Only a last split is chosen `by_error`: that criterion is blind to what comes next."""
        self._tallier, self._bins, self._team = tallier, tallier.bins, team
        self._depth, self._by_error = depth, by_error
        self._best_cut, self._partition = team.ready(cuts.best_cut), team.ready(kernels.partition)
        self._mark = team.ready(kernels.mark)
        height = self._bins.by_column.shape[1]
        self._keys = np.zeros(height, np.uint16 if min(2**depth, height) < 2**16 else np.uint32)
        self._leaves: dict[int, Floats] = {}
        self._numbers = itertools.count()

    def __call__(self) -> Reply:
        node = self._tallier.root()
        self._leaves, self._numbers = {}, itertools.count()
        whole = node.sums[:, :, : node.bins.searchsorted(self._bins.firsts[1])].sum(axis=2)
        if self._depth == 1 and (cut := self._cut(node, whole, 1)):
            # The column's own bins will do as keys, so no row need be sorted.
            branch, is_yes, yes = cut
            column = branch.split.column
            keys, first = self._bins.by_column[column], int(self._bins.firsts[column])
            return Reply(branch, np.array([yes, whole - yes]), keys, first, 1 - is_yes)
        root = _resolved(self._grow(node, whole, self._depth))
        weights = np.array([self._leaves[leaf] for leaf in range(len(self._leaves))])
        return Reply(root, weights, self._keys, 0, np.arange(len(weights)))

    def _grow(self, node: Node, whole: Floats, depth: int) -> Any:
        """A leaf, or a Branch whose children may be Futures."""
        if not (depth and (cut := self._cut(node, whole, depth))):
            self._leaves[leaf := next(self._numbers)] = whole
            self._mark(self._keys, node.rows, leaf)
            return leaf
        branch, is_yes, yes = cut
        column = branch.split.column
        codes, first = self._bins.by_column[column], self._bins.firsts[column]
        sides = self._partition(node.rows, codes, first, is_yes)
        nodes = [node._replace(rows=rows) for rows in sides]
        if depth > 1:
            fewer = int(len(sides[1]) < len(sides[0]))
            sums = self._tallier.sums(sides[fewer], node.bins)
            nodes[fewer] = self._tallier.node(sides[fewer], sums, node.bins)
            nodes[1 - fewer] = self._tallier.node(sides[1 - fewer], node.sums - sums, node.bins)
        cells = min(map(len, sides)) * len(self._bins.by_column) * whole.shape[1]
        if self._team.size > 1 and depth > 1 and (cells > _SHARED_CELLS or depth == self._depth):
            pair = [self._team.later(self._grow, nodes[0], yes, depth - 1)]
            pair.append(self._team.later(self._grow, nodes[1], whole - yes, depth - 1))
        else:
            pair = [
                self._grow(nodes[0], yes, depth - 1),
                self._grow(nodes[1], whole - yes, depth - 1),
            ]
        return Branch(branch.split, *pair, *branch[3:])  # type: ignore[arg-type, call-arg]

    def _cut(self, node: Node, whole: Floats, depth: int) -> tuple[Branch, Any, Floats] | None:
        """A stump, whether each of its column's bins is a yes, and the weights on that side."""
        if not whole.min(axis=0).any():
            return None
        bins, by_error = self._bins, self._by_error and depth == 1
        layout = bins.column, bins.categorical, bins.firsts
        places, yes, gain = self._best_cut(node.sums, node.bins, *layout, by_error)
        if not len(places):
            return None
        side = node.bins[places]
        column = int(bins.column[side[0]])
        first, end = bins.firsts[column : column + 2].tolist()
        present = node.bins[slice(*node.bins.searchsorted([first, end]))]
        is_yes = np.zeros(end - first, bool)
        is_yes[side - first] = True
        saw_gaps = bool(present[0] == first)
        if not bins.categorical[first] and is_yes[present[-1] - first]:  # all but the gaps
            side, is_yes, yes = present[:1], ~is_yes, whole - yes
        # Where no gap was seen, one goes with the weight.
        gap_is_yes = bool(is_yes[0] if saw_gaps else 2 * yes.sum() > whole.sum())
        if bins.categorical[first]:
            if gap_is_yes:  # a rule lists the other side, so that what is unknown is a gap too
                is_yes[present - first] ^= True
                yes = whole - yes
            split = Split(column, members=tuple(bins.low[first:end][is_yes].astype(int).tolist()))
        elif (below := int(side.max())) == first:
            split = Split(column, missing=True)
        else:
            above = int(present[present.searchsorted(below) + 1])
            split = Split(column, bins.threshold(below, above), missing=gap_is_yes)
        return Branch(split, 0, 1, gain / UNITS, saw_gaps), is_yes, yes


def _resolved(node: Any) -> Branch | int:
    node = node.result() if isinstance(node, Future) else node
    if isinstance(node, Branch):
        return Branch(node.split, _resolved(node.yes), _resolved(node.no), *node[3:])
    return int(node)
