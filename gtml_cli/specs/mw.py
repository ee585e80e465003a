from typing import Annotated, Any, NamedTuple

from gtml_cli import limits
from gtml_cli.engines.experts.catalog import RULE_KEYS
from gtml_cli.errors import InputError
from gtml_cli.specs import values
from gtml_cli.specs.base import key
from gtml_cli.specs.game import GameSpec
from gtml_cli.specs.learning import LearningSpec, untaken_keys
from gtml_cli.specs.values import COUNT, Kind, MatrixValue, Weights, choice

DEFAULT_ROUNDS = 1000
OPPONENTS = ("best-response", "minimax", "self", "uniform")


class Moves(NamedTuple):
    sequence: list[Weights]


def _opponent(value: Any) -> Weights | Moves:
    if isinstance(value, dict) and list(map(str.lower, value)) == ["sequence"]:
        return Moves(*values.entries(value, _moves).values())
    return values.weights(value)


def _moves(value: Any) -> list[Weights]:
    if not value:
        raise InputError("the sequence is empty; list at least one move")
    return values.items(value, lambda move: move if isinstance(move, str) else values.weights(move))


_SEQUENCE_SCHEMA = {"type": ["array", "string"], "items": values.WEIGHTS_SCHEMA}
_OPPONENT = Kind(
    _opponent,
    values.WEIGHTS_SCHEMA
    | {"properties": {"sequence": _SEQUENCE_SCHEMA}, "examples": [*OPPONENTS]},
    "NAME|P,Q,...",
    nested=True,
    choices=OPPONENTS,
)


class MwSpec(LearningSpec, GameSpec):
    """Learn by multiplicative weights: a game or a stream of losses, and regret under its bound."""

    name = "mw"
    examples = (
        "gtml examples rps-biased | gtml mw -",
        "gtml examples blotto | gtml mw - --rule adahedge --rounds 1e4 --plot regret.png",
    )
    matrix_keys = ("losses", "payoffs", "stream")

    stream: MatrixValue = key("In place of a game: losses, a row a round and a column an action.")
    rounds: Annotated[int | None, COUNT] = key(
        f"How many to play: by default {DEFAULT_ROUNDS}, or a stream's or sequence's length."
    )
    rule: Annotated[str, choice(RULE_KEYS)] = key("How the weights are updated.", "hedge")
    opponent: Annotated[Weights | Moves, _OPPONENT] = key(
        "Who plays the columns: a name, a distribution, or {sequence: [...]}.", "best-response"
    )

    def check_keys(self) -> None:
        super().check_keys()
        limits.ROUNDS.enforce(self.rounds or 0, key=("rounds",))

    def unused_keys(self) -> dict[str, str]:
        unused = untaken_keys(self.rule, RULE_KEYS[self.rule])
        if self.stream is not None:
            unused["opponent"] = "with a stream, which has the losses already"
            unused["rows"] = "with a stream, whose actions are its columns"
        return super().unused_keys() | unused
