"""Times and peak memory of contestants and of whole processes."""

import json
import math
import os
import subprocess
import tempfile
import time
from typing import NamedTuple

PATIENCE = 90.0


class Entry(NamedTuple):
    label: str
    python: str
    contestant: str
    settings: dict | None = None


class Result(NamedTuple):
    label: str
    seconds: float
    megabytes: float = math.nan


def process(command):
    """Its output, seconds and peak megabytes; no output if it failed."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        return None if status else output.read().decode(), seconds, usage.ru_maxrss / 1024


def best_process(label, command, verify, runs=7):
    return best_of(label, [process(command) for _ in range(runs)], verify)


def in_turn(commands, runs):
    """Each command's results. Taking turns, they share the machine's slow spells."""
    return list(zip(*([process(each) for each in commands] for _ in range(runs)), strict=True))


def best_of(label, results, verify):
    if not all(output is not None and verify(output) for output, _, _ in results):
        return Result(f"{label}: wrong answer", math.nan)
    return Result(label, *min(result[1:] for result in results))


def fastest(entries, work):
    """The fastest entry with a right answer. One that falls well behind the leader is stopped."""
    best = Result("no right answer in time", math.inf)
    for label, python, contestant, settings in entries:
        limit = min(PATIENCE, 1.3 * best.seconds + 0.3)
        arguments = contestant, json.dumps(work | (settings or {})), str(limit)
        output, _, megabytes = process([python, "-m", "benchmarks.contestants", *arguments])
        seconds = output and json.loads(output.splitlines()[-1])
        if seconds and seconds < best.seconds:
            best = Result(label, seconds, megabytes)
    return best
