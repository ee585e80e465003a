"""Specs whose answers are known, and ways to watch a batch."""

import os
import sys
import time
from pathlib import Path

from tests.support import ROOT

GTML_RUN = [sys.executable, "-m", "gtml_cli", "run"]
HOOKED = {"PYTHONPATH": os.pathsep.join(map(str, [Path(__file__).with_name("hooks"), ROOT]))}
# The game [[a, 0], [0, 1]] is worth a / (a + 1), and its first row is played 1 / (a + 1).
DIAGONAL = "command: solve\nparameters: {a: 1}\npayoffs: [[a, 0], [0, 1]]\n"
FROM_FILE = "command: solve\npayoffs: m.csv\n"


def diagonal_csv(a):
    return f"{a},0\n0,1\n"


def values(lines):
    return [line["exact"]["value"] if "error" not in line else None for line in lines]


def sweep_of_files(write, *names):
    """Arguments for a batch whose nth run reads the nth of these, and is worth n / (n + 1)."""
    files = [write(f"{name}.csv", diagonal_csv(a)) for a, name in enumerate(names, 1)]
    return write("files.yaml", FROM_FILE), "--sweep", "payoffs=" + ",".join(files)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
