"""The rounds of boosting. With many classes it is AdaBoost.MH: a weight for each row and class."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.blocks import keep_freed_memory
from gtml_cli.engines.boosting.algorithms import REAL, Algorithm, Leaves
from gtml_cli.engines.boosting.bins import Examples, bin_ends, make_bins
from gtml_cli.engines.boosting.growth import Reply, Tallier, TreeGrower
from gtml_cli.engines.boosting.sample import Sample
from gtml_cli.engines.boosting.stated import Chooser
from gtml_cli.engines.boosting.team import Team
from gtml_cli.engines.boosting.trees import VOTE_STEP, Branch, Tree, score_count

# Loading compiled code takes as long as numpy takes to tally about this many weights.
_COMPILE_FROM_CELLS = 1.2e8
_CELLS_A_NODE, _CELLS_A_BIN = 20_000, 2


class Plan(NamedTuple):
    algorithm: Algorithm = REAL
    depth: int = 1
    bins: int | None = None  # the most for a column of numbers; None is one a value
    # If the columns are hypotheses to choose among: whether each one names classes.
    hypotheses: Sequence[bool] | None = None


class Round(NamedTuple):
    tree: Tree
    weighted_error: float
    alpha: float | None
    train_error: float
    error_bound: float  # (classes / 2) times the product of the normalisers
    kl: float


class Booster:
    """
    >>> examples = Examples([np.array([1.0, 2, 3, 4])], [False], np.array([0, 0, 1, 1]), 2)
    >>> booster = Booster(examples, Plan(), Team())
    >>> (only,) = booster.rounds(100)
    >>> only.tree.root.split.threshold, only.train_error, booster.stopped
    (2.5, 0.0, 'perfect')
    """

    def __init__(self, examples: Examples, plan: Plan, team: Team) -> None:
        keep_freed_memory()
        self.bins = make_bins(examples, plan.bins, team, keep_all=plan.hypotheses is not None)
        self.sample = Sample(examples.labels, examples.classes, team)
        self.stopped = "rounds"  # or "perfect", or "no edge"
        self.refused_error: float | None = None  # of the rule that had no edge
        self._algorithm, self._log_bound = plan.algorithm, math.log(examples.classes / 2)
        tallier, by_error = Tallier(self.bins, self.sample, team), plan.algorithm.by_error
        self._learner = (
            TreeGrower(tallier, team, plan.depth, by_error)
            if plan.hypotheses is None
            else Chooser(tallier, plan.hypotheses, by_error)
        )

    def rounds(self, most: int) -> Iterator[Round]:
        for _ in range(most):
            reply = self._learner()
            leaves = self._leaves(reply)
            if leaves.error > self._algorithm.most_error:
                self.stopped, self.refused_error = "no edge", leaves.error
                return
            exact_votes, alpha = self._algorithm.ballot(leaves)
            if leaves.error == 0:  # a perfect rule gets the votes to overrule all earlier ones
                extra = math.ceil(self.sample.worst_shortfall())
                exact_votes, alpha = exact_votes + extra * leaves.signs, alpha and alpha + extra
            votes = np.rint(exact_votes / VOTE_STEP) * VOTE_STEP + 0.0
            by_key = votes[reply.leaves], self._algorithm.rate * exact_votes[reply.leaves]
            log_normaliser, mistakes, kl = self.sample.update(reply.keys, reply.first, *by_key)
            self._log_bound += log_normaliser
            tree = Tree(reply.root if alpha is None else _pruned(reply.root, votes), votes)
            error = mistakes / len(reply.keys)
            yield Round(tree, leaves.error, alpha, error, math.exp(self._log_bound), kl)
            if leaves.error == 0:
                self.stopped = "perfect"
                return

    def _leaves(self, reply: Reply) -> Leaves:
        against, in_favour = reply.weights[:, 0], reply.weights[:, 1]
        whole, lead = reply.weights.sum(), in_favour - against
        signs = np.where(lead > 0, 1.0, -1.0) if reply.signs is None else reply.signs
        error = float((whole - (signs * lead).sum()) / 2 / whole)
        return Leaves(
            against / whole, in_favour / whole, signs, error, 0.5 / self.sample.units.size
        )


def team_for(examples: Examples, plan: Plan, rounds: int) -> Team:
    """Compiled code, if `rounds` in all on examples like these repay loading it."""
    height, width = len(examples.labels), score_count(examples.classes)
    nodes = min(2**plan.depth - 1, height / 4)
    tallied = height * len(examples.columns) * (1 + plan.depth) / 2 + nodes * _CELLS_A_NODE
    allowed = _COMPILE_FROM_CELLS / (rounds * width)
    if tallied <= allowed:  # exact thresholds may leave nearly a bin a cell to scan
        bins = sum(len(bin_ends(column[:], plan.bins)[0]) for column in examples.columns)
        tallied += bins * plan.depth * _CELLS_A_BIN
    return Team(compiled=tallied > allowed)


def _pruned(node: Branch | int, votes: Floats) -> Branch | int:
    """Without the splits whose two sides vote alike."""
    if not isinstance(node, Branch):
        return node
    yes, no = _pruned(node.yes, votes), _pruned(node.no, votes)
    if isinstance(yes, int) and isinstance(no, int) and votes[yes].tobytes() == votes[no].tobytes():
        return yes
    return Branch(node.split, yes, no, *node[3:])
