"""Weak rules as trees.

A column holds floats, with NaN for a gap; categories are numbered from 0. With two classes there
is one score, positive for the second class. With more, each class has its own.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices, Truths

# Votes are multiples of this, so that a score is the same in whatever order it is added up.
VOTE_STEP = 2.0**-40


class Split(NamedTuple):
    """A question about one column: is it at most `threshold`, or else is it among `members`?"""

    column: int
    threshold: float = -np.inf
    members: tuple[int, ...] | None = None
    missing: bool = False  # the answer for a gap

    def holds(self, values: Floats) -> Truths:
        if self.members is not None:
            is_member = np.zeros(max(self.members, default=0) + 2, bool)
            is_member[list(self.members)] = True
            return is_member[np.fmin(values, len(is_member) - 1).astype(np.intp)]
        return ~(values > self.threshold) if self.missing else values <= self.threshold


class Branch(NamedTuple):
    split: Split
    yes: Branch | int  # a leaf is its number
    no: Branch | int
    gain: float = 0.0  # how much the split lowered the weak learner's criterion
    saw_gaps: bool = False


class Tree(NamedTuple):
    root: Branch | int
    votes: Floats  # a row a leaf, and a column a score

    def branches(self) -> Iterator[Branch]:
        waiting = [self.root]
        while waiting:
            if isinstance(node := waiting.pop(), Branch):
                yield node
                waiting += [node.no, node.yes]

    def leaves(self, columns: Sequence[Floats], height: int) -> Indices:
        """The leaf that each row reaches."""
        found = np.empty(height, np.intp)
        waiting: list[tuple[Branch | int, Any]] = [(self.root, slice(None))]
        while waiting:
            node, rows = waiting.pop()
            if not isinstance(node, Branch):
                found[rows] = node
                continue
            is_yes = node.split.holds(columns[node.split.column][rows])
            if isinstance(node.yes, int) and isinstance(node.no, int):
                found[rows] = node.no + (node.yes - node.no) * is_yes
                continue
            for child, places in (node.yes, is_yes.nonzero()[0]), (node.no, (~is_yes).nonzero()[0]):
                if len(places):
                    waiting.append((child, places if node is self.root else rows[places]))
        return found


def score_count(classes: int) -> int:
    return 1 if classes == 2 else classes
