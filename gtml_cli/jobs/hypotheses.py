"""A spec's named formulas, answered for each row of a table."""

from collections import ChainMap
from collections.abc import Mapping, Sequence

import numpy as np

from gtml_cli.errors import InputError, counted, quoted, under
from gtml_cli.inputs.formulas import Formula
from gtml_cli.inputs.functions import is_text
from gtml_cli.inputs.tables.columns import Columns, Values, gaps_in


def parse_hypotheses(texts: Mapping[str, str] | None) -> dict[str, Formula]:
    formulas = {}
    for name, text in (texts or {}).items():
        with under("hypotheses", name):
            formulas[name] = Formula(text)
    return formulas


def answers(
    formulas: Mapping[str, Formula], columns: Columns, targets: Sequence[str] = ()
) -> dict[str, Values]:
    """A formula may use the columns, but not the `targets`, and the formulas before it."""
    found: dict[str, Values] = {}
    scope = ChainMap[str, Values](found, columns)  # type: ignore[arg-type]
    for name, formula in formulas.items():
        with under("hypotheses", name):
            for used in formula.names - found.keys():
                if used in columns and columns.name_of(used) in targets:
                    raise InputError(f"{name} looks at the target {quoted(used)}; leave that out")
            values = np.broadcast_to(formula.column(scope), columns.table.height)
        if not is_text(values):
            # A gap in its input puts a hypothesis to sleep; any other non-number is a slip.
            undefined = ~np.isfinite(values)
            for used in filter(scope.__contains__, formula.names):
                undefined &= ~(gaps_in(scope[used]) & np.isnan(values))
            if undefined.any():
                rows = counted(int(undefined.sum()), "row")
                problem = (
                    f"{quoted(name)} has no finite value here ({rows} in all); guard it with if"
                )
                raise columns.error(problem, int(undefined.argmax()))
        found[name] = values
    return found
