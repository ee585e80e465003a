"""Writes an input of the whole-process timings: `python -m benchmarks.files PATH SEED`.

The name says what it holds: `1000.npy` is a uniform game, `load-1e5.csv` a table of forecasts, and
`labelled20-1e5.csv` a table of 20 columns and a label.
"""

import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.boosting import labelled_table
from benchmarks.games import game
from benchmarks.learning import EXPERTS, forecast_table

path, seed = Path(sys.argv[1]), int(sys.argv[2])
kind, _, size = path.stem.rpartition("-")
size = int(float(size))
if kind == "load":
    header = ",".join([*(f"e{number}" for number in range(EXPERTS)), "y"])
    table = np.column_stack(forecast_table(size, seed))
    np.savetxt(path, table, fmt="%.4f", delimiter=",", header=header, comments="")
elif kind.startswith("labelled"):
    table, labels = labelled_table(size, seed, width := int(kind.removeprefix("labelled")))
    header = ",".join([*(f"x{number}" for number in range(width)), "y"])
    formats = [*["%.4f"] * width, "%d"]
    np.savetxt(path, np.column_stack([table, labels]), formats, ",", header=header, comments="")
elif kind == "grid":
    side = round(size**0.5)
    grid = {"m": {"from": -2, "to": 2, "steps": side}, "s": {"from": 0.5, "to": 2, "steps": side}}
    data = np.random.default_rng(seed).normal(size=min(10**4, 10**9 // size)).tolist()
    path.write_text(json.dumps({"parameters": grid, "model": "normal(m, s)", "data": data}))
elif path.suffix == ".npy":
    np.save(path, game("uniform", size, seed))
else:
    np.savetxt(path, game("uniform", size, seed), fmt="%.17g", delimiter=",")
