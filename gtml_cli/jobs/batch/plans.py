"""From files and folders to runs: a plan for each document, and a run for each swept point."""

import json
import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gtml_cli import limits
from gtml_cli.errors import InputError, quoted
from gtml_cli.inputs.documents import Document
from gtml_cli.inputs.source import Source
from gtml_cli.specs import SPECS
from gtml_cli.specs.assembly import SPEC_SUFFIXES, spec_documents
from gtml_cli.specs.axes import Axis, SweptAssembly
from gtml_cli.specs.sweep import typed
from gtml_cli.specs.values import keyword


class Changes(NamedTuple):
    """What the command line does to every spec."""

    assignments: Sequence[str]
    flags: dict[str, Any]
    axes: Sequence[Axis]


@dataclass
class Plan:
    """One document. If it cannot be read, it is a single run that has an error."""

    source: Source
    assembly: SweptAssembly | InputError
    axes: Sequence[Axis] = field(default_factory=list)
    title: str = ""
    number: int | None = None  # among the documents of its file, if there are several
    namesakes: int = 0  # earlier documents of its file that have its title

    @property
    def size(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes)

    @property
    def label(self) -> str:
        return self.source.name + (f" #{self.number}" if self.number else "")

    def runs(self) -> Iterator[Run]:
        """The last key changes fastest. itertools.product would hold every range in memory."""
        for place in range(self.size):
            point = []
            for axis in reversed(self.axes):
                place, index = divmod(place, len(axis.values))
                point.append(axis.values[index])
            yield Run(self, point[::-1])


class Run(NamedTuple):
    plan: Plan
    point: list[Any]  # a value for each axis

    @property
    def texts(self) -> dict[str, str]:
        return {
            axis.key: value
            if isinstance(value, str)
            else json.dumps(typed(value), ensure_ascii=False)
            for axis, value in zip(self.plan.axes, self.point, strict=True)
        }

    @property
    def sweep(self) -> dict[str, Any]:
        return {axis.key: typed(x) for axis, x in zip(self.plan.axes, self.point, strict=True)}

    @property
    def setting(self) -> str:
        return ", ".join(f"{key}={text}" for key, text in self.texts.items())

    @property
    def label(self) -> str:
        return f"{self.plan.label} ({self.setting})" if self.point else self.plan.label

    def assembly(self) -> SweptAssembly:
        if isinstance(base := self.plan.assembly, InputError):
            raise base
        return base.at_point(self.plan.axes, self.point, self.texts)


def read_plans(names: Sequence[str], changes: Changes, out: Path | None) -> list[Plan]:
    limits.BATCH_RUNS.enforce(math.prod(len(axis.values) for axis in changes.axes))
    plans = []
    for name in names:
        given = Source.named(name, Path())
        is_folder = given.path is not None and os.path.isdir(given.path)
        sources = list(_specs_in(given.name, out)) if is_folder else [given]
        if not sources:
            problem = "this folder has no .yaml, .yml or .json spec; check the path"
            plans.append(Plan(given, InputError(problem, given.name)))
        for source in sources:
            plans += _plans_of(source, changes)
    limits.BATCH_RUNS.enforce(sum(plan.size for plan in plans))
    return plans


def _specs_in(folder: str, out: Path | None) -> Iterator[Source]:
    """By name, subfolders too. Hidden files, and those that gtml wrote, are no specs."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield Source(folder, Path(folder))  # reading it says why
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        path = Path(entry.path)
        if entry.is_dir(follow_symlinks=False):
            if out is None or os.path.realpath(path) != os.path.realpath(out):
                yield from _specs_in(entry.path, out)
        elif path.suffix.lower() in SPEC_SUFFIXES and not _is_stored_data(path):
            yield Source(str(path), path)


def _is_stored_data(path: Path) -> bool:
    """A state, a model and a kept run each have a format number, and no spec has."""
    try:
        return path.suffix.lower() == ".json" and "format" in json.loads(path.read_bytes())
    except OSError, ValueError, TypeError, RecursionError:
        return False


def _plans_of(source: Source, changes: Changes) -> Iterator[Plan]:
    try:
        documents = spec_documents(source)
    except InputError as error:
        yield Plan(source, error)
        return
    titles: Counter[str] = Counter()
    for number, document in enumerate(documents, 1):
        try:
            plan = _plan(source, document, changes)
        except InputError as error:
            plan = Plan(source, error)
        if isinstance(document.data, dict) and isinstance(document.data.get("title"), str):
            plan.title = document.data["title"]
        plan.number, plan.namesakes = number if len(documents) > 1 else None, titles[plan.title]
        titles[plan.title] += 1
        yield plan


def _plan(source: Source, document: Document, changes: Changes) -> Plan:
    assembly = SweptAssembly(SPECS[_command(source, document, changes)])
    try:
        assembly.add_document(source, document)
        assembly.add_changes(changes.assignments, changes.flags)
        plan = Plan(source, assembly, assembly.take_axes(changes.axes))
        limits.BATCH_RUNS.enforce(plan.size, key=("sweep",))
        assembly.check_names(plan.axes)
    except InputError as error:
        raise assembly.locate(error) from None
    return plan


def _command(source: Source, document: Document, changes: Changes) -> str:
    if not isinstance(document.data, dict):
        problem = "a spec is made of `key: value` lines, and names a data file in one of them"
        raise InputError(problem, source.name, document.line_of(()))
    if slips := [key for key in document.data if key.lower() == "command" != key]:
        problem = f"unknown key {quoted(slips[0])}; did you mean 'command'?"
        raise InputError(problem, source.name, document.line_of((slips[0],)))
    name = document.data.get("command")
    for assignment in changes.assignments:
        if assignment.startswith("command="):
            name = assignment.removeprefix("command=")
    if isinstance(name, str) and keyword(name) in SPECS:
        return keyword(name)
    found = f"there is no command {quoted(name)}" if name else "this spec names no command"
    problem = f"{found}; give `command:` one of {', '.join(SPECS)}"
    raise InputError(problem, source.name, document.line_of(("command",)))
