from pathlib import Path
from typing import Annotated, Any, Literal

from gtml_cli import limits
from gtml_cli.errors import InputError
from gtml_cli.inputs.numbers import is_number
from gtml_cli.inputs.source import Source
from gtml_cli.specs.base import key
from gtml_cli.specs.data import DataSpec, InlineTable, table
from gtml_cli.specs.values import (
    COUNT,
    Kind,
    Labels,
    NamedFormulas,
    Text,
    choice,
    number,
    output_path,
)

DEFAULT_ROUNDS = 100
EXACT_ROWS, USUAL_BINS = 10_000, 255
_SHARE = number(lambda x: 0 < x < 1, "above 0 and below 1")
_SEVERAL = "a whole number from 2"


def _test(value: Any, folder: Path) -> Any:
    is_share = isinstance(value, str) and is_number(value)
    return _SHARE.parse(value) if is_share else table(value, folder)


class BoostSpec(DataSpec):
    """Boost weak rules into a classifier: each rule in words, and the error under its bound."""

    name = "boost"
    examples = (
        "gtml examples loans | gtml boost -",
        "gtml examples loans | gtml boost - --folds 5 --save model.json",
    )
    synonyms = ("test", "folds")

    target: Text = key("The column of labels, by name or position; by default the last.")
    ignore: Labels = key("Columns or globs that no rule may use; classify copies them through.")
    categorical: Labels = key("Columns or globs whose numbers are only names.")
    test: Annotated[
        float | Source | InlineTable | None,
        Kind(_test, {"type": ["number", "string", "array", "object"]}, "X|FILE", True, True),
    ] = key("A table to measure the error on, or a share of the rows to hold out.")
    folds: Annotated[int | None, number(lambda n: n > 1, _SEVERAL, whole=True)] = key(
        "In place of test: cross-validate on this many stratified folds."
    )
    algorithm: Annotated[str, choice(["real", "discrete", "majority"])] = key(
        "How rules vote: by confidence, by AdaBoost's alpha, or equally.", "real"
    )
    rounds: Annotated[int | None, COUNT] = key(
        f"The most to run: by default {DEFAULT_ROUNDS}, or under majority what epsilon needs."
    )
    edge: Annotated[float, number(lambda x: 0 < x <= 0.5, "above 0 and at most 1/2")] = key(
        "For majority: how far above 1/2 each rule's accuracy must be.", 0.1
    )
    epsilon: Annotated[float, _SHARE] = key("For majority: the training error to reach.", 0.01)
    depth: Annotated[int, COUNT] = key("Of the trees; 1 is a stump.", 1)
    hypotheses: NamedFormulas = key("In place of trees: named formulas over the columns.")
    bins: Annotated[int | Literal["all"] | None, number(lambda n: n > 1, _SEVERAL, "all", True)] = (
        key(f"The most for a column of numbers: all up to {EXACT_ROWS:,} rows, else {USUAL_BINS}.")
    )
    save: Annotated[Path | None, output_path(".json")] = key("Write the model to a .json file.")

    def mentioned_columns(self) -> list[str]:
        return [*super().mentioned_columns(), *(self.ignore or []), *(self.categorical or [])]

    def check_keys(self) -> None:
        if self.data is None:
            message = "there is no data; give a data file, or data in a spec or a flag"
            raise InputError(message, key=("data",))
        if self.hypotheses == {}:
            raise InputError("there are no hypotheses; name at least one", key=("hypotheses",))
        self.at_most_one_of("test", "folds")
        limits.BOOSTING_ROUNDS.enforce(self.rounds or 0, key=("rounds",))
        limits.TREE_DEPTH.enforce(self.depth, key=("depth",))
        super().check_keys()

    def unused_keys(self) -> dict[str, str]:
        unused = super().unused_keys() | {"row_labels": "for a table; list the column in ignore"}
        if self.algorithm != "majority":
            unused |= dict.fromkeys(["edge", "epsilon"], f"by the {self.algorithm} algorithm")
        if self.hypotheses:
            unused |= dict.fromkeys(["depth", "bins"], "with hypotheses")
        return unused
