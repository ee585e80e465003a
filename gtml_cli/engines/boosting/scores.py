"""The scores that a vote of trees gives, and what they mean."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.boosting.trees import Branch, Split, Tree, score_count
from gtml_cli.engines.weights import reweight

_FEW_THRESHOLDS = 200
_BLOCK_ROWS = 2**16


def predictions(scores: Floats) -> Indices:
    """The first class wins a tie."""
    return (scores[:, 0] > 0).astype(np.intp) if scores.shape[1] == 1 else scores.argmax(axis=1)


class Jury:
    """Trees, made ready to vote: all the stumps on one column are a single table."""

    def __init__(self, trees: Sequence[Tree], classes: int) -> None:
        self._width = score_count(classes)
        self._most = sum(float(np.abs(tree.votes).max()) for tree in trees)  # that a score can be
        self._deep, stumps = [], defaultdict(list)
        for root, votes in trees:
            if isinstance(root, Branch) and isinstance(root.yes, int) and isinstance(root.no, int):
                stumps[root.split.column].append((root.split, votes[root.yes], votes[root.no]))
            else:
                self._deep.append(Tree(root, votes))
        self._tables = {column: _Table(group) for column, group in stumps.items()}

    def scores(self, columns: Sequence[Floats], height: int) -> Floats:
        scores = np.zeros((height, self._width))
        for start in range(0, height, _BLOCK_ROWS):  # a block's columns stay in cache
            rows = slice(start, start + _BLOCK_ROWS)
            block, sums = [column[rows] for column in columns], scores[rows]
            for column, table in self._tables.items():
                sums += table.votes(block[column])
            for tree in self._deep:
                sums += tree.votes.take(tree.leaves(block, len(sums)), axis=0)
        return scores

    def chances(self, scores: Floats) -> Floats:
        """1 / (1 + exp(-2 F)) for each class's score F, normalised."""
        odds = 2 * _by_class(scores)
        log_chances = np.minimum(odds, 0) - np.log1p(np.exp(-np.abs(odds)))
        return reweight(np.zeros(()), log_chances)[0].shares

    def vote_shares(self, scores: Floats) -> Floats:
        """Of the votes cast for any class; even if there were none."""
        votes = self._most + _by_class(scores)
        votes[~votes.any(axis=1)] = 1
        shares: Floats = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def margins(self, scores: Floats, labels: Indices) -> Floats:
        """The lead of each row's own class over the next, from -1 to 1."""
        by_class, rows = _by_class(scores), np.arange(len(labels))
        own = by_class[rows, labels]
        by_class[rows, labels] = -np.inf
        margins: Floats = (own - by_class.max(axis=1)) / (2 * self._most or 1.0)
        return margins


def _by_class(scores: Floats) -> Floats:
    """A copy with a column a class, laid out so that sums over a few classes are quick."""
    return np.array(
        [-scores[:, 0], scores[:, 0]] if scores.shape[1] == 1 else scores.T, order="C"
    ).T


class _Table:
    """The stumps' total vote at a few values, which stand for all as far as they can tell."""

    def __init__(self, stumps: list[tuple[Split, Floats, Floats]]) -> None:
        splits = [split for split, _, _ in stumps]
        self._is_categorical = splits[0].members is not None
        if self._is_categorical:
            values = list(range(max(max(split.members or [0]) for split in splits) + 1))
        else:
            values = [*sorted({split.threshold for split in splits}), np.inf]  # type: ignore[list-item]
        self._values = np.array([*values, np.nan])
        self._votes: Any = sum(
            np.where(split.holds(self._values)[:, None], yes, no) for split, yes, no in stumps
        )

    def votes(self, values: Floats) -> Any:
        last = len(self._values) - 1
        if self._is_categorical:
            places = np.fmin(values, last).astype(np.intp)
        elif last > _FEW_THRESHOLDS:
            places = self._values.searchsorted(values)
        else:  # counting has no branches to mispredict, as a binary search has
            places = np.full(len(values), last, np.uint8)
            for threshold in self._values[:-1]:
                places -= (values <= threshold).view(np.uint8)
        return self._votes.take(places, axis=0)
