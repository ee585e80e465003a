from typing import Annotated

from gtml_cli.specs.base import key
from gtml_cli.specs.game import GameSpec
from gtml_cli.specs.values import Switch, choice, number

EXACT_UNASKED = 50


class SolveSpec(GameSpec):
    """Solve a zero-sum game: its value, between proven bounds, and optimal strategies."""

    name = "solve"
    examples = ("gtml examples rps | gtml solve -", "gtml solve --losses '[[4, 1], [1, 2]]' --json")

    method: Annotated[str, choice(["auto", "lp", "mw"])] = key(
        "Linear programming, which auto picks, or multiplicative weights.", "auto"
    )
    tolerance: Annotated[float | None, number(lambda x: 1e-15 <= x <= 1, "between 1e-15 and 1")] = (
        key("The duality gap allowed, as a share of the matrix's range: 1e-9, or 0.01 under mw.")
    )
    exact: Switch = key(
        f"Give fractions and uniqueness; by default up to {EXACT_UNASKED} strategies a side."
    )

    def unused_keys(self) -> dict[str, str]:
        if self.method != "mw":
            return super().unused_keys() | {"trace": "by linear programming, which has no rounds"}
        return super().unused_keys() | ({"exact": "by method mw"} if self.exact else {})
