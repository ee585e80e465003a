"""The experts' forecasts and the outcomes, row by row, as a spec's tables give them."""

import fnmatch
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from gtml_cli.errors import InputError, quoted, under
from gtml_cli.inputs.dates import is_date
from gtml_cli.inputs.functions import is_text
from gtml_cli.inputs.source import origin
from gtml_cli.inputs.tables import indexes
from gtml_cli.inputs.tables.columns import Columns, Values, gaps_in
from gtml_cli.inputs.tables.records import name_key
from gtml_cli.jobs.data import label_columns, label_note, load_columns
from gtml_cli.jobs.hypotheses import answers, parse_hypotheses
from gtml_cli.jobs.predict.outcomes import at_rows, find_target
from gtml_cli.specs.predict import PredictSpec


@dataclass
class Series:
    experts: dict[str, Values]
    outcomes: Values
    index: Sequence[str] | None
    error: Callable[[str, int], InputError]  # about a row
    target: str
    origin: str
    notes: list[str]
    # A second table that is joined on the index: its columns, its index and its outcomes.
    joined: tuple[Columns, str, Values] | None


def load_series(
    spec: PredictSpec, known_experts: Sequence[str] = (), known_as_text: bool = False
) -> tuple[Series, Columns]:
    """A state knows experts, whose columns may be absent, and may know that labels are text."""
    formulas = parse_hypotheses(spec.hypotheses)
    columns = load_columns(spec, also_named=[n for f in formulas.values() for n in f.names])
    notes = list(columns.table.notes)
    with under("index"):
        index = spec.index and columns.name_of(spec.index)
    target = find_target(spec, columns, index, notes)
    # A column named like the target holds outcomes, even when they are taken from another table.
    is_here = target.name in columns and (target.columns is columns or not target.name.isdigit())
    targets = [columns.name_of(target.name)] if is_here else []

    names = (
        [] if formulas else _expert_names(spec, columns, [*targets, index], known_experts, notes)
    )
    *forecasts, listed = _read(
        [*((columns, name) for name in names), (target.columns, target.name)], known_as_text
    )
    outcomes = at_rows(listed, target.rows)
    experts = dict(zip(names, forecasts, strict=True)) or answers(formulas, columns, targets)
    if spec.experts is None:
        known = set(map(name_key, known_experts))
        _refuse_non_experts(
            [name for name in names if name_key(name) not in known], outcomes, columns
        )
    return Series(
        experts,
        outcomes,
        columns.cells(index) if index else None,
        columns.error,
        target.name,
        origin(spec.data),
        notes,
        (target.columns, target.index, listed) if target.index else None,
    ), columns


def _read(wanted: list[tuple[Columns, str]], as_text: bool) -> list[Values]:
    """Beside labels that are text, a column of nothing but NA is labels too."""
    if as_text:
        return [columns.text(name) for columns, name in wanted]
    found = [columns[name] for columns, name in wanted]
    if not any(map(is_text, found)):
        return found
    pairs = zip(wanted, found, strict=True)
    return [
        table.text(name) if gaps_in(values).all() else values for (table, name), values in pairs
    ]


def _expert_names(
    spec: PredictSpec, columns: Columns, taken: list[Any], known: Sequence[str], notes: list[str]
) -> list[str]:
    with under("ignore"):
        ignored = columns.matching(spec.ignore or [])
    header = dict(zip(columns, columns.table.header or [], strict=False))
    spoken_for = [*taken, *ignored, *(spec.experts or []), *known]
    for name in label_columns(columns):
        # A counter that someone named may be meant as the index, so that one is refused instead.
        if name not in spoken_for and indexes.UNNAMED.fullmatch(header[name]):
            ignored.append(name)
            notes.append(label_note(columns, name))
    patterns = [
        pattern
        for pattern in spec.experts or ["*"]
        if pattern in columns
        or columns.glob(pattern)
        or not any(fnmatch.fnmatchcase(name_key(name), name_key(pattern)) for name in known)
    ]
    with under("experts"):
        for pattern in patterns:
            if pattern in columns and columns.name_of(pattern) in taken:
                raise InputError(f"{quoted(pattern)} is the target or the index; it is no expert")
        names = [name for name in columns.matching(patterns) if name not in [*taken, *ignored]]
    if not (names or known):
        raise InputError("no column is left to be an expert; check the data", key=("data",))
    return names


def _refuse_non_experts(names: list[str], outcomes: Values, columns: Columns) -> None:
    known = outcomes[~gaps_in(outcomes)]
    for name in names:
        values = columns[name]
        row = int(gaps_in(values).argmin())
        if is_text(values) and is_date(values[row]):
            found = "dates"
        elif is_text(values) and len(known) and not is_text(known):
            found = "text, where the target holds numbers"
        elif not is_text(values) and _is_counter(name, values, known):
            found = "a counter"
        else:
            continue
        cure = "name it as index or in ignore, or list the experts"
        raise columns.error(f"there is no expert but {found}; {cure}", row, name)


def _is_counter(name: str, values: Values, known: Values) -> bool:
    if indexes.is_serial(name, values) and indexes.counts(values, (0, 1)):
        return True
    if len(values) < indexes.LONG_COUNT or not indexes.rises(values):
        return False
    if is_text(known) or len(known) == 0:
        return len(known) > 0
    # A count from 0 or 1 is one even where it passes through the target's range.
    in_range = (values >= known.min()) & (values <= known.max())
    is_plain = in_range.sum() <= 2 or indexes.INDEX_NAME.fullmatch(name) is not None
    return not in_range.any() or (is_plain and indexes.counts(values, (0, 1)))
