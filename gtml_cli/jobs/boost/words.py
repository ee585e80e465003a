"""A tree as a rule that people can read."""

from typing import NamedTuple

import numpy as np

from gtml_cli.engines.boosting.scores import predictions
from gtml_cli.engines.boosting.trees import Branch, Tree
from gtml_cli.inputs.tables.columns import number_label
from gtml_cli.jobs.classifier.design import Design
from gtml_cli.report import number_text

_MOST_QUESTIONS, _MOST_MEMBERS = 7, 12


class Rule(NamedTuple):
    text: str
    # The class that a stump favours where it holds, and where it does not.
    then: str = ""
    otherwise: str = ""


class Wording:
    def __init__(self, design: Design, with_votes: bool = False) -> None:
        self._design, self._with_votes = design, with_votes
        self._features = list(design.features.items())

    def rule(self, tree: Tree) -> Rule:
        root = tree.root
        if not isinstance(root, Branch):
            return Rule("always", self._answer(tree, root))
        if self._design.hypotheses:
            return Rule(self._features[root.split.column][0])
        question, yes, no = self._question(root)
        if isinstance(yes, int) and isinstance(no, int):
            return Rule(question, self._answer(tree, yes), self._answer(tree, no))
        count = sum(1 for _ in tree.branches())
        if count > _MOST_QUESTIONS:
            return Rule(f"{question}, then {count - 1:,} more questions")
        return Rule(self._answer(tree, root)[1:-1])

    def _answer(self, tree: Tree, node: Branch | int) -> str:
        if not isinstance(node, Branch):
            votes = tree.votes[node]
            strength = number_text(abs(votes[0]) if len(votes) == 1 else votes.max(), 2)
            label = self._design.classes[int(predictions(votes[None])[0])]
            return f"{label} ({strength})" if self._with_votes else label
        question, yes, no = self._question(node)
        return f"(if {question} then {self._answer(tree, yes)} else {self._answer(tree, no)})"

    def _question(self, branch: Branch) -> tuple[str, Branch | int, Branch | int]:
        split, yes, no = branch[:3]
        name, categories = self._features[split.column]
        name = name if self._design.has_header else f"column {name}"
        if categories is None or split.members is None:
            if split.threshold == -np.inf:
                return f"{name} is missing", yes, no
            gaps = " or missing" if split.missing and branch.saw_gaps else ""
            return f"{name} <= {number_label(split.threshold)}{gaps}", yes, no
        if len(split.members) == len(categories):
            return f"{name} is missing", no, yes
        members = [categories[place] for place in split.members[:_MOST_MEMBERS]]
        if len(members) == 1:
            return f"{name} = {members[0]}", yes, no
        more = f" and {len(split.members) - len(members):,} more" * (
            len(split.members) > len(members)
        )
        return f"{name} in {{{', '.join(members)}{more}}}", yes, no
