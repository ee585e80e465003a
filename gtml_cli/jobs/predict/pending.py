"""The rows that a state holds back, from the first whose outcome is not yet known."""

import dataclasses

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.errors import InputError, quoted
from gtml_cli.inputs.functions import is_text
from gtml_cli.inputs.tables.columns import Values, as_labels, gaps_in
from gtml_cli.jobs.predict.index import index_keys
from gtml_cli.jobs.predict.outcomes import at_rows
from gtml_cli.jobs.predict.series import Series
from gtml_cli.jobs.predict.stored import Cell, PendingRow, Stored


def pending_rows(series: Series, keys: Floats, first: int) -> list[PendingRow]:
    assert series.index is not None
    columns = [_cells(values[first:]) for values in (series.outcomes, *series.experts.values())]
    rows = zip(series.index[first:], keys[first:].tolist(), *columns, strict=True)
    return [
        PendingRow(index=index, key=key, outcome=outcome, forecasts=forecasts)
        for index, key, outcome, *forecasts in rows
    ]


def with_pending(stored: Stored, series: Series, keys: Floats) -> tuple[Series, Floats]:
    """The state's rows and the new ones in order, with the state's experts first.

    A new row replaces a held one, but never its outcome with a gap, nor all its forecasts.
    """
    assert series.index is not None
    held, height = stored.pending, len(keys)
    new_rows = np.flatnonzero(keys > (-np.inf if stored.last_key is None else stored.last_key))
    new_places = dict(zip(keys[new_rows].tolist(), new_rows.tolist(), strict=True))
    held_places = {row.key: height + place for place, row in enumerate(held)}
    merged_keys = sorted(new_places | held_places)
    # Places in the new rows followed by the held ones; the two agree where only one has the row.
    newer = np.array([new_places.get(key, held_places.get(key)) for key in merged_keys], np.intp)
    older = np.array([held_places.get(key, new_places.get(key)) for key in merged_keys], np.intp)

    outcomes = _joined(series.outcomes, [row.outcome for row in held])
    experts = {}
    for place, name in enumerate(dict.fromkeys([*stored.experts, *series.experts])):
        cells = [row.forecasts[place] if place < len(row.forecasts) else None for row in held]
        experts[name] = _joined(series.experts.get(name, np.full(height, np.nan)), cells)
    all_asleep = np.all([gaps_in(values[newer]) for values in experts.values()], axis=0)
    forecast_rows = np.where(all_asleep, older, newer)
    index = [*series.index, *(row.index for row in held)]

    def error(problem: str, row: int) -> InputError:
        if newer[row] < height:
            return series.error(problem, int(newer[row]))
        return InputError(
            f"in the state's row {quoted(index[newer[row]])}, {problem}", key=("state",)
        )

    merged = dataclasses.replace(
        series,
        experts={name: values[forecast_rows] for name, values in experts.items()},
        outcomes=outcomes[np.where(gaps_in(outcomes[newer]), older, newer)],
        index=[index[place] for place in newer],
        error=error,
    )
    return merged, np.array(merged_keys)


def with_late_outcomes(series: Series, keys: Floats, date_order: str | None) -> Series:
    """A second table may have outcomes for rows that only the state holds."""
    if series.joined is None:
        return series
    table, index, listed = series.joined
    rows = {key: row for row, key in enumerate(index_keys(table, index, date_order)[0].tolist())}
    late, outcomes = at_rows(listed, [rows.get(key, -1) for key in keys.tolist()]), series.outcomes
    if is_text(late) or is_text(outcomes):
        late, outcomes = as_labels(late), as_labels(outcomes)
    return dataclasses.replace(series, outcomes=np.where(gaps_in(late), outcomes, late))


def _cells(values: Values) -> list[Cell]:
    return [
        None if gap else cell for cell, gap in zip(values.tolist(), gaps_in(values), strict=True)
    ]


def _joined(values: Values, cells: list[Cell]) -> Values:
    if any(isinstance(cell, str) for cell in cells):
        return np.append(as_labels(values), np.array([cell or "" for cell in cells], dtype=object))
    numbers = np.array(cells, dtype=np.float64)
    return np.append(values, as_labels(numbers) if is_text(values) else numbers)
