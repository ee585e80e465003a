"""All that is told of a batch's runs: JSON Lines or a table, messages, and its own files."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence

from gtml_cli.cli.batch.errands import RunErrand
from gtml_cli.cli.batch.flags import BatchRequest
from gtml_cli.cli.exits import BAD_INPUT, FAILED, Failure
from gtml_cli.cli.filing import STDOUT, fill, open_drafts, open_trace
from gtml_cli.errors import counted
from gtml_cli.jobs.batch.figure import SweepFigure
from gtml_cli.jobs.batch.plans import Plan, Run
from gtml_cli.jobs.batch.table import Row, Table
from gtml_cli.jobs.batch.view import Screen
from gtml_cli.outputs.files import tell, write_stdout
from gtml_cli.outputs.junit import Case, OnCase, reporting
lazy from gtml_cli.outputs.terminal import render

_MOST_MESSAGES = 10


class Audience:
    def __init__(self, request: BatchRequest, plans: Sequence[Plan]) -> None:
        self._request, self._plans = request, plans
        self._screen = None if request.as_json or request.trace == STDOUT else Screen(plans)
        self._table = Table() if request.trace else None
        self._figure = SweepFigure(plans) if request.plot else None
        self._on_case: OnCase | None = None
        self._codes: Counter[int] = Counter()
        self._kept = self._errors = 0

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        request = self._request
        with contextlib.ExitStack() as files, contextlib.ExitStack() as streams:
            drafts = open_drafts(files, request.outputs(), [plan.source for plan in self._plans])
            if request.junit:
                self._on_case = streams.enter_context(reporting(drafts["junit"], request.junit))
            yield
            if request.trace and self._table:
                open_trace(streams, request.trace, drafts)(self._table.steps())
            if request.plot and self._figure:
                fill(drafts["plot"], request.plot, self._figure.report(), "plot")

    def add(self, errand: RunErrand) -> None:
        assert errand.outcome is not None
        code = errand.outcome.code
        self._codes[code] += 1
        self._kept += errand.was_kept
        if self._request.as_json:
            write_stdout(errand.line().decode())
        if isinstance(errand.outcome, Failure):
            self._announce(errand.outcome, errand.run)
        is_shown = self._screen is not None and self._screen.wants(passed=code == 0)
        if not (is_shown or self._table or self._figure or self._on_case):
            if self._screen:
                self._screen.skip()
            return
        row = errand.row()
        for listener in self._screen, self._table, self._figure:
            if listener:
                listener.add(row)
        if self._on_case:
            self._on_case(_case(row))

    def sign_off(self) -> int:
        """The worst exit code."""
        total, failed = self._codes.total(), self._codes[FAILED]
        if self._errors > _MOST_MESSAGES:
            tell(f"and {counted(self._errors - _MOST_MESSAGES, 'more error')}; --json has each")
        if self._kept:
            tell(f"{self._kept:,} of {counted(total, 'run')} came from {self._request.out}")
        if self._request.trace == STDOUT and failed:
            tell(f"failed: {failed:,} of {counted(total, 'run')}")
        if self._screen and min(self._codes) < BAD_INPUT:
            write_stdout(render(self._screen.report(self._codes[0], failed, self._errors)))
        return max(self._codes)

    def _announce(self, failure: Failure, run: Run) -> None:
        self._errors += 1
        if self._errors <= _MOST_MESSAGES:
            # An error in the spec names its file already.
            where = run.setting if failure.error.file == run.plan.source.name else run.label
            failure.announce(f"{where}: " if where else "")


def _case(row: Row) -> Case:
    plan = row.run.plan
    parts = [plan.title or plan.source.name, plan.number and f"#{plan.number}"]
    name = " ".join(part for part in [*parts, row.run.point and f"({row.run.setting})"] if part)
    return Case(plan.source.name, name, row.summary.failures if row.summary else [], row.error)
