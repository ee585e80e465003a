"""A run on its way: recalled from --out, or else sent to a worker and then kept."""

import functools
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gtml_cli import __version__
from gtml_cli.cli.batch.store import Store
from gtml_cli.cli.batch.worker import Result, Task, work
from gtml_cli.cli.exits import BUG, Failure
from gtml_cli.errors import InputError, under
from gtml_cli.inputs.source import Source
from gtml_cli.jobs.batch.plans import Plan, Run
from gtml_cli.jobs.batch.summary import Summary
from gtml_cli.jobs.batch.table import Row
from gtml_cli.outputs.files import discard_drafts
from gtml_cli.outputs.glyphs import printable
from gtml_cli.outputs.json_text import json_line

Pin = Callable[[Source], Source]


def errands_for(plans: Sequence[Plan], out: Path | None) -> Iterator[RunErrand]:
    pin = functools.cache(Source.pinned)  # so a batch reads each data file once
    store = Store(out, pin) if out else None
    return (RunErrand(run, pin, store) for plan in plans for run in plan.runs())


class RunErrand:
    def __init__(self, run: Run, pin: Pin, store: Store | None) -> None:
        self.run, self._store = run, store
        self.outcome: Result | Failure | None = None
        self.was_kept = False
        try:
            if store and not isinstance(run.plan.assembly, InputError):
                self._entry = store.entry(run)
                self.outcome = store.recall(*self._entry)
                self.was_kept = self.outcome is not None
            if not self.was_kept:
                self._prepare(pin)
        except Exception as exception:
            self.outcome = Failure.of(exception)

    @property
    def is_done(self) -> bool:
        return self.outcome is not None

    def call(self) -> tuple[Callable[..., Any], str, bytes]:
        return work, __version__, pickle.dumps(Task(self._spec, self._heading(), os.getcwd()))

    def finish(self, result: Result | Failure | str) -> None:
        if isinstance(result, str):
            found = f"a worker has gtml {result}, but this is gtml {__version__}"
            result = Failure(InputError(f"{found}; install the same version on both"))
        elif isinstance(result, Failure):
            result = result._replace(error=self._assembly.locate(result.error))
        elif self._store:
            self._store.keep(*self._entry, self._spec.sources(), result)
        self.outcome = result

    def fail(self, exception: BaseException, crashed: bool) -> None:
        if crashed:
            problem = "this run crashed its process; if memory ran out, use a smaller input"
            self.outcome = Failure(InputError(problem), BUG)
        else:
            cure = f"install gtml {__version__} for the scheduler and every worker"
            self.outcome = Failure(InputError(f"no worker took this run ({exception!r}); {cure}"))

    def clear_up(self) -> None:
        for path in self._spec.outputs().values():
            discard_drafts(path)

    def line(self) -> bytes:
        if isinstance(self.outcome, Failure):
            return json_line(self._heading() | self.outcome.as_dict())
        assert self.outcome is not None
        return self.outcome.line

    def row(self) -> Row:
        if isinstance(self.outcome, Failure):
            return Row(self.run, None, printable(str(self.outcome.error)))
        assert self.outcome is not None
        return Row(self.run, Summary.parse(self.outcome.summary))

    def _prepare(self, pin: Pin) -> None:
        self._assembly = self.run.assembly()
        try:
            spec, pinned = self._assembly.build(), {}
            for key, value in spec:
                if isinstance(value, Source):
                    with under(key):
                        pinned[key] = pin(value)
        except InputError as error:
            raise self._assembly.locate(error) from None
        self._spec = spec.model_copy(update=pinned) if pinned else spec

    def _heading(self) -> dict[str, Any]:
        return {"source": printable(self.run.plan.source.name), "sweep": self.run.sweep}
