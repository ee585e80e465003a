"""How a model reads a table: which columns it wants, and as what."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.errors import InputError, counted, quoted
from gtml_cli.inputs.numbers import exact_number, is_number
from gtml_cli.inputs.tables.coded import Coded
from gtml_cli.inputs.tables.columns import Columns, as_labels
from gtml_cli.jobs.data import load_columns
from gtml_cli.jobs.hypotheses import answers, parse_hypotheses
from gtml_cli.jobs.stored import Strict
from gtml_cli.specs.reading import ReadingSpec


class Design(Strict):
    # The training table's columns, in order. Without a header they are "1", "2" and so on.
    columns: list[str]
    has_header: bool
    target: str
    classes: list[str]
    ignore: list[str]
    # The columns that are read, and which of them hold text.
    inputs: list[str]
    texts: list[str]
    hypotheses: dict[str, str]
    # What the rules ask about, with the categories of each: the inputs, or else the hypotheses.
    features: dict[str, list[str] | None]


def load_like(design: Design, spec: ReadingSpec, key: str, notes: list[str]) -> Columns:
    """A further table, with the training table's names on its columns."""
    cells = [label for labels in design.features.values() for label in (labels or [])[:1000]]
    spelt = [design.target, *design.ignore, *design.texts]
    if not design.has_header:  # with the target left out, later columns are one place earlier
        spelt += [str(int(name) - 1) for name in spelt if int(name) > int(design.target)]
    columns = load_columns(spec, key, design.columns, [*design.classes, *cells], spelt)
    notes += columns.table.notes
    if columns.table.header is None or not (design.has_header or "1" in columns):
        columns = Columns(dataclasses.replace(columns.table, header=_by_position(design, columns)))
    if absent := [name for name in design.inputs if name not in columns]:
        which = f"no column {quoted(absent[0])}"
        which += f" nor {counted(len(absent) - 1, 'other')}" * (len(absent) > 1)
        message = f"this table has {which} that the training table had; add it, even if empty"
        raise InputError(message, columns.table.file, key=(key,))
    return columns


def features_of(design: Design, columns: Columns, notes: list[str]) -> list[Floats]:
    """As the engine takes them. A category that training never saw is a gap."""
    columns.read_as(design.inputs, design.texts)
    found = coded_answers(design.hypotheses, columns)
    features, unseen = [], {}
    for name, categories in design.features.items():
        if categories is None:
            features.append(columns[name])
            continue
        coded = found[name] if found else columns.coded(name)
        places = places_among(coded.labels, categories)
        features.append(np.where(places < 0, np.nan, places)[coded.codes])
        if new := [
            label for label, place in zip(coded.labels, places, strict=True) if label and place < 0
        ]:
            unseen[name] = new
    if unseen:
        (name, labels), *others = unseen.items()
        count = sum(map(len, unseen.values()))
        which = f"{quoted(labels[0])} in {quoted(name)}"
        which += f" and {count - 1:,} more, in {counted(len(others) + 1, 'column')}" * (count > 1)
        notes.append(f"Categories that training never saw count as missing: {which}.")
    return features


def coded_answers(
    hypotheses: dict[str, str], columns: Columns, target: str = ""
) -> dict[str, Coded]:
    found = answers(parse_hypotheses(hypotheses), columns, [target])
    return {name: Coded.of(as_labels(values).tolist()) for name, values in found.items()}


def places_among(labels: Sequence[str], known: Sequence[str]) -> Indices:
    """-1 for an unknown label. Failing its own spelling, 1.0 or True is matched with 1."""
    by_text = {label: place for place, label in enumerate(known)}
    by_value = {}
    if any(label and label not in by_text for label in labels):
        by_value = {value_of(label): place for label, place in by_text.items()}
    places = (by_text[x] if x in by_text else by_value.get(value_of(x), -1) for x in labels)
    return np.fromiter(places, np.intp, len(labels))


def value_of(label: str) -> float | str:
    """The number that a label spells, if it is one."""
    if label.lower() in ("true", "false"):
        return float(label.lower() == "true")
    try:
        return float(exact_number(label)) if is_number(label) else label
    except InputError:
        return label


def _by_position(design: Design, columns: Columns) -> list[str]:
    if len(columns) == len(design.columns):
        return design.columns
    if len(columns) == len(design.columns) - 1:
        return [name for name in design.columns if name != design.target]
    found = f"this table has {counted(len(columns), 'column')} and no names to match them by"
    cure = f"give the training table's {len(design.columns):,}, with or without the target"
    raise InputError(f"{found}; {cure}", columns.table.file, columns.table.record(0).line)
