"""What a state file holds."""

from typing import Any

from gtml_cli.jobs.stored import StoredKind, Strict

FORMAT = 1
# A forecast or an outcome: a number, a label, or None for a gap.
Cell = float | str | None


class PendingRow(Strict):
    index: str
    key: float
    forecasts: list[Cell]
    outcome: Cell


class Stored(Strict):
    """The learner as it was before the first row with no outcome, and the rows from there on."""

    settings: dict[str, Any]
    experts: list[str]
    prior: list[float]
    index_kind: str | None
    last_key: float | None
    unit: float | None
    extremes: list[float]
    has_grown: bool
    # "text", "numbers", or "guessed" where only 0s and 1s made the loss zero-one.
    values: str
    # The fields of the rule's state, and of the totals.
    rule: dict[str, float | list[float] | list[list[float]]]
    totals: dict[str, float | list[float]]
    pending: list[PendingRow]


STATE = StoredKind("state", FORMAT, "learner", Stored, "remove it and run all the rows again")
