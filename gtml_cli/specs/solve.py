from typing import Annotated

from gtml_cli.errors import InputError, counted
from gtml_cli.specs.base import key
from gtml_cli.specs.data import TableValue
from gtml_cli.specs.game import GameSpec
from gtml_cli.specs.values import Labels, MatrixValue, Switch, Text, choice, number

EXACT_UNASKED = 50
GENERAL_SUM_UNUSED = dict.fromkeys(
    ("method", "tolerance", "select", "trace"),
    "by a general-sum game, whose equilibria are all listed exactly",
)
_LOG_KEYS = ("players", "winner", "unmet")


class SolveSpec(GameSpec):
    """Solve a game: its value and optimal strategies, every equilibrium, or a ranking."""

    name = "solve"
    examples = (
        "gtml examples rps | gtml solve -",
        "gtml solve --losses '[[4, 1], [1, 2]]' --json",
        "gtml solve --payoffs '[[3,0],[5,1]]' --column-payoffs '[[3,5],[0,1]]'",
        "gtml solve --matches votes.csv --players left,right --unmet elo",
    )
    matrix_keys = ("losses", "payoffs", "matches")

    method: Annotated[str, choice(["auto", "lp", "mw"])] = key(
        "Linear programming, which auto picks, or multiplicative weights.", "auto"
    )
    tolerance: Annotated[float | None, number(lambda x: 1e-15 <= x <= 1, "between 1e-15 and 1")] = (
        key("The duality gap allowed, as a share of the matrix's range: 1e-9, or 0.01 under mw.")
    )
    exact: Switch = key(
        f"Give fractions and uniqueness; by default up to {EXACT_UNASKED} strategies a side."
    )
    select: Annotated[str | None, choice(["max-entropy"])] = key(
        "Which of many optima to give; it adds ratings."
    )
    column_payoffs: MatrixValue = key(
        "The column player's gains, laid out as payoffs is; every equilibrium is then listed."
    )
    matches: TableValue = key("In place of a matrix: a table of head-to-head results to rank.")
    players: Labels = key("The two columns of matches that name the players.")
    winner: Text = key("The column of matches that says who won; by default winner.")
    unmet: Annotated[str | None, choice(["tie", "elo"])] = key(
        "What stands for the result of two players that never met."
    )

    @property
    def selects(self) -> bool:
        return bool(self.given(["select", "matches"]))

    def check_keys(self) -> None:
        super().check_keys()
        if self.players is not None and len(self.players) != 2:
            message = f"players has {counted(len(self.players), 'name')}; name two columns"
            raise InputError(f"{message}, as in left,right", key=("players",))
        if self.column_payoffs is not None and self.losses is not None:
            message = "column_payoffs goes with payoffs; negate the losses and give them as payoffs"
            raise InputError(message, key=("column_payoffs",))

    def unused_keys(self) -> dict[str, str]:
        unused = super().unused_keys()
        if isinstance(self.column_payoffs, list):
            unused.pop("parameters", None)
        if self.matches is not None:
            reason = "with matches, which make their own game and solve it by max-entropy"
            unused |= dict.fromkeys(("rows", "columns", "parameters", "column_payoffs"), reason)
            unused |= {"row_labels": reason} | ({"method": reason} if self.method == "mw" else {})
        else:
            unused |= dict.fromkeys(_LOG_KEYS, "unless a log of results is given as matches")
        if self.column_payoffs is not None:
            return unused | GENERAL_SUM_UNUSED
        if self.method != "mw":
            return unused | {"trace": "by linear programming, which has no rounds"}
        return (
            unused | {"select": "by method mw"} | ({"exact": "by method mw"} if self.exact else {})
        )
