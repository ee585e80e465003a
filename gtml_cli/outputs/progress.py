"""A progress bar on stderr, for work that passes a second in a terminal."""

import contextlib
import sys
import threading
from collections.abc import Iterator

lazy from rich.console import Console
lazy from rich.progress import Progress

from gtml_cli.report import OnBlock, Steps

_PATIENCE = 1.0
_REFRESH = 0.1


@contextlib.contextmanager
def showing_progress(label: str) -> Iterator[OnBlock]:
    """Work without steps gets a bar that pulses."""
    bar = _Bar(label)
    if sys.stderr.isatty():
        bar.start()
    try:
        yield bar.advance
    finally:
        bar.finished.set()
        if bar.is_alive():
            bar.join()


class _Bar(threading.Thread):
    def __init__(self, label: str) -> None:
        super().__init__(daemon=True)
        self.finished = threading.Event()
        self._label = label
        self._done = 0
        self._expected: int | None = None

    def advance(self, steps: Steps) -> None:
        self._done, self._expected = self._done + len(steps), steps.expected

    def run(self) -> None:
        if self.finished.wait(_PATIENCE):
            return
        console = Console(stderr=True)
        with Progress(
            console=console, transient=True, auto_refresh=False, redirect_stdout=False
        ) as progress:
            task = progress.add_task(self._label, total=None)
            while not self.finished.wait(_REFRESH):
                progress.update(task, completed=self._done, total=self._expected, refresh=True)
