"""Who does the work: numpy in this thread, or compiled code on every core."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self

from gtml_cli.engines.compiled import compile_loop, thread_count

_MOST_THREADS = 8


class Team:
    def __init__(self, compiled: bool = False, threads: int | None = None) -> None:
        self._compiled = compiled
        self.size = threads or (min(thread_count(), _MOST_THREADS) if compiled else 1)
        self._pool = ThreadPoolExecutor(self.size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self._pool.shutdown(cancel_futures=True)

    def ready[Function: Callable[..., Any]](self, function: Function) -> Function:
        return compile_loop(function) if self._compiled else function

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> list[Result]:
        """This thread takes its share, which saves waking one more."""
        listed = list(items)
        shares = [listed[first :: self.size] for first in range(min(self.size, len(listed)))]
        others = [self._pool.submit(list, map(function, share)) for share in shares[1:]]
        done: list[Any] = [list(map(function, listed[:: self.size]))]
        done += [other.result() for other in others]
        return [done[place % self.size][place // self.size] for place in range(len(listed))]

    def later[Result](self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        return self._pool.submit(function, *arguments)

    def spans(self, count: int, least: int = 1) -> list[tuple[int, int]]:
        """The numbers below `count`, shared out in runs of at least `least`."""
        parts = max(1, min(self.size, count // least))
        return [(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
