from typing import Annotated, Any, Literal, NamedTuple

from gtml_cli import limits
from gtml_cli.engines.experts.catalog import RULE_KEYS
from gtml_cli.errors import InputError
from gtml_cli.specs import values
from gtml_cli.specs.base import key
from gtml_cli.specs.game import GameSpec
from gtml_cli.specs.values import Distribution, Kind, MatrixValue, Weights, choice, number

DEFAULT_ROUNDS = 1000
OPPONENTS = ("best-response", "minimax", "self", "uniform")


class Moves(NamedTuple):
    sequence: list[Weights]


def _opponent(value: Any) -> Weights | Moves:
    if isinstance(value, dict) and list(value) == ["sequence"]:
        return Moves(values.within("sequence", _moves, value["sequence"]))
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


class MwSpec(GameSpec):
    """Learn by multiplicative weights: a game or a stream of losses, and regret under its bound."""

    name = "mw"
    examples = (
        "gtml examples rps-biased | gtml mw -",
        "gtml examples blotto | gtml mw - --rule adahedge --rounds 1e4 --plot regret.png",
    )
    matrix_keys = ("losses", "payoffs", "stream")
    synonyms = ("beta", "eta")

    stream: MatrixValue = key("In place of a game: losses, a row a round and a column an action.")
    rounds: Annotated[int | None, number(lambda n: n > 0, "a whole number above 0", whole=True)] = (
        key(f"How many to play: by default {DEFAULT_ROUNDS}, or a stream's or sequence's length.")
    )
    rule: Annotated[str, choice(RULE_KEYS)] = key("How the weights are updated.", "hedge")
    beta: Annotated[
        float | Literal["auto"], number(lambda x: 0 < x < 1, "above 0 and below 1", "auto")
    ] = key("The factor for a loss of 1; auto tunes it to the rounds and the range.", "auto")
    eta: Annotated[float | Literal["auto"], number(lambda x: x > 0, "above 0", "auto")] = key(
        "The learning rate, in place of beta = exp(-eta).", "auto"
    )
    alpha: Annotated[float, number(lambda x: 0 <= x <= 1, "from 0 to 1")] = key(
        "The weight that fixed-share spreads evenly each round.", 0.01
    )
    opponent: Annotated[Weights | Moves, _OPPONENT] = key(
        "Who plays the columns: a name, a distribution, or {sequence: [...]}.", "best-response"
    )
    prior: Distribution = key("The first round's weights.", "uniform")

    def check_keys(self) -> None:
        super().check_keys()
        if self.beta != "auto" and self.eta != "auto":
            raise InputError("both beta and eta are given; keep one", key=("eta",))
        limits.ROUNDS.enforce(self.rounds or 0, key=("rounds",))

    def unused_keys(self) -> dict[str, str]:
        taken = RULE_KEYS[self.rule]
        reason = f"by the rule {self.rule}" + (f", which takes {', '.join(taken)}" if taken else "")
        unused = {name: reason for name in ("beta", "eta", "alpha", "prior") if name not in taken}
        if self.stream is not None:
            unused["opponent"] = "with a stream, which has the losses already"
            unused["rows"] = "with a stream, whose actions are its columns"
        return super().unused_keys() | unused
