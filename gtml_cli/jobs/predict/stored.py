"""What a state file holds."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from gtml_cli.errors import InputError
from gtml_cli.jobs.stored import StoredKind, Strict
from gtml_cli.specs.predict import PredictSpec

FORMAT = 1
# A forecast or an outcome: a number, a label, or None for a gap.
Cell = FiniteFloat | str | None
# "guessed" where only 0s and 1s made the loss zero-one.
KindOfValues = Literal["text", "numbers", "guessed"]
# The settings that a run takes from its state.
TAKEN_OVER = ("loss", "rule", "gradient", "quantile", "beta", "eta", "alpha", "seed")


class PendingRow(Strict):
    index: str
    key: FiniteFloat
    forecasts: list[Cell]
    outcome: Cell


class Stored(Strict):
    """The learner as it was before the first row with no outcome, and the rows from there on."""

    settings: dict[str, Any]
    experts: list[str]
    prior: list[Annotated[float, Field(ge=0, le=1.01)]]
    index_kind: str | None
    last_key: FiniteFloat | None
    unit: Annotated[FiniteFloat, Field(gt=0)] | None
    extremes: list[FiniteFloat]
    has_grown: bool
    values: KindOfValues
    # The fields of the rule's state, and of the totals.
    rule: dict[str, float | list[float] | list[list[float]]]
    totals: dict[str, float | list[float]]
    pending: list[PendingRow]

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [*TAKEN_OVER, *["hypotheses"] * (self.settings["hypotheses"] is not None)]
        is_sound = (
            all(_fits_a_spec(name, self.settings[name]) for name in names)
            and len(set(self.experts)) == len(self.experts) == len(self.prior)
            and any(self.prior)
        )
        if not is_sound:
            raise ValueError
        return self


def _fits_a_spec(name: str, value: Any) -> bool:
    try:
        return bool(PredictSpec.kind_of(name).parse(value) == value)
    except InputError:
        return False


STATE = StoredKind("state", FORMAT, "learner", Stored, "remove it and run all the rows again")
