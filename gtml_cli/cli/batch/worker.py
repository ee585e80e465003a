"""One run of a batch, in a worker's process."""

import contextlib
import hashlib
import pickle
import threading
from pathlib import Path
from typing import Any, NamedTuple

from gtml_cli import __version__
from gtml_cli.cli.exits import FAILED, Failure
from gtml_cli.cli.filing import run_with_outputs
from gtml_cli.errors import InputError
from gtml_cli.jobs.batch.summary import summarise
from gtml_cli.outputs.json_text import json_line
from gtml_cli.specs.base import Spec

# A Dask worker may have threads, but the working folder and matplotlib's style are the process's.
_ONE_AT_A_TIME = threading.Lock()


class Task(NamedTuple):
    spec: Spec
    heading: dict[str, Any]  # what the run's line of JSON starts with
    folder: str  # that relative paths start from


class Result(NamedTuple):
    code: int
    line: bytes
    summary: bytes  # JSON, read only if there is a table or a figure to make
    written: dict[str, str | None]  # the digest of each output file


def work(version: str, packed: bytes) -> Result | Failure | str:
    """Another version of gtml might misread the task, so it answers with its number alone."""
    if version != __version__:
        return __version__
    try:
        task: Task = pickle.loads(packed)
        with _ONE_AT_A_TIME, contextlib.ExitStack() as stack:
            _enter_folder(task, stack)
            report = run_with_outputs(task.spec, None, with_bar=False)
            written = {str(path): file_digest(path) for path in task.spec.outputs().values()}
        line, summary = json_line(task.heading | report.as_dict()), json_line([*summarise(report)])
        return Result(0 if report.holds else FAILED, line, summary, written)
    except Exception as exception:
        return Failure.of(exception)


def file_digest(path: Path | str) -> str | None:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _enter_folder(task: Task, stack: contextlib.ExitStack) -> None:
    """A run with all its data inline needs no file system in common with the client."""
    read = [source.path for source in task.spec.sources() if source.piped is None]
    if any(path and not path.is_absolute() for path in [*read, *task.spec.outputs().values()]):
        try:
            stack.enter_context(contextlib.chdir(task.folder))
        except OSError as error:
            found = f"a worker cannot enter {task.folder} ({error.strerror})"
            raise InputError(f"{found}; give every worker the files at the same path") from None
