"""A spec's training and test tables, as examples for the engine."""

import dataclasses
import re
from dataclasses import dataclass

import numpy as np

from gtml_cli import limits
from gtml_cli.engines.arrays import Floats, Indices
from gtml_cli.engines.boosting.bins import Examples
from gtml_cli.errors import InputError, quoted, under
from gtml_cli.inputs.functions import is_text
from gtml_cli.inputs.numbers import is_missing
from gtml_cli.inputs.tables.coded import Coded
from gtml_cli.inputs.tables.columns import Columns
from gtml_cli.inputs.tables.indexes import LONG_COUNT, counts
from gtml_cli.jobs.classifier.design import (
    Design,
    coded_answers,
    features_of,
    load_like,
    places_among,
    value_of,
)
from gtml_cli.jobs.data import label_columns, label_note, load_columns
from gtml_cli.jobs.hypotheses import parse_hypotheses
from gtml_cli.specs.boost import BoostSpec

# Numbers are classes if there are this few, and never if there are more than the second.
_FEW_CLASSES, _MANY_CLASSES = 10, 100


@dataclass
class Training:
    design: Design
    examples: Examples
    notes: list[str]
    names_classes: list[bool] | None = None  # of each hypothesis


def load_training(spec: BoostSpec) -> Training:
    used = [name for f in parse_hypotheses(spec.hypotheses).values() for name in sorted(f.names)]
    spelt = [spec.target or "-1", *(spec.ignore or []), *(spec.categorical or [])]
    columns = load_columns(spec, also_named=used, spelt=spelt)
    notes = list(columns.table.notes)
    with under("target"):
        target = columns.name_of(_named(columns, spec.target or str(len(columns))))
    ignored, categorical = (_listed(spec, key, columns) for key in ("ignore", "categorical"))
    if target in ignored:
        raise InputError(f"{quoted(target)} is the target; leave it out", key=("ignore",))
    meant = [target, *ignored, *categorical, *(columns.name_of(n) for n in used if n in columns)]
    row_labels = [name for name in label_columns(columns) if name not in meant]
    notes += [label_note(columns, name) for name in row_labels]
    ignored = row_labels + ignored
    classes, labels = _classes(columns, target, target in categorical)

    inputs = [name for name in columns if name != target and name not in ignored]
    if spec.hypotheses:
        named = {columns.name_of(name) for name in used if name in columns}
        inputs = [name for name in columns if name in named and name != target]
    elif not inputs:
        raise InputError("no column is left to learn from; check the delimiter", key=("data",))
    texts = [name for name in inputs if name in categorical or _is_text(columns, name, spec)]
    columns.read_as(inputs, texts)
    if len(inputs) > 1 and not spec.hypotheses:
        notes += _counter_notes(columns, [name for name in inputs if name not in texts])
    coded = coded_answers(spec.hypotheses or {}, columns, target)
    coded = coded or {name: columns.coded(name) for name in texts}
    names = list(spec.hypotheses or inputs)
    features = {n: sorted(filter(None, coded[n].labels)) if n in coded else None for n in names}
    names_classes = None
    if spec.hypotheses:
        names_classes = [_names_classes(name, coded[name], classes) for name in names]
        features |= {name: classes for name, does in zip(names, names_classes, strict=True) if does}
    design = Design(
        columns=columns.names,
        has_header=columns.table.header is not None,
        target=target,
        classes=classes,
        ignore=ignored,
        inputs=inputs,
        texts=texts,
        hypotheses=spec.hypotheses or {},
        features=features,
    )
    return Training(
        design, _examples(design, features_of(design, columns, notes), labels), notes, names_classes
    )


def load_test(spec: BoostSpec, training: Training) -> Examples:
    """A label that training never saw is -1, and so always a mistake."""
    design, notes = training.design, training.notes
    columns = load_like(design, spec, "test", notes)
    if design.target not in columns:
        message = f"this table has no target column {quoted(design.target)}; add the labels"
        raise InputError(message, columns.table.file, key=("test",))
    coded = _target_cells(columns, design.target)
    places = places_among(coded.labels, design.classes)
    unknown = [label for label, place in zip(coded.labels, places, strict=True) if place < 0]
    if len(unknown) == len(places):
        found = f"no label is one of training's: {_some(unknown)} against {_some(design.classes)}"
        raise columns.error(f"{found}; spell them alike", 0, design.target)
    if unknown:
        notes.append(f"Test labels that training never saw count as mistakes: {_some(unknown)}.")
    return _examples(design, features_of(design, columns, notes), places[coded.codes])


def seen_in(training: Training, rows: Indices) -> Training:
    """With only the categories of these rows; in the others, the rest become gaps."""
    design, columns = training.design, list(training.examples.columns)
    features = dict(design.features)
    for place, (name, categories) in enumerate(design.features.items()):
        if categories and not design.hypotheses:
            codes = np.fmin(columns[place], len(categories)).astype(np.intp)
            is_seen = np.bincount(codes[rows], minlength=len(categories) + 1) > 0
            is_seen[-1] = False
            features[name] = [categories[code] for code in np.flatnonzero(is_seen)]
            columns[place] = np.where(is_seen, np.cumsum(is_seen) - 1, np.nan)[codes]
    design = design.model_copy(update={"features": features})
    return dataclasses.replace(
        training, design=design, examples=training.examples._replace(columns=columns)
    )


def _counter_notes(columns: Columns, names: list[str]) -> list[str]:
    """Its name leaves open whether such a column is data, and sorted labels make it look useful."""
    return [
        f"Column {quoted(name)} counts the rows and was learned from; "
        "list it in ignore if it is not data."
        for name in names
        if columns.table.height >= LONG_COUNT and counts(columns[name], (0, 1))
    ]


def _examples(design: Design, features: list[Floats], labels: Indices) -> Examples:
    categorical = [categories is not None for categories in design.features.values()]
    return Examples(features, categorical, labels, len(design.classes))


def _named(columns: Columns, name: str) -> str:
    """A position stands for a name, unless it is one."""
    if name not in columns and name.isdecimal() and len(name) < 10:
        if not 1 <= int(name) <= len(columns):
            raise InputError(f"there is no column {name}; count from 1 to {len(columns):,}")
        return columns.names[int(name) - 1]
    return name


def _listed(spec: BoostSpec, key: str, columns: Columns) -> list[str]:
    with under(key):
        found = set(columns.matching(_named(columns, name) for name in getattr(spec, key) or []))
    return [name for name in columns if name in found]


def _is_text(columns: Columns, name: str, spec: BoostSpec) -> bool:
    try:
        values = columns[name]
    except InputError as error:
        error.message += ", or list the column in categorical" * ("not a number" in error.message)
        raise
    # An empty column may hold anything later on.
    return is_text(values) or (not spec.hypotheses and bool(np.isnan(values).all()))


def _target_cells(columns: Columns, target: str) -> Coded:
    coded = columns.coded(target)
    gaps = [label for label in coded.labels if is_missing(label)]
    if any(isinstance(value_of(label), str) for label in coded.labels if label not in gaps):
        gaps = [label for label in gaps if not label]
    if gaps:
        problem = "the label is missing; fill it in, or remove the row"
        raise columns.error(problem, coded.index(gaps[0]), target)
    return coded


def _classes(columns: Columns, target: str, is_stated: bool) -> tuple[list[str], Indices]:
    coded, height = _target_cells(columns, target), columns.table.height
    count, where = len(coded.labels), (columns.table.file, None, ("target",))
    if count == 1:
        found = f"the target {quoted(target)} has one class only, {quoted(coded.labels[0])}"
        raise InputError(f"{found}; add rows of another, or name another target", *where)
    sample = [value_of(label) for label in coded.labels[: limits.CLASSES.most]]
    numbers = [value for value in sample if isinstance(value, float)]
    is_numeric = len(numbers) == len(sample)
    if is_numeric and not is_stated and _looks_continuous(numbers, count, height):
        found = (
            f"the target {quoted(target)} looks continuous: {count:,} numbers in {height:,} rows"
        )
        cure = "name a column of classes as target, or list this one in categorical"
        raise InputError(f"{found}; {cure}", *where)
    limits.CLASSES.enforce(count, *where)
    limits.MATRIX_CELLS.enforce(count * height, *where)
    if is_numeric and not is_stated:
        _refuse_respelt(columns, target, coded, numbers)
    classes = sorted(coded.labels, key=lambda label: (value_of(label) if is_numeric else 0, label))
    return classes, places_among(coded.labels, classes)[coded.codes]


def _refuse_respelt(columns: Columns, target: str, coded: Coded, numbers: list[float]) -> None:
    """1 and 1.0 are one class in joined files, but 1.1 and 1.10 may be two. 007 is a code."""
    spellings: dict[float, str] = {}
    for label, number in zip(coded.labels, numbers, strict=True):
        if not re.match(r"0\d", label) and (first := spellings.setdefault(number, label)) != label:
            cure = "spell them alike, or list this column in categorical to keep them apart"
            problem = f"{quoted(label)} and {quoted(first)} have one value; {cure}"
            raise columns.error(problem, coded.index(label), target)


def _looks_continuous(numbers: list[float], count: int, height: int) -> bool:
    if all(number.is_integer() for number in numbers):
        return count > _MANY_CLASSES or count > max(_FEW_CLASSES, height / 5)
    return count > _FEW_CLASSES or count > max(2, height / 2)


def _names_classes(name: str, answers: Coded, classes: list[str]) -> bool:
    given = [label for label in answers.labels if label]
    if (places_among(given, classes) >= 0).all():
        return True
    if set(given) <= {"0", "1"}:
        return False
    stray = given[int(places_among(given, classes).argmin())]
    found = f"{quoted(name)} gives {quoted(stray)}, which is not a class"
    cure = f"make it true or false, or one of {_some(classes)}"
    raise InputError(f"{found}; {cure}", key=("hypotheses", name))


def _some(labels: list[str]) -> str:
    return ", ".join(map(quoted, labels[:4])) + f" and {len(labels) - 4:,} more" * (len(labels) > 4)
