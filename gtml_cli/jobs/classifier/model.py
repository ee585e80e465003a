"""The model file: a design, and trees in the table's own terms."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from gtml_cli import limits
from gtml_cli.engines.boosting.trees import Branch, Split, Tree, score_count
from gtml_cli.inputs.source import Source
from gtml_cli.jobs.classifier.design import Design
from gtml_cli.jobs.stored import StoredKind, Strict

FORMAT = 1
_Vote = Annotated[float, Field(ge=-1e15, le=1e15)]


class Question(Strict):
    """Is the cell at most a number, or among some categories? With neither, is it missing?"""

    column: str
    at_most: Annotated[float, Field(allow_inf_nan=False)] | None = None
    among: list[str] | None = None
    missing: bool = False  # the answer for a gap
    # A further question, or a leaf's vote for each score.
    yes: Question | list[_Vote]
    no: Question | list[_Vote]


class Saved(Strict):
    algorithm: Literal["real", "discrete", "majority"]
    design: Design
    trees: list[Question | list[_Vote]]


MODEL = StoredKind("model", FORMAT, "model", Saved, "train it again", indent=None)


class Model(NamedTuple):
    algorithm: str
    design: Design
    trees: list[Tree]


def model_bytes(model: Model) -> bytes:
    features = list(model.design.features.items())

    def written(node: Branch | int, votes: list[list[float]]) -> Question | list[float]:
        if not isinstance(node, Branch):
            return votes[node]
        column, threshold, members, missing = node.split
        name, categories = features[column]
        return Question(
            column=name,
            at_most=threshold if threshold > -np.inf else None,
            among=None if categories is None else [categories[place] for place in members or ()],
            missing=missing,
            yes=written(node.yes, votes),
            no=written(node.no, votes),
        )

    trees = [written(tree.root, tree.votes.tolist()) for tree in model.trees]
    return MODEL.as_bytes(Saved(algorithm=model.algorithm, design=model.design, trees=trees))  # type: ignore[arg-type]


def read_model(source: Source) -> Model:
    saved = MODEL.read(source)
    try:
        _check_design(saved.design)
        reader = _TreeReader(saved.design)
        return Model(saved.algorithm, saved.design, list(map(reader.tree, saved.trees)))
    except KeyError, ValueError:
        raise MODEL.damaged(source.name) from None


def _check_design(design: Design) -> None:
    numbered = [str(place) for place in range(1, len(design.columns) + 1)]
    is_sound = (
        2 <= len(set(design.classes)) == len(design.classes) <= limits.CLASSES.most
        and (design.has_header or design.columns == numbered)
        and {design.target, *design.ignore, *design.inputs} <= set(design.columns)
        and set(design.texts) <= set(design.inputs)
        and list(design.features) == list(design.hypotheses or design.inputs)
        and all(
            (categories is not None) == (name in design.texts or bool(design.hypotheses))
            for name, categories in design.features.items()
        )
    )
    if not is_sound:
        raise ValueError


class _TreeReader:
    def __init__(self, design: Design) -> None:
        self._width = score_count(len(design.classes))
        self._columns = {name: place for place, name in enumerate(design.features)}
        self._categories = {
            name: {label: place for place, label in enumerate(categories)}
            for name, categories in design.features.items()
            if categories is not None
        }

    def tree(self, root: Question | list[float]) -> Tree:
        votes: list[list[float]] = []
        return Tree(self._node(root, votes), np.array(votes))

    def _node(self, node: Question | list[float], votes: list[list[float]]) -> Branch | int:
        if not isinstance(node, Question):
            if len(node) != self._width:
                raise ValueError
            votes.append(node)
            return len(votes) - 1
        if (node.among is not None) != (node.column in self._categories):
            raise ValueError
        members = None
        if node.among is not None:
            members = tuple(self._categories[node.column][label] for label in node.among)
        threshold = -np.inf if node.at_most is None else node.at_most
        split = Split(self._columns[node.column], threshold, members, node.missing)
        return Branch(split, self._node(node.yes, votes), self._node(node.no, votes))
