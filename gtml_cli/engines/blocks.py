"""Runs a loop a block of steps at a time: as it is for short work, and compiled for long."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from gtml_cli.engines.compiled import compile_loop

Loop = Callable[..., Any]

# A block's arrays stay in cache, yet it is long enough to hide the cost of handing it over.
_BLOCK_CELLS = 2**17
_BLOCK_STEPS = 2**13
# Loading compiled code takes as long as about this many steps of plain Python.
COMPILE_FROM_STEPS = 30_000


def in_blocks[Block](
    loop: Loop,
    advance: Callable[[Loop, range], Block],
    steps: int,
    width: int,
    compile_after: int | None = None,
) -> Iterator[Block]:
    """Yields `advance(loop, the block's steps)`, for steps that put out `width` numbers each.

    The loop is compiled once `compile_after` steps are done: by default from the start of a long
    run, and never in a short one.
    """
    if compile_after is None:
        compile_after = 0 if steps >= COMPILE_FROM_STEPS else steps
    longest = min(_BLOCK_STEPS, max(1, _BLOCK_CELLS // width))

    def blocks() -> Iterator[Block]:
        keep_freed_memory()
        done = 0
        while done < steps:
            compiled = done >= compile_after
            # Plain blocks start short, since the caller may stop early.
            size = min(longest if compiled else 64 + done // 4, longest, steps - done)
            with np.errstate(divide="ignore", over="ignore"):
                block = advance(compile_loop(loop) if compiled else loop, range(done, done + size))
            done += size
            yield block

    return blocks() if compile_after >= steps else ahead_of_time(blocks())


def keep_freed_memory() -> None:
    """Once it has freed a chunk this large, glibc stops handing smaller ones back to the system.

    Taking a block's memory anew each time costs as much as its arithmetic.
    """
    np.empty(30 * 2**20, np.uint8)


def ahead_of_time[Block](blocks: Iterator[Block]) -> Iterator[Block]:
    """Makes each block while the caller uses the last: numba and numpy free the interpreter."""
    if os.environ.get("OMP_NUM_THREADS") == "1":  # as in a batch, whose other runs need the cores
        yield from blocks
        return
    with ThreadPoolExecutor(1) as worker:
        pending = deque(worker.submit(next, blocks, None) for _ in range(2))
        while (block := pending.popleft().result()) is not None:
            pending.append(worker.submit(next, blocks, None))
            yield block
