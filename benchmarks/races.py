"""What every part of the benchmarks uses: the seed, scratch files, and rows of the table."""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Entry, fastest

# No method was tuned on games from this seed.
SEED = 2027
GTML = [sys.executable, "-m", "gtml_cli"]
SCRATCH = tempfile.TemporaryDirectory()


def heading(*names):
    print("\n| " + " | ".join(names) + " |\n" + "| --- " * len(names) + "|")


def compare(work, ours, theirs):
    ratio = theirs.seconds / ours.seconds
    times = f"{ours.seconds:.3g} | {theirs.label} | {theirs.seconds:.3g} | {ratio:.3g}x"
    print(f"| {work} | {times} | {ours.megabytes:.0f} / {theirs.megabytes:.0f} |", flush=True)
    return ratio


def race(label, contestant, peers, **work):
    ours = fastest([Entry("gtml", sys.executable, contestant)], work | {"seed": SEED})
    return compare(label, ours, fastest(peers, work | {"seed": SEED}))


@functools.cache
def input_file(name, writer="benchmarks.files"):
    path = str(Path(SCRATCH.name, name))
    if not name.startswith("t."):
        # Written by another process: a child's peak memory would include this one's.
        subprocess.run([sys.executable, "-m", writer, path, str(SEED)], check=True)
    return path


def gtml_command(text):
    """Its exit 0 means that the run's own checks held."""
    return [*GTML, *(input_file(word) if "." in word else word for word in text.split())]
