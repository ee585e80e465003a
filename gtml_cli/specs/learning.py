"""The keys that tune a rule."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

from gtml_cli.errors import InputError
from gtml_cli.specs.base import Spec, key
from gtml_cli.specs.values import Distribution, number

TUNING_KEYS = ("beta", "eta", "alpha", "prior")


class LearningSpec(Spec):
    synonyms = ("beta", "eta")

    beta: Annotated[
        float | Literal["auto"], number(lambda x: 0 < x < 1, "above 0 and below 1", "auto")
    ] = key("The factor for a loss of 1; auto tunes it to the rounds and the range.", "auto")
    eta: Annotated[float | Literal["auto"], number(lambda x: x > 0, "above 0", "auto")] = key(
        "The learning rate, in place of beta = exp(-eta).", "auto"
    )
    alpha: Annotated[float, number(lambda x: 0 <= x <= 1, "from 0 to 1")] = key(
        "The weight that fixed-share spreads evenly each round.", 0.01
    )
    prior: Distribution = key("The first round's weights.", "uniform")

    @property
    def stated_rate(self) -> float | None:
        if self.beta != "auto":
            return -math.log(self.beta)
        return None if self.eta == "auto" else self.eta

    def rates(self, eta: float | None, taken: Sequence[str]) -> dict[str, float | None]:
        """`beta` and `eta` such that stating either one repeats the run; None for one not taken."""
        if eta is None or "beta" not in taken:
            return {"beta": None, "eta": eta if "eta" in taken else None}
        beta = math.exp(-eta) if self.beta == "auto" else self.beta
        return {"beta": beta if 0 < beta < 1 else None, "eta": eta}

    def check_keys(self) -> None:
        super().check_keys()
        if self.beta != "auto" and self.eta != "auto":
            raise InputError("both beta and eta are given; keep one", key=("eta",))


def untaken_keys(rule: str, taken: Sequence[str]) -> dict[str, str]:
    reason = f"by the rule {rule}" + (f", which takes {', '.join(taken)}" if taken else "")
    return {name: reason for name in TUNING_KEYS if name not in taken}
