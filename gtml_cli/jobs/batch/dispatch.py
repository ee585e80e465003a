"""Keeps a pool busy, and gives back what it made in input order, in level memory."""

import queue
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from typing import Any, Protocol

from gtml_cli.jobs.batch.pools import Pool

# Enough that a worker never waits for its next run.
_SENT_PER_WORKER = 3
# How many finished runs may wait behind a slow one.
_WAITING, _WAITING_PER_WORKER = 1000, 20
_RECOUNT_SECONDS = 5.0


class Errand(Protocol):
    @property
    def is_done(self) -> bool: ...

    def call(self) -> tuple[Callable[..., Any], *tuple[Any, ...]]:
        """A function for a worker, and its arguments."""

    def finish(self, result: Any) -> None: ...

    def fail(self, exception: BaseException, crashed: bool) -> None: ...

    def clear_up(self) -> None:
        """After its process was killed."""


def in_order[AnyErrand: Errand](errands: Iterable[AnyErrand], pool: Pool) -> Generator[AnyErrand]:
    """Each is finished as soon as its result is in, and yielded once those before it are."""
    line: deque[AnyErrand] = deque()

    def done_so_far() -> Iterator[AnyErrand]:
        while line and line[0].is_done:
            yield line.popleft()

    try:
        dispatcher = _Dispatcher(pool)
        for errand in errands:
            line.append(errand)
            if not errand.is_done:
                dispatcher.send(errand)
            yield from done_so_far()
            while line and dispatcher.wants_attention(len(line)):
                dispatcher.collect()
                yield from done_so_far()
        while line:
            dispatcher.collect()
            yield from done_so_far()
    finally:
        pool.close()
        for errand in line:
            if not errand.is_done:
                errand.clear_up()


class _Dispatcher:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._sent: dict[Future[Any], Errand] = {}
        self._returned: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        # A crash fails its neighbours too, so each of these is tried again alone.
        self._suspects: deque[Errand] = deque()
        self._alone: Errand | None = None
        self._count_workers()

    def wants_attention(self, in_line: int) -> bool:
        return (
            len(self._sent) >= _SENT_PER_WORKER * self._width
            or in_line >= _WAITING + _WAITING_PER_WORKER * self._width
            or bool(self._suspects or self._alone)
            or not self._returned.empty()
        )

    def send(self, errand: Errand) -> None:
        future = self._pool.submit(*errand.call())
        self._sent[future] = errand
        future.add_done_callback(self._returned.put)

    def collect(self) -> None:
        if not self._sent:
            self._alone = self._suspects.popleft()
            self.send(self._alone)
        future = self._next_returned()
        errand, was_alone, self._alone = self._sent.pop(future), self._alone is not None, None
        exception = CancelledError() if future.cancelled() else future.exception()
        if exception is None:
            errand.finish(future.result())
            return
        crashed = self._pool.recover(future, exception)
        errand.clear_up()
        if crashed and not was_alone:
            self._suspects.append(errand)
        else:
            errand.fail(exception, crashed)

    def _next_returned(self) -> Future[Any]:
        while True:
            # A cluster may grow, or lose every worker.
            if time.monotonic() > self._counted + _RECOUNT_SECONDS:
                self._count_workers()
            try:
                return self._returned.get(timeout=_RECOUNT_SECONDS)
            except queue.Empty:
                continue

    def _count_workers(self) -> None:
        self._width, self._counted = self._pool.width(), time.monotonic()
