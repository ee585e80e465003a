"""Runs finish in any order, so none may write a file that another writes or reads."""

import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gtml_cli.errors import InputError
from gtml_cli.inputs.source import Source
from gtml_cli.jobs.batch.plans import Plan, Run


def check_claims(plans: Sequence[Plan], own_outputs: Mapping[str, Path]) -> None:
    """`own_outputs` are the files of the batch itself, by flag."""
    writers = {os.path.realpath(path): f"--{flag}" for flag, path in own_outputs.items()}
    writing = [plan for plan in plans if _files_vary(plan)]
    for run, key, file in _files(writing):
        if isinstance(file, Path):
            if (target := os.path.realpath(file)) in writers:
                swept = ", ".join(f"{{{axis.key}}}" for axis in run.plan.axes)
                cure = f"tell them apart by {swept} in the name" if swept else "rename one"
                problem = f"{writers[target]} and {run.label} would both write {file}; {cure}"
                raise run.assembly().locate(InputError(problem, key=(key,)))
            writers[target] = run.label
    if not writers:
        return
    read = (file for _, _, file in _files(plans) if isinstance(file, Source))
    for source in dict.fromkeys(itertools.chain((plan.source for plan in plans), read)):
        if source.path and (writer := writers.get(os.path.realpath(source.path))):
            found = f"{writer} would write {source.name}, which is an input of this batch"
            raise InputError(f"{found}; choose another name, or run them one after the other")


def _files_vary(plan: Plan) -> bool:
    return not isinstance(plan.assembly, InputError) and plan.assembly.files_depend_on(plan.axes)


def _files(plans: Sequence[Plan]) -> Iterator[tuple[Run, str, Source | Path]]:
    for plan in plans:
        for run in itertools.islice(plan.runs(), None if _files_vary(plan) else 1):
            try:
                files = run.assembly().files()
            except InputError:
                continue  # the run will say so
            yield from ((run, key, file) for key, file in files.items())
