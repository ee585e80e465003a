from pathlib import Path
from typing import Annotated

from gtml_cli.engines.forecasting.catalog import FORECAST_RULE_KEYS, LOSS_KINDS
from gtml_cli.errors import InputError
from gtml_cli.specs.base import key
from gtml_cli.specs.data import DataSpec, TableValue
from gtml_cli.specs.learning import LearningSpec
from gtml_cli.specs.values import (
    COUNT,
    Labels,
    NamedFormulas,
    Switch,
    Text,
    choice,
    number,
    output_path,
)


class PredictSpec(LearningSpec, DataSpec):
    """Combine experts' forecasts: row by row, with regret under its bound."""

    name = "predict"
    examples = (
        "gtml examples spam | gtml predict -",
        "gtml examples sales | gtml predict - --state state.json --predictions forecasts.csv",
    )
    rewrites = "state"

    experts: Labels = key("Columns or globs; by default all but target, index and ignore.")
    hypotheses: NamedFormulas = key("In place of experts: named formulas over the columns.")
    index: Text = key("The column that names the rows.")
    ignore: Labels = key("Columns or globs that are not experts.")
    outcomes: TableValue = key("A second table with the target, joined on index or by position.")
    loss: Annotated[str | None, choice(LOSS_KINDS)] = key(
        "By default zero-one for labels and square for numbers."
    )
    quantile: Annotated[float, number(lambda x: 0 < x < 1, "above 0 and below 1")] = key(
        "The quantile that the pinball loss aims at.", 0.5
    )
    rule: Annotated[str | None, choice(FORECAST_RULE_KEYS)] = key(
        "By default adahedge; for labels with no state hedge, and for log and brier aggregating."
    )
    gradient: Switch = key("Compete with every fixed mix of experts; on by default for numbers.")
    passes: Annotated[int, COUNT] = key("How many times to go through the data.", 1)
    predictions: Annotated[Path | None, output_path(".csv")] = key(
        "Write each row's index and prediction to a .csv file."
    )
    state: Annotated[Path | None, output_path()] = key(
        "A file that carries the learner from run to run; it needs index."
    )
    dates: Annotated[str | None, choice(["dmy", "mdy"])] = key(
        "The order of day and month, where the index leaves it open."
    )

    def mentioned_columns(self) -> list[str]:
        named = [*super().mentioned_columns(), *(self.experts or []), *(self.ignore or [])]
        return [*named, self.index] if self.index else named

    def check_keys(self) -> None:
        if self.data is None:
            message = "there is no data; give a data file, or data in a spec or a flag"
            raise InputError(message, key=("data",))
        self.at_most_one_of("experts", "hypotheses")
        if self.state and self.index is None:
            message = "a state needs index, a column of increasing numbers or dates; name it"
            raise InputError(message, key=("state",))
        super().check_keys()

    def unused_keys(self) -> dict[str, str]:
        unused = super().unused_keys() | {"row_labels": "for a table; name the column as index"}
        if self.hypotheses:
            unused["ignore"] = "with hypotheses, which name their own columns"
        if self.state:
            unused["passes"] = "with a state, which learns each row once"
        return unused
