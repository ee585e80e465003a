"""`gtml run`: against a shell loop, on two jobs, over a finished --out, at length, and on Dask."""

import contextlib
import json
import math
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

from benchmarks.measure import best_process, process
from benchmarks.races import GTML, SCRATCH, compare, heading

RUNS, LONG_SWEEP, LONG_ROUNDS = 1000, 100_000, 10**7
# [[a, 0], [0, 1]] is worth a / (a + 1).
GAME = "command: solve\nparameters: {a: 1}\npayoffs: [[a, 0], [0, 1]]\n"
PLAY = "command: mw\nlosses: [[1, 0], [0, 2]]\nsweep: {beta: [0.9, 0.99, 0.995, 0.999]}\n"
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def batches(python):
    """No peer takes part, so `python` goes unused."""
    against_a_loop()
    heading("batch", "first", "second", "second / first")
    on_two_jobs()
    over_a_finished_folder()
    on_dask()
    at_length()


def spec_file(name, text):
    Path(SCRATCH.name, name).write_text(text)
    return str(Path(SCRATCH.name, name))


def sweep(runs, *flags):
    values = f"parameters.a={{from: 1, to: {runs}, steps: {runs}}}"
    return [*GTML, "run", spec_file("game.yaml", GAME), "--sweep", values, "--json", *flags]


def solves(runs):
    def verify(output):
        found = (Fraction(json.loads(line)["exact"]["value"]) for line in output.splitlines())
        return list(found) == [Fraction(a, a + 1) for a in range(1, runs + 1)]

    return verify


def timed_sweep(runs, *flags, repeats=3):
    return best_process("gtml", sweep(runs, *flags), solves(runs), repeats)


def row(work, first, second, unit="s"):
    print(
        f"| {work} | {first:.3g} {unit} | {second:.3g} {unit} | {second / first:.3g} |", flush=True
    )


def against_a_loop():
    script = f'for a in $(seq {RUNS}); do "$@" --set parameters.a=$a; done'
    loop = ["bash", "-c", script, "-", *GTML, "solve", spec_file("game.yaml", GAME), "--json"]
    theirs = best_process("shell loop over gtml", loop, solves(RUNS), runs=1)
    compare(f"{RUNS:,} small games", timed_sweep(RUNS), theirs)


def on_two_jobs():
    """Plain Python has one thread. A compiled run has a second, which writes out its rounds."""
    for kind, rounds, copies in (
        ("plain", min(25_000, LONG_ROUNDS), 8),
        ("compiled", LONG_ROUNDS, 2),
    ):
        spec = spec_file("play.yaml", f"{PLAY}rounds: {rounds}\n")
        command = [*GTML, "run", *[spec] * copies, "--json"]
        expected = process(command)[0]  # which also fills the cache of compiled code
        one, two = (
            best_process("gtml", [*command, "--jobs", jobs], expected.__eq__, runs=2).seconds
            for jobs in "12"
        )
        row(f"{4 * copies} {kind} runs of {rounds:,} rounds: one job, then two", one, two)


def over_a_finished_folder():
    def both_calls(runs):
        folders = [tempfile.mkdtemp(dir=SCRATCH.name) for _ in range(5)]
        return [
            min(timed_sweep(runs, "--out", folder, repeats=1).seconds for folder in folders)
            for _ in range(2)
        ]

    first, second = (many - one for many, one in zip(both_calls(RUNS), both_calls(1), strict=True))
    row(f"`--out` of {RUNS:,} runs, less start-up: made, then kept", first, second)


def at_length():
    """Last, since a child's peak memory includes this process's, which the check then raises."""
    sizes, peaks = (LONG_SWEEP // 10, LONG_SWEEP), []
    files = [Path(SCRATCH.name, f"{runs}.jsonl") for runs in sizes]
    for runs, file in zip(sizes, files, strict=True):
        peaks.append(process(["bash", "-c", '"$@" > "$0"', file, *sweep(runs)])[2])
    if not all(solves(runs)(file.read_text()) for runs, file in zip(sizes, files, strict=True)):
        peaks = [math.nan] * 2
    row(f"peak memory under `--json`: {sizes[0]:,} runs, then {sizes[1]:,}", *peaks, "MB")


@contextlib.contextmanager
def dask(*arguments):
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            yield
        finally:
            server.terminate()


def on_dask():
    def per_run(*flags):
        many, one = (timed_sweep(runs, *flags).seconds for runs in (RUNS, 1))
        return 1000 * (many - one) / (RUNS - 1)

    file = Path(SCRATCH.name, "cluster.json")
    here = per_run("--jobs", "2")
    with (
        dask("scheduler", "--port", "0", "--scheduler-file", file),
        dask("worker", "--scheduler-file", file, "--nworkers", "2", "--nthreads", "1"),
    ):
        while not (file.exists() and file.read_text().endswith("}")):
            time.sleep(0.1)
        there = per_run("--scheduler", json.loads(file.read_text())["address"])
    row("a small run: on two jobs, then as a task on two Dask workers", here, there, "ms")
