"""Where runs are carried out: processes on this machine, or a Dask cluster.

Both are executors. joblib's `Parallel` would serve both, but with one job or one worker it runs
in the caller's process, which a crash then takes along, and it waits forever for a task whose
Dask workers died.
"""

import os
import signal
import threading
import time
import warnings
import weakref
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future
from typing import Any, Protocol
lazy import logging

lazy from joblib import cpu_count
lazy from joblib.externals.loky import ProcessPoolExecutor

from gtml_cli import limits
from gtml_cli.errors import InputError

# Sums depend on how they are split among threads, so a run has one, however many jobs there are.
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
# A crash is reported as its run's error, so loky need not print the stack.
_ENVIRONMENT = dict.fromkeys(_THREAD_COUNTS, "1") | {"PYTHONFAULTHANDLER": ""}
_CONNECT_SECONDS = 3
_WORKER_SECONDS = 15


class Pool(Protocol):
    def width(self) -> int:
        """How many runs it can carry out at once."""

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    def recover(self, failed: Future[Any], exception: BaseException) -> bool:
        """Waits until the task can write no more. True if a process died, its own or another."""

    def close(self) -> None:
        """Drops whatever is unfinished."""


class Processes:
    """Started by the first run, so a batch that is all kept starts none."""

    def __init__(self, count: int | None, runs: int) -> None:
        """A count of None is one a core."""
        if count is None:
            count = min(cpu_count(), limits.JOBS.most)
        limits.JOBS.enforce(count)
        self._count = min(count, runs)
        self._executor: Any = None
        self._its_futures: weakref.WeakSet[Future[Any]] = weakref.WeakSet()

    def width(self) -> int:
        return self._count

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        self._executor = self._executor or self._start()
        try:
            future: Future[Any] = self._executor.submit(function, *arguments)
        except BrokenExecutor:
            self.close()
            return self.submit(function, *arguments)
        self._its_futures.add(future)
        return future

    def recover(self, failed: Future[Any], exception: BaseException) -> bool:
        crashed = isinstance(exception, BrokenExecutor)
        # loky fails every future first, and only then kills the workers that are left.
        if crashed and failed in self._its_futures:
            self.close()
        return crashed

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None
            self._its_futures.clear()

    def _start(self) -> Any:
        # loky replaces a worker that has grown, as one does that ran a large game.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        try:
            return ProcessPoolExecutor(
                self._count, initializer=_serve, initargs=(os.getpid(),), env=_ENVIRONMENT
            )
        except OSError as error:
            cure = "check that shared memory (/dev/shm) is writable and has room"
            raise InputError(f"cannot start a worker ({error}); {cure}") from None


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive a parent that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # what a library prints must not land among the results
    threading.Thread(target=watch, daemon=True).start()


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs Dask; pip install 'gtml[cluster]'") from None
        # Dask and its libraries log tracebacks for what gtml says in one message.
        logging.disable()
        self._address = address
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # Dask raises many kinds for an address that it cannot parse
            found = f"no Dask scheduler answers at {address} ({error})"
            raise InputError(f"{found}; give the address that `dask scheduler` prints") from None
        self._executor = self._client.get_executor(pure=False)

    def width(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            return max(len(self._client.nthreads()), 1)
        except TimeoutError:
            found = f"the scheduler at {self._address} has no workers"
            raise InputError(f"{found}; start some with `dask worker {self._address}`") from None
        except Exception:
            raise self._lost() from None

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if self._client.status != "running":
            raise self._lost()
        future: Future[Any] = self._executor.submit(function, *arguments)
        return future

    def recover(self, failed: Future[Any], exception: BaseException) -> bool:
        from distributed import KilledWorker

        if isinstance(exception, CancelledError) or self._client.status != "running":
            raise self._lost()
        return isinstance(exception, KilledWorker)

    def close(self) -> None:
        self._client.close()

    def _lost(self) -> InputError:
        cure = "start it and run again; with --out, the finished runs are kept"
        return InputError(f"the scheduler at {self._address} no longer answers; {cure}")
