"""The state file: plain JSON with a format number and a checksum."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from gtml_cli.errors import InputError
from gtml_cli.inputs.source import Source

FORMAT = 1
# A forecast or an outcome: a number, a label, or None for a gap.
Cell = float | str | None


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="strings")


class PendingRow(_Strict):
    index: str
    key: float
    forecasts: list[Cell]
    outcome: Cell


class Stored(_Strict):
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


def read_stored(path: Path) -> Stored | None:
    if not path.exists():
        return None
    try:
        content = json.loads(Source(str(path), path).read())
        if (number := content["format"]) > FORMAT:
            found = f"this state has format {number}, and this gtml reads format {FORMAT}"
            raise InputError(f"{found}; upgrade gtml", str(path))
        if number != FORMAT or content["checksum"] != _checksum(content["learner"]):
            raise damaged(path)
        return Stored.model_validate(content["learner"])
    except (ValueError, ValidationError, KeyError, TypeError, RecursionError) as error:
        raise damaged(path, getattr(error, "lineno", None)) from None


def stored_bytes(stored: Stored) -> bytes:
    learner = json.loads(stored.model_dump_json())
    content = {"format": FORMAT, "checksum": _checksum(learner), "learner": learner}
    return json.dumps(content, indent=1).encode() + b"\n"


def damaged(path: Path, line: int | None = None) -> InputError:
    cure = "restore it from a copy, or remove it and run all the rows again"
    return InputError(f"this state is damaged, or is not one; {cure}", str(path), line)


def _checksum(learner: Any) -> str:
    return hashlib.sha256(json.dumps(learner, sort_keys=True).encode()).hexdigest()
