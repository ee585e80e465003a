"""The weak learner that grows a tree, greedily, to a given depth."""

import functools
import threading
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.boosting import kernels
from gtml_cli.engines.boosting.bins import Bins
from gtml_cli.engines.boosting.nodes import Cut, Node, grow
from gtml_cli.engines.boosting.sample import UNITS, Sample
from gtml_cli.engines.boosting.team import Team
from gtml_cli.engines.boosting.trees import Branch, Split


class Reply(NamedTuple):
    """A weak learner's rule, before it has votes."""

    root: Branch | int
    weights: Floats  # by leaf, [against, for] and score, in units
    # A key for each row, and the leaf of each key, counted from `first`.
    keys: Any
    first: int
    leaves: Indices
    signs: Floats | None = None  # what each leaf votes for, if the rule itself says


class Tallier:
    """The weight that all the rows put in each bin."""

    def __init__(self, bins: Bins, sample: Sample, team: Team) -> None:
        self.bins, self._sample, self._team = bins, sample, team
        self.cells = bins.by_column, bins.by_row, sample.labels, sample.units
        self._tally = team.ready(kernels.tally)
        # One class at a time, half as many sums have to stay in cache.
        self._spans = sample.row_spans()
        by_class = (a + np.argsort(sample.labels[a:b], kind="stable") for a, b in self._spans)
        self.rows = np.concatenate(list(by_class)).astype(np.uint32)
        self.occupied = np.flatnonzero(~np.isnan(bins.low))
        has_gaps = bins.by_column.min(axis=1) == bins.firsts[:-1]
        self.occupied = np.sort(np.append(self.occupied, bins.firsts[:-1][has_gaps]))
        self._own = threading.local()

    def sums(self) -> Floats:
        """By [against, for], score and `occupied` bin."""

        def tally(span: tuple[int, int]) -> Floats:
            self._sample.count_units(*span)
            rows = self.rows[slice(*span)]
            return self._tally(self.cells[1], rows, *self.cells[2:], self.occupied, self.scratch)

        sums, *others = self._team.map(tally, self._spans)
        for other in others:
            sums += other
        return sums

    @property
    def scratch(self) -> Any:
        """This thread's."""
        if not hasattr(self._own, "scratch"):
            shape = self.bins.firsts[-1], 2 * self._sample.units.shape[1]
            self._own.scratch = np.zeros(shape, np.int64)
        return self._own.scratch


class TreeGrower:
    def __init__(self, tallier: Tallier, team: Team, depth: int, by_error: bool) -> None:
        self._tallier, self._team, self._depth, self._by_error = tallier, team, depth, by_error
        self._bins = bins = tallier.bins
        self._layout = bins.column, bins.categorical, bins.firsts
        self._threshold_split = functools.cache(functools.partial(_threshold_split, bins))
        self._grow = team.ready(grow)
        height, width = tallier.cells[3].shape
        self._leaves = np.empty((max(2, min(2**depth, height)), 2, width))
        self._keys = np.zeros(height, np.uint16 if len(self._leaves) < 2**16 else np.uint32)
        self._first_column = slice(tallier.occupied.searchsorted(bins.firsts[1]))

    def __call__(self) -> Reply:
        tallier, depth = self._tallier, self._depth
        sums = tallier.sums()
        whole = sums[:, :, self._first_column].sum(axis=2)
        # A stump's own column will do for keys, so no row need be sorted.
        rows = tallier.rows[: 0 if depth == 1 else None]
        cuts = self._cuts((rows, sums, tallier.occupied, whole, depth, 0))
        used: list[int] = []
        root = self._assembled({cut[:2]: cut for cut in cuts}, 0, depth, used)
        if depth == 1 and cuts:
            column, is_yes = cuts[0][3:5]
            keys, first = self._bins.by_column[column], int(self._bins.firsts[column])
            return Reply(root, self._leaves[used], keys, first, 1 - is_yes)
        leaves = np.zeros(len(self._leaves), np.intp)
        leaves[used] = np.arange(len(used))
        return Reply(root, self._leaves[used], self._keys, 0, leaves)

    def _cuts(self, node: Node) -> list[Cut]:
        """This thread follows the larger side down, and the others take the smaller ones."""
        cuts: list[Cut] = []
        handed: list[tuple[Node, Future[Any]]] = []
        while self._team.size > 1 and node[4] > 2:
            made, children = self._work(node, 1)
            cuts += made
            if not children:
                break
            smaller, node = sorted(children, key=lambda child: len(child[0]))
            handed.append((smaller, self._team.later(self._work, smaller)))
        else:
            cuts += self._work(node)[0]
        for smaller, future in reversed(handed):
            cuts += (self._work(smaller) if future.cancel() else future.result())[0]
        return cuts

    def _work(self, node: Node, most: int = -1) -> tuple[list[Cut], list[Node]]:
        setting = self._tallier.cells, self._layout, self._by_error, self._tallier.scratch
        return self._grow(node, most, *setting, self._keys, self._leaves)

    def _assembled(
        self, cuts: dict[tuple[int, int], Cut], key: int, depth: int, used: list[int]
    ) -> Branch | int:
        """Adds its leaves' keys to `used`."""
        if (cut := cuts.get((key, depth))) is None:
            used.append(key)
            return len(used) - 1
        _, _, no_key, column, is_yes, below, above, saw_gaps, gaps_yes, gain = cut
        if self._bins.categorical[column]:
            first = self._bins.firsts[column]
            members = self._bins.low[first : first + len(is_yes)][is_yes].astype(int).tolist()
            split = Split(int(column), members=tuple(members))
        else:
            split = self._threshold_split(below, above, gaps_yes)
        yes = self._assembled(cuts, key, depth - 1, used)
        no = self._assembled(cuts, no_key, depth - 1, used)
        return Branch(split, yes, no, float(gain) / UNITS, bool(saw_gaps))


def _threshold_split(bins: Bins, below: int, above: int, gaps_yes: bool) -> Split:
    column = int(bins.column[below])
    is_gap = below == bins.firsts[column]
    threshold = -np.inf if is_gap else bins.threshold(below, above)
    return Split(column, threshold, None, bool(gaps_yes))
