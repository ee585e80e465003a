"""Each limit, just past its edge, in one process that has little memory."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from gtml_cli import limits
from tests.support import ROOT, RPS

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (700 * 2**20,) * 2)
from gtml_cli import limits
from tests.hostile import call
cases, lowered = json.load(sys.stdin)
for name, most in lowered.items():
    setattr(limits, name, getattr(limits, name)._replace(most=most))
json.dump({name: call(*arguments) for name, arguments in cases.items()}, sys.stdout)
"""
LIMITS = {name: limit for name, limit in vars(limits).items() if isinstance(limit, limits.Limit)}
# Only long work, or a large file, reaches these; so they are met at a lower edge.
LOWERED = {"EQUILIBRIA": 2, "EVALUATIONS": 1, "CORNERS": 2, "UNPACKED_BYTES": 10**5}
ROWS = "--data={x: [1, 2], y: [a, b]}"


def file(name, content=b"", size=0):
    """With zeros up to `size`, which take no room on the disk."""
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    os.truncate(name, max(size, os.path.getsize(name)))
    return name


def zeros(height, width):
    name = f"{height}x{width}.npy"
    np.lib.format.open_memmap(name, "w+", np.int8, (height, width))
    return name


def grid(*sizes):
    axes = (f"--set=parameters.p{i}={{from: 1, to: {n}, steps: {n}}}" for i, n in enumerate(sizes))
    return ["bayes", "--data=1", "--likelihood=p0", *axes]


def cell(text):
    return ["solve", f"--losses=[['{text}']]"]


def column(count):
    return "\n".join(f"{i},c{i}" for i in range(count))


def aliases(count):
    hundreds, ones = divmod(count, 100)
    return f"a: &a [&b 1{', 1' * 98}]\nb: [{'*a, ' * hundreds}{'*b, ' * ones}]"


def packed(size):
    return gzip.compress(b"0" * size)


# Each gets the least amount that is too much.
CASES = {
    "FILE_BYTES": lambda n: ["solve", file("vast.csv", size=n)],
    "UNPACKED_BYTES": lambda n: ["solve", file("m.csv.gz", packed(n))],
    "SPEC_BYTES": lambda n: ["solve", file("vast.yaml", size=n)],
    "MATRIX_CELLS": lambda n: ["solve", zeros(1, n)],
    "EXACT_CELLS": lambda n: ["solve", zeros(101, -(-n // 101)), "--exact"],
    "EQUILIBRIUM_CELLS": lambda n: ["solve", zeros(1, n), "--column-payoffs", zeros(1, n)],
    "EQUILIBRIA": lambda _: ["solve", "--payoffs=[[1,0],[0,1]]", "--column-payoffs=[[1,0],[0,1]]"],
    "MAX_ENTROPY_SIDE": lambda n: ["solve", zeros(n, 1), "--select=max-entropy"],
    "GRID_POINTS": lambda n: grid(11, -(-n // 11)),
    "GRID_PARAMETERS": lambda n: grid(*[1] * n),
    "ROUNDS": lambda n: ["mw", "--losses", RPS, f"--rounds={n}"],
    "STARTS": lambda n: ["replicate", "--payoffs", RPS, f"--starts={n}"],
    "EVALUATIONS": lambda _: ["replicate", "--payoffs", RPS, "--time=1e6", "--no-analyse"],
    "ANALYSED_TYPES": lambda n: ["replicate", zeros(n, n), "--analyse"],
    "ANALYSED_FORMULAS": lambda n: ["replicate", "--fitness", ",".join("1" * n), "--analyse"],
    "CORNERS": lambda n: ["replicate", zeros(n, n)],
    "BOOSTING_ROUNDS": lambda n: ["boost", ROWS, f"--rounds={n}"],
    "TREE_DEPTH": lambda n: ["boost", ROWS, f"--depth={n}"],
    "CLASSES": lambda n: ["boost", file("classes.csv", f"x,y\n{column(n)}\n{column(n)}")],
    "TRAJECTORY_CELLS": lambda n: ["mw", zeros(1, 1), "--points=all", f"--rounds={n // 6 + 1}"],
    "BATCH_RUNS": lambda n: ["run", "s.yaml", f"--sweep=seed={{from: 1, to: {n}, steps: {n}}}"],
    "JOBS": lambda n: ["run", file("s.yaml", "command: entropy\np: [1]"), f"--jobs={n}"],
    "YAML_DEPTH": lambda n: ["solve", file("deep.yaml", "[" * n + "]" * n)],
    "YAML_ALIASED": lambda n: ["solve", file("aliases.yaml", aliases(n))],
    "FORMULA_LENGTH": lambda n: cell("x" * n),
    "FORMULA_DEPTH": lambda n: cell("-" * (n - 1) + "e"),
    "DIGITS": lambda n: cell("." + "1" * n),
    "EXPONENT": lambda n: cell(f"1e-{n}"),
}


def test_every_limit_has_a_case():
    assert CASES.keys() == LIMITS.keys()


def test_just_past_each_limit_is_one_message_that_names_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    edges = {name: limit.most for name, limit in LIMITS.items()} | LOWERED
    done = subprocess.run(
        [sys.executable, "-c", CAPPED],
        input=json.dumps([{name: case(edges[name] + 1) for name, case in CASES.items()}, LOWERED]),
        env=os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    words = {name: f"more than {edges[name]:,} {limit.what}" for name, limit in LIMITS.items()}
    words["EVALUATIONS"] = "got no further than time"
    wrong = {
        name: (code, err)
        for name, (code, out, err) in json.loads(done.stdout).items()
        if (code, out, err.count("\n")) != (2, "", 1) or words[name] not in err
    }
    assert wrong == {}
